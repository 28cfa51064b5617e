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

/* Of the scene's width. Few leaves of an ordinary room are so small. */
#define FINE_LEAF 0x1p-16f

INLINE uint
sampled_index(uint count, uint threads)
{
   return mul_hi(local_id() * (UINT_MAX / threads), count);
}

INLINE struct box
sampled_leaf(job_ref job, uint threads)
{
   return leaf_box(load_leaf(&job->leaves[sampled_index(job_leaf_count(job), threads)]));
}

/* For all the threads of a group, each with its sample. */
INLINE struct box
find_core(struct box box, local struct atomic_box *samples)
{
   if (local_id() < SAMPLES)
      samples[local_id()] = to_atomic_box(empty_box());
   barrier(CLK_LOCAL_MEM_FENCE);

   if (!box_is_empty(box))
      grow_box(&samples[local_id() % SAMPLES], to_atomic_box(point_box(box_center(box))));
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
   const float width = width_of(bounds), core_width = width_of(core);
   return core_width >= FLT_MIN && width > WIDEST_EVEN_SCENE * core_width ? core_width : width;
}

/* For all the threads of one of the job's groups. Tells later stages of the scene's scales. */
INLINE void
note_scales(job_ref job, struct box bounds, struct box core, uint threads)
{
   const struct box box = sampled_leaf(job, threads);
   const uint fine =
      lanes_ballot(!box_is_empty(box) && width_of(box) < FINE_LEAF * width_of(bounds));
   if (lane_id() == 0 && popcount(fine) >= LANES / 4)
      job->progress->has_fine_detail = true;
   if (local_id() == 0)
      job->progress->detail_width = detail_width(bounds, core);
}
