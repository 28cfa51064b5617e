/* SPDX-License-Identifier: MIT */

/* Orders the leaves that have equal Morton codes.
 *
 * A small dense object in a wide scene falls into a few cells, in no order, and
 * clustering sees only near neighbours. So each long tie is sorted again, on a grid
 * over its own centers, and so are the ties that this leaves. The gaps between the new
 * cells get heights, as if the codes had more bits.
 */

#include "fast.h"
#include "morton.h"

/* Clustering copes with fewer. */
#define LEAST_TIE 96

/* A longer one is divided as soon as it is found, so that many groups share its parts. */
#define HUGE_TIE (2 * GRL_SORT_TILE)

#define CELL_BITS 8
#define CELLS     (1 << CELL_BITS)

/* Each grid is at most a quarter as wide as the one before. */
#define LEVELS 24

/* Ties that a group has yet to sort. Any more stay as they are. */
#define WAITING_TIES 1024

#define FIND_GROUP  TUNED(CELLS, 1024)
#define ORDER_GROUP CELLS

ASSERT_GROUP(FIND_GROUP);
ASSERT_GROUP(ORDER_GROUP);
_Static_assert(FIND_GROUP >= CELLS, "each cell has a thread");
_Static_assert(CELLS <= LANES * LANES, "one sub-group sums the totals of all");
_Static_assert(LEAST_TIE_HEIGHT + LEVELS * CELL_BITS <= LEAST_CODE_HEIGHT, "heights must not mix");

/* Some consecutive sorted leaves. */
struct tie {
   uint begin;
   uint end; /* 0 until it is known */
   uint level;
};
_Static_assert(sizeof(struct tie) <= 8 * LEAST_TIE, "the job's list must hold all ties");

struct sorter {
   struct tie waiting[WAITING_TIES];
   uint waiting_count; /* may overshoot */
   uint end;
   struct atomic_box centers;
   uint starts[CELLS + 1];
   uint taken[CELLS];
   uint totals[CELLS / LANES];
};
ASSERT_LOCAL(sizeof(struct sorter));

INLINE struct tie
tie_of(uint begin, uint end, uint level)
{
   struct tie tie;
   tie.begin = begin;
   tie.end = end;
   tie.level = level;
   return tie;
}

INLINE void
list_tie(job_ref job, struct tie tie)
{
   ((global struct tie *)after_gaps(job))[atomic_inc(&sort_state(job)->tie_count)] = tie;
}

/* By the word: other groups read codes while this one moves leaves, and a store to
 * one component of a vector writes both.
 */
INLINE uint
code_at(job_ref job, uint place)
{
   return ((global uint *)&sorted_leaves(job)[place])[0];
}

INLINE global uint *
leaf_at(job_ref job, uint place)
{
   return (global uint *)&sorted_leaves(job)[place] + 1;
}

INLINE float3
center_of(job_ref job, uint leaf)
{
   return box_center(leaf_box(load_leaf(&job->leaves[leaf])));
}

/* Finds the tie's end and the box of its centers. */
INLINE void
measure_tie(job_ref job, local struct sorter *sorter, struct tie tie, uint threads)
{
   const uint code = code_at(job, tie.begin), limit = tie.end ? tie.end : job_leaf_count(job);
   struct box centers = empty_box();
   uint end = 0;
   for (uint i = tie.begin + local_id(); i < limit && code_at(job, i) == code; i += threads) {
      centers = box_union(centers, point_box(center_of(job, *leaf_at(job, i))));
      end = i + 1;
   }

   if (end > 0) {
      grow_box(&sorter->centers, to_atomic_box(centers));
      atomic_max(&sorter->end, end);
   }
}

/* Sets the leaves aside with their cells, and finds where each cell starts. */
INLINE void
count_cells(job_ref job, local struct sorter *sorter, struct tie tie, uint threads)
{
   const struct box centers = from_atomic_box(sorter->centers);
   const struct morton_grid grid = choose_morton_grid(centers, centers);
   for (uint i = tie.begin + local_id(); i < tie.end; i += threads) {
      const uint leaf = *leaf_at(job, i);
      const uint cell = morton_code(grid, center_of(job, leaf)) >> (32 - CELL_BITS);
      other_pairs(job)[i] = (uint2)(cell, leaf);
      atomic_inc(&sorter->taken[cell]);
   }
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

   const uint count = sorter->taken[local_id() % CELLS], below = lanes_sum_below(count);
   if (local_id() < CELLS && lane_id() == LANES - 1)
      sorter->totals[sub_group_id()] = below + count;
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < CELLS) {
      const uint start =
         tie.begin + below + lanes_sum(lane_id() < sub_group_id() ? sorter->totals[lane_id()] : 0);
      sorter->starts[local_id()] = sorter->taken[local_id()] = start;
   }
   if (local_id() == 0)
      sorter->starts[CELLS] = tie.end;
   barrier(CLK_LOCAL_MEM_FENCE);
}

