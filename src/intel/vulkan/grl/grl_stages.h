/* SPDX-License-Identifier: MIT */

/* The stages of a build. Each is recorded once for a range of jobs. */

#pragma once

#include "grl_run.h"

struct grl_jobs {
   uint32_t first;
   uint32_t count;
};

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
