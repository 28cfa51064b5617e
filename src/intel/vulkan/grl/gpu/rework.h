/* SPDX-License-Identifier: MIT */

/* Makes the best builder's leaves of its drafts: pairs more triangles, and decides
 * which quads to cut into how many pieces.
 *
 * A box is wasteful if it is far larger than the boxes of tiny pieces would be
 * together, as that of a long thin triangle off the axes is. Pieces go by the root
 * of that waste (after Karras and Aila, 2013), and walls along the axes stay whole.
 */

#pragma once

#include "core.h"
#include "far_pair.h"

/* Cutting a box of less than this many times the least area costs more than it saves. */
#define TOLERATED_AREA 2.5f

/* A waste of this many times the scene's area, shared among its leaves, earns one more leaf. */
#define WASTE_OF_A_SPLIT 2.0f

#define WISH_BITS 8

/* Lengths outside these are not cut, so that no arithmetic leaves the range of floats. */
#define LEAST_CUT 0x1p-60f
#define MOST_CUT  0x1p60f

INLINE uint
lessened(uint wish)
{
   return wish * 13 / 16;
}

/* Without its outliers, for all the threads of a group. It samples edges, since drafts change. */
INLINE float3
scene_extent(job_ref job, uint draft_count, local struct atomic_box *samples)
{
   const struct box bounds = from_atomic_box(*atomic_bounds(job));
   const float3 vertex =
      as_float3(vload3(0, draft_shapes(job)[sampled_index(draft_count, GRL_FLAT_GROUP)].from));
   const struct box core = find_core(clamped_box(vertex, vertex), samples);
   return box_extent(detail_width(bounds, core) < width_of(bounds) ? core : bounds);
}

/* No sum of wishes can overflow. */
INLINE uint
wish_of(job_ref job, uint index, float3 scene, uint draft_count)
{
   const struct leaf draft = load_leaf(&drafts(job)[index]);
   const struct box box = leaf_box(draft);
   const float waste = area_of(box) - TOLERATED_AREA * draft_shapes(job)[index].least_area;
   const float splits =
      waste * reciprocal_or_zero(half_area(scene)) * (draft_count / WASTE_OF_A_SPLIT);

   float wish = 0.0f;
   if (splits >= 1.0f && width_of(box) >= LEAST_CUT && reach_of(box) <= MOST_CUT &&
       job->geometries[leaf_geometry(draft.tail.zw)].place & GRL_MAY_SPLIT)
      wish = fmin(native_sqrt(splits), fmin(GRL_MAX_PIECES - 1.0f, 0x1p31f / draft_count));
   return wish * (1 << WISH_BITS);
}

struct wishes {
   struct atomic_box samples[SAMPLES];
   uint sums[GRL_SPLIT_LEVELS];
};

/* For all the threads of a group, the first of which has the draft of that number. */
INLINE void
pair_drafts_from(job_ref job, local struct wishes *all, uint first)
{
   const uint count = job->progress->draft_count, index = first + local_id();
   if (first >= count)
      return;

   if (local_id() < GRL_SPLIT_LEVELS)
      all->sums[local_id()] = 0;

   if (index < count)
      seek_partner(job, index, count);
   const float3 scene = scene_extent(job, count, all->samples);

   /* Drafts that are absorbed later count too, so the sums err on the safe side. */
   if (index < count) {
      uint wish = wish_of(job, index, scene, count);
      draft_notes(job)[index].wish = wish;
      for (uint level = 0; level < GRL_SPLIT_LEVELS && wish >> WISH_BITS; level++) {
         atomic_add(&all->sums[level], wish >> WISH_BITS);
         wish = lessened(wish);
      }
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < GRL_SPLIT_LEVELS && all->sums[local_id()] > 0)
      atomic_add(&added_leaves(job)[local_id()], all->sums[local_id()]);
}

/* At the first level whose leaves fit the budget. */
INLINE uint
granted_splits(job_ref job, uint wish, uint draft_count)
{
   const uint budget = min(draft_count / GRL_LEAVES_A_SPLIT, job->max_leaves - draft_count);
   for (uint level = 0; wish >> WISH_BITS && added_leaves(job)[level] > budget; level++)
      wish = level + 1 < GRL_SPLIT_LEVELS ? lessened(wish) : 0;
   return wish >> WISH_BITS;
}

struct listing {
   uint count;
   uint first;
};

/* Likewise. A draft that stays whole becomes a leaf; the others get places for their pieces. */
INLINE void
list_drafts_from(job_ref job, local struct listing *listed, uint first)
{
   const uint count = job->progress->draft_count, index = first + local_id();
   if (first >= count)
      return;

   if (local_id() == 0)
      listed->count = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   uint leaves = 0, place = 0;
   if (index < count && !draft_notes(job)[index].is_absorbed) {
      leaves = 1 + granted_splits(job, draft_notes(job)[index].wish, count);
      place = atomic_add(&listed->count, leaves);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() == 0)
      listed->first = atomic_add(&job->progress->tree.leaf_count, listed->count);
   barrier(CLK_LOCAL_MEM_FENCE);

   place += listed->first;
   if (leaves == 1) {
      store_leaf(&job->leaves[place], load_leaf(&drafts(job)[index]));
   } else if (leaves > 1) {
      global uint4 *own =
         (global uint4 *)pieces(job) + atomic_add(&job->progress->piece_count, leaves);
      for (uint i = 0; i < leaves; i++)
         own[i] = (uint4)(index, i, leaves, place + i);
   }
}
