/* SPDX-License-Identifier: MIT */

/* A run is the builds that share their dispatches. Its tables are all that kernels know of it. */

#pragma once

#include "grl_record.h"
#include "grl_sah.h"

struct grl_run {
   struct grl_batch *batch;
   const struct grl_item *items; /* one for each job */
   uint32_t count;

   uint64_t call;                  /* a struct grl_call */
   uint64_t counters;              /* a struct grl_run_counters */
   struct grl_spread by_primitive; /* the jobs of triangles or AABBs */
   struct grl_spread by_instance;  /* the others */

   uint32_t collapse_groups[GRL_TIERS]; /* 0 for a tier that no job reaches */
};

/* What the first stage clears. */
struct grl_run_counters {
   struct grl_sah_counters sah;
   uint32_t root_counts[GRL_TIERS];
};

/* Writes the tables, and records nothing. */
struct grl_run grl_describe_run(struct grl_batch *batch, const struct grl_item *items,
                                uint32_t count);
