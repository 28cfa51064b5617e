/* SPDX-License-Identifier: MIT */

#pragma once

#include "runner/runner.h"

#include "builder.h"

struct own_builder {
   struct builder base;
   struct runner *runner;

   struct runner_batch *batch;
   double record_ms; /* CPU time in grl_cmd_build() */
   struct runner_result result;

   struct util_dynarray buffers;
   struct util_dynarray inputs; /* struct host_range */

   /* Of the call that was prepared last; both are among the buffers. */
   struct runner_buffer structures, scratch;
   uint8_t *first_structures; /* their bytes before its first run */
};

struct own_builder own_builder(struct runner *runner);

struct trees {
   char error[512]; /* empty if all are valid */
   double cost;     /* the mean */
   unsigned depth;  /* the greatest */
   uint64_t size_B; /* the sum */
};

/* The sizes in their headers, together. */
uint64_t own_builder_size_B(struct own_builder *own, const struct call *call);

/* Checks every structure of the call that ran last against its inputs. */
struct trees own_builder_validate(struct own_builder *own, const struct call *call);

/* Called before every run, it puts back the structures that the first run found and spoils the
 * scratch, so that a step left undone is not hidden by what the last run left in either.
 */
void own_builder_rewind(struct own_builder *own);
