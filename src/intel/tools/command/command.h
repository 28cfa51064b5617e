/* SPDX-License-Identifier: MIT */

/* The command line. Each subcommand is a struct command in a file of its own. */

#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/macros.h"

/* Its address identifies it. */
struct command_option {
   const char *name;
   const char *value; /* as --help shows it; NULL if it takes none */
   const char *help;
   char letter; /* of its short form, if any */
};

/* A command's options, in the order of its --help. */
#define OPTIONS(...) ((const struct command_option *const[]){__VA_ARGS__, NULL})

/* The command line, as typed. */
struct arguments {
   const struct command *command;
   char **operands;
   unsigned operand_count;
   const char **values; /* one for each of the command's options */
};

struct command {
   const char *name;
   const char *operands; /* as the usage line shows them */
   const char *summary;
   const char *details; /* more for --help, or NULL */
   unsigned min_operands, max_operands;
   const struct command_option *const *options;
   const struct command_option *required; /* or NULL */

   /* Returns only on success: see fail(). */
   void (*run)(const struct arguments *arguments);
};

extern const struct command bench_command, build_command, decode_command, demo_command,
   export_command, info_command, render_command, replay_command, trace_command, update_command;

/* argv[0] is the subcommand. Exits on --help and on wrong usage. The caller frees the values. */
struct arguments parse_arguments(const struct command *command, int argc, char **argv);

_Noreturn void fail_usage(const struct arguments *arguments, const char *format, ...)
   PRINTFLIKE(2, 3);

/* NULL if it is absent, or not the command's; "" for an option without a value. */
const char *option_text(const struct arguments *arguments, const struct command_option *option);

/* For an option whose value is listed as "a|b|c": the index of the one given, or 0. */
unsigned option_choice(const struct arguments *arguments, const struct command_option *option);

/* For names between commas: a bit for each that is given. */
uint32_t option_set(const struct arguments *arguments, const struct command_option *option,
                    const char *const *names, unsigned count, uint32_t if_absent);

uint64_t option_number(const struct arguments *arguments, const struct command_option *option,
                       uint64_t min, uint64_t max, uint64_t if_absent);

/* For count numbers between commas. False, with values unchanged, if the option is absent. */
bool option_reals(const struct arguments *arguments, const struct command_option *option,
                  double min, double max, double *values, unsigned count);

/* Prints the object on standard output, and frees it. */
void print_json(json_object *object);
