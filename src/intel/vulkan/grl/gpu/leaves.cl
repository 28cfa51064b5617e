/* SPDX-License-Identifier: MIT */

/* Starts builds, and gathers the leaves of their triangles or AABBs. */

#include "gather.h"
#include "grl_sort.h"

#define START_GROUP 32
ASSERT_GROUP(START_GROUP);
_Static_assert(START_GROUP >= GRL_SPLIT_LEVELS, "each level's sum has a thread to clear it");

/* A group for each job. The first also clears the call's counters. */
KERNEL(START_GROUP) start_builds(call_ref call, global uint *counters, uint counter_count)
{
   if (group_id() == 0) {
      for (uint i = local_id(); i < counter_count; i += START_GROUP)
         counters[i] = 0;
   }

   const struct grl_job loaded = load_job(call, group_id()), *job = &loaded;
   if (job->builder == GRL_BUILDER_FAST) {
      for (uint i = local_id(); i < sizeof(struct grl_sort_state) / sizeof(uint4); i += START_GROUP)
         ((global uint4 *)job->builder_state)[i] = 0;
   }
   start_job(job);
}

/* A thread for each triangle or AABB of each job. */
KERNEL(GRL_FLAT_GROUP) gather_leaves(call_ref call, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct gathering all;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, share.item);
   gather_primitives(&loaded, &all, share.group * GRL_FLAT_GROUP);
}
