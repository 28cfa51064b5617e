/* SPDX-License-Identifier: MIT */

/* The stages of a build. Each is recorded once for a range of jobs. */

#pragma once

#include "grl_record.h"
#include "grl_sah.h"

/* The builds that are recorded together, as described to the kernels. */
struct grl_run {
   struct grl_batch *batch;
   const struct grl_item *items; /* one for each job */
   uint32_t count;

   uint64_t call;                  /* a struct grl_call */
   uint64_t counters;              /* a struct grl_run_counters */
   struct grl_spread by_primitive; /* the jobs of triangles or AABBs */
   struct grl_spread by_instance;  /* the others */
};

/* What the first stage clears. */
struct grl_run_counters {
   struct grl_sah_counters sah;
   uint32_t root_counts[GRL_TIERS];
};

struct grl_jobs {
   uint32_t first;
   uint32_t count;
};

/* Writes the tables, and records nothing. */
struct grl_run grl_describe_run(struct grl_batch *batch, const struct grl_item *items,
                                uint32_t count);

/* In place of all other stages, if no job has more than GRL_SMALL_PRIMITIVES. */
void grl_stage_small(const struct grl_run *run);

/* From primitives to leaves. */
void grl_stage_leaves(const struct grl_run *run);

/* For the best builder: more pairs, and triangles cut into pieces. */
void grl_stage_rework(const struct grl_run *run, struct grl_jobs jobs);

/* From leaves to planned binary trees. The SAH builder's jobs start with the first. */
void grl_stage_sah(const struct grl_run *run, uint32_t job_count);
void grl_stage_fast(const struct grl_run *run, struct grl_jobs jobs);

/* From planned trees to better ones, whose changed nodes are open. */
void grl_stage_reinsert(const struct grl_run *run, struct grl_jobs jobs);

/* From trees with open nodes, of which at most so many a job are ready, to planned ones. */
void grl_stage_plan(const struct grl_run *run, struct grl_jobs jobs, uint32_t max_ready_nodes);

/* From planned trees to nodes, and then to whole structures. */
void grl_stage_collapse(const struct grl_run *run);
void grl_stage_finish(const struct grl_run *run);
