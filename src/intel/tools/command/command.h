/* SPDX-License-Identifier: MIT */

/* The command line. Each subcommand is a struct command in a file of its own. */

#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/macros.h"

enum option_id {
   OPTION_OUTPUT,
   OPTION_BUILDER,
   OPTION_ALLOW_UPDATE,
   OPTION_FORMAT,
   OPTION_ANY_HIT,
   OPTION_MODE,
   OPTION_SIZE,
   OPTION_SAMPLES,
   OPTION_EYE,
   OPTION_TARGET,
   OPTION_FOV,
   OPTION_SKY,
   OPTION_SUN,
   OPTION_AO_DISTANCE,
   OPTION_BOUNCES,
   OPTION_MEMORY,
   OPTION_ERROR_STATE,
   OPTION_INPUTS,
   OPTION_WORK,
   OPTION_RUNS,
   OPTION_VALIDATE,
   OPTION_NO_VULKAN,
   OPTION_PROFILE,
   OPTION_DEVICE,
   OPTION_SEED,
   OPTION_JSON,
   OPTION_COUNT,
};

#define TAKES(name) BITFIELD_BIT(OPTION_##name)

/* The command line, as typed. */
struct arguments {
   const struct command *command;
   char **operands;
   unsigned operand_count;

   /* NULL if absent, but for the device; "" for an option without a value. */
   const char *options[OPTION_COUNT];
};

struct command {
   const char *name;
   const char *operands; /* as the usage line shows them */
   const char *summary;
   const char *details; /* more for --help, or NULL */
   unsigned min_operands, max_operands;
   uint32_t options, required_options; /* TAKES(...) */
   const char *default_device;         /* NULL for the model */

   /* Returns only on success: see fail(). */
   void (*run)(const struct arguments *arguments);
};

extern const struct command bench_command, build_command, decode_command, demo_command,
   info_command, render_command, trace_command, update_command;

/* argv[0] is the subcommand. Exits on --help and on wrong usage. */
struct arguments parse_arguments(const struct command *command, int argc, char **argv);

_Noreturn void fail_usage(const struct arguments *arguments, const char *format, ...)
   PRINTFLIKE(2, 3);

/* For an option whose value is listed as "a|b|c": the index of the one given, or 0. */
unsigned option_choice(const struct arguments *arguments, enum option_id id);

uint64_t option_number(const struct arguments *arguments, enum option_id id, uint64_t min,
                       uint64_t max, uint64_t if_absent);

/* For count numbers between commas. False, with values unchanged, if the option is absent. */
bool option_reals(const struct arguments *arguments, enum option_id id, double min, double max,
                  double *values, unsigned count);

/* Prints the object on standard output, and frees it. */
void print_json(json_object *object);
