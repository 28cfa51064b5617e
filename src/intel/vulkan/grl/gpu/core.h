/* SPDX-License-Identifier: MIT */

/* Applications park primitives far away, so a scene's bounds may say nothing of
 * the size of its detail. Its core is the box that each of several samples of
 * its centers covers, which leaves out what only some of them met.
 */

#pragma once

#include "grl_sort.h"
#include "job.h"

#define SAMPLES 8
ASSERT_RANGE(SAMPLES, 1, GRL_SORT_DIGITS, "each sample has a thread");

/* In the core's widths: a scene up to this wide has no outliers to speak of. */
#define WIDEST_EVEN_SCENE 16.0f

/* For all the threads of a group. Every group of a job with leaves finds the same. */
INLINE struct box
find_core(job_ref job, local struct atomic_box *samples, uint threads)
{
   if (local_id() < SAMPLES)
      samples[local_id()] = to_atomic_box(empty_box());
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint leaf = mul_hi(local_id() * (UINT_MAX / threads), job_leaf_count(job));
   const struct box box = leaf_box(load_leaf(&job->leaves[leaf]));
   if (!box_is_empty(box)) {
      const struct atomic_box center = to_atomic_box(box_of(box_center(box), box_center(box)));
      for (uint i = 0; i < 6; i++)
         atomic_min(&samples[local_id() % SAMPLES].sides[i], center.sides[i]);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   struct box core = from_atomic_box(samples[0]);
   for (uint i = 1; i < SAMPLES; i++)
      core = box_intersection(core, from_atomic_box(samples[i]));
   return core;
}

/* The core's width if the scene has outliers, else the scene's. */
INLINE float
detail_width(struct box bounds, struct box core)
{
   const float width = largest(box_extent(bounds)), core_width = largest(box_extent(core));
   return core_width >= FLT_MIN && width > WIDEST_EVEN_SCENE * core_width ? core_width : width;
}
