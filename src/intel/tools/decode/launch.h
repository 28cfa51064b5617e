/* SPDX-License-Identifier: MIT */

/* A walker's kernel and arguments, as far as the dump shows them. */

#pragma once

#include "listing.h"

#define MAX_ARGUMENTS 64

struct launch {
   const char *kernel; /* NULL if unknown */
   bool has_arguments;

   /* A struct counts as its qwords. So does all of an unknown kernel's block. */
   uint64_t arguments[MAX_ARGUMENTS];
   unsigned argument_count;
};

struct launch describe_launch(const struct listing *listing, const struct entry *walker);

/* "kernel(argument, ...)" */
void print_launch(FILE *out, const struct listing *listing, const struct entry *walker);

/* By the name of its buffer, if the dump gives one. */
void print_address(FILE *out, const struct error_state *state, uint64_t address);