/* The gap before a cell is as high as the largest aligned block of cells that it begins. */
INLINE void
finish_cell(job_ref job, local struct sorter *sorter, struct tie tie, uint cell)
{
   const uint begin = sorter->starts[cell], end = sorter->starts[cell + 1];
   if (begin < end && begin > tie.begin) {
      uint height = LEAST_TIE_HEIGHT + (LEVELS - 1 - tie.level) * CELL_BITS;
      for (uint bits = 1; bits < CELL_BITS; bits++)
         height += sorter->starts[cell >> bits << bits] == begin;
      gaps(job)[begin].tie_height = height;
   }

   if (end - begin >= LEAST_TIE && end - begin < tie.end - tie.begin && tie.level + 1 < LEVELS) {
      const uint place = atomic_inc(&sorter->waiting_count);
      if (place < WAITING_TIES)
         sorter->waiting[place] = tie_of(begin, end, tie.level + 1);
   }
}

/* For all the threads of a group. Its long parts wait above the first so many ties. */
INLINE void
sort_tie(job_ref job, local struct sorter *sorter, struct tie tie, uint waiting, uint threads)
{
   barrier(CLK_LOCAL_MEM_FENCE);
   if (local_id() == 0) {
      sorter->waiting_count = waiting;
      sorter->end = 0;
      sorter->centers = to_atomic_box(empty_box());
   }
   if (local_id() < CELLS)
      sorter->taken[local_id()] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   measure_tie(job, sorter, tie, threads);
   barrier(CLK_LOCAL_MEM_FENCE);

   tie.end = sorter->end;
   count_cells(job, sorter, tie, threads);
   for (uint i = tie.begin + local_id(); i < tie.end; i += threads) {
      const uint2 cell_and_leaf = other_pairs(job)[i];
      *leaf_at(job, atomic_inc(&sorter->taken[cell_and_leaf.x])) = cell_and_leaf.y;
   }
   if (local_id() < CELLS)
      finish_cell(job, sorter, tie, local_id());
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE bool
is_tied_for(job_ref job, uint place, uint length)
{
   return place + length <= job_leaf_count(job) &&
          code_at(job, place) == code_at(job, place + length - 1);
}

/* A group for each tile, which lists the long ties that begin in it. Only one can be huge. */
KERNEL(FIND_GROUP)
find_ties(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct sorter sorter;
   local uint huge_tie;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item), *job = &loaded;
   if (local_id() == 0)
      huge_tie = NOBODY;
   barrier(CLK_LOCAL_MEM_FENCE);

   for (uint i = local_id(); i < GRL_SORT_TILE; i += FIND_GROUP) {
      const uint place = share.group * GRL_SORT_TILE + i;
      if (is_tied_for(job, place, LEAST_TIE) && (place == 0 || !is_tied_for(job, place - 1, 2))) {
         if (is_tied_for(job, place, HUGE_TIE))
            huge_tie = place;
         else
            list_tie(job, tie_of(place, 0, 0));
      }
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (huge_tie != NOBODY) {
      sort_tie(job, &sorter, tie_of(huge_tie, 0, 0), 0, FIND_GROUP);
      if (local_id() < sorter.waiting_count)
         list_tie(job, sorter.waiting[local_id()]);
   }
}

/* A job's groups share its listed ties. */
KERNEL(ORDER_GROUP)
order_ties(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct sorter sorter;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item), *job = &loaded;
   const uint groups = groups_of(first_groups, share);

   for (uint i = share.group; i < sort_state(job)->tie_count; i += groups) {
      struct tie tie = ((global struct tie *)after_gaps(job))[i];
      for (uint waiting = 0;;) {
         sort_tie(job, &sorter, tie, waiting, ORDER_GROUP);
         waiting = min(sorter.waiting_count, (uint)WAITING_TIES);
         if (waiting == 0)
            break;
         tie = sorter.waiting[--waiting];
      }
   }
}
