/* SPDX-License-Identifier: MIT */

/* The SAH builder's depth-first phase: a group builds a whole subtree, all the
 * segments of a level at once, then joins its nodes from the bottom up.
 *
 * Leaves do not move. Each knows its segment by where that begins in the final
 * order, and takes a place there once the segment fits one wide node.
 */

#pragma once

#include "sah.h"

/* More would not fit 32 KiB of local memory, and gain under 1%. */
#define BINS 4

/* Binned segments have more leaves than a node, so begin / this is unique. */
#define LEAST_BINNED (GRL_NODE_WIDTH + 1)
#define SLOTS        (GRL_SUBTREE_LEAVES / LEAST_BINNED)

/* A leaf's whereabouts are its segment's begin, and above that its three bins. */
#define BEGIN_BITS GRL_BITS_BELOW(GRL_SUBTREE_LEAVES)
#define BIN_BITS   GRL_BITS_BELOW(BINS)
#define PLACED     0xffff

/* Deeper segments are halved by count. */
#define BINNED_LEVELS 24
#define LEVELS        (BINNED_LEVELS + BEGIN_BITS + 1)

/* In a node's children: a place in the final order instead of another node. */
#define PLACE_BIT 0x8000

ASSERT_RANGE(BINS, 2, GRL_TOP_BINS, "a plane's rating has room for GRL_TOP_BINS");
_Static_assert(BEGIN_BITS + 3 * BIN_BITS < 16, "a leaf's begin and three bins must fit 15 bits");
_Static_assert(GRL_SUBTREE_LEAVES < 1 << 12, "a segment's split has 12 bits for each count");
_Static_assert(GRL_SUBTREE_LEAVES % 8 == 0, "a word counts the places taken of eight segments");
_Static_assert(GRL_SUBTREE_LEAVES / 8 <= GROUP, "each word of the places taken has a thread");
_Static_assert(GRL_SUBTREE_LEAVES >= LEAST_BINNED, "a subtree has at least one binned segment");

struct segment {
   float bins_start[3];
   float bins_per_unit[3];

   /* Of the segment that was last split here. */
   uint split; /* axis | plane << 2 | left count << 8 | count << 20 */
   uint leaves_seen;
};

struct subtree {
   struct bin bins[SLOTS][3 * BINS];
   struct segment segments[SLOTS];
   ushort whereabouts[GRL_SUBTREE_LEAVES];
   ushort order[GRL_SUBTREE_LEAVES];
   uint places_taken[GRL_SUBTREE_LEAVES / 8]; /* four bits for each begin */

   /* Level after level: begin and count until split, then the two children. */
   ushort2 nodes[GRL_SUBTREE_LEAVES];
   ushort level_ends[LEVELS + 1];
   uint node_count;
   struct grl_span span;
};
ASSERT_LOCAL(sizeof(struct subtree));

INLINE uint
pack_split(struct split split, uint count)
{
   return split.axis | split.plane << 2 | split.left_count << 8 | count << 20;
}

INLINE void
open_segment(local struct subtree *tree, uint begin, struct box centers)
{
   local struct segment *segment = &tree->segments[begin / LEAST_BINNED];
   vstore3(centers.lower, 0, segment->bins_start);
   vstore3(bins_per_unit(centers, BINS), 0, segment->bins_per_unit);

   local struct bin *bins = tree->bins[begin / LEAST_BINNED];
   for (uint i = 0; i < 3 * BINS; i++)
      bins[i] = empty_bin();
}

INLINE struct box
segment_centers(local struct segment *segment)
{
   const float3 start = vload3(0, segment->bins_start),
                per_unit = vload3(0, segment->bins_per_unit);
   const float3 width = (float3)(reciprocal_or_zero(per_unit.x), reciprocal_or_zero(per_unit.y),
                                 reciprocal_or_zero(per_unit.z));
   return box_of(start, start + BINS * width);
}

/* Returns the leaf's whereabouts. */
INLINE uint
bin_leaf(local struct subtree *tree, uint begin, struct box box)
{
   local struct segment *segment = &tree->segments[begin / LEAST_BINNED];
   const struct atomic_box sides = to_atomic_box(box);
   const float3 center = box_center(box);
   uint whereabouts = begin;
#pragma unroll
   for (uint axis = 0; axis < 3; axis++) {
      const uint index = bin_of(component(center, axis), segment->bins_start[axis],
                                segment->bins_per_unit[axis], BINS);
      local struct bin *bin = &tree->bins[begin / LEAST_BINNED][axis * BINS + index];
      atomic_inc(&bin->count);
      grow_bin(bin, sides);
      whereabouts |= index << (BEGIN_BITS + BIN_BITS * axis);
   }
   return whereabouts;
}

/* Takes a leaf to its side of its segment's split. */
INLINE void
descend(local struct subtree *tree, const global struct grl_leaf *leaves, uint leaf)
{
   const uint whereabouts = tree->whereabouts[leaf];
   if (whereabouts == PLACED)
      return;

   uint begin = whereabouts % (1 << BEGIN_BITS);
   local struct segment *segment = &tree->segments[begin / LEAST_BINNED];
   const uint split = segment->split, axis = split & 3, left_count = split >> 8 & 0xfff;
   const uint bin = (whereabouts >> (BEGIN_BITS + BIN_BITS * axis)) % (1 << BIN_BITS);
   bool goes_right = bin >= (split >> 2 & 0x3f);
   if (axis == BY_COUNT)
      goes_right = atomic_inc(&segment->leaves_seen) >= left_count;
   const uint count = goes_right ? (split >> 20) - left_count : left_count;
   begin += goes_right ? left_count : 0;

   if (count >= LEAST_BINNED) {
      tree->whereabouts[leaf] = bin_leaf(tree, begin, leaf_box(load_leaf(&leaves[leaf])));
   } else {
      const uint shift = begin % 8 * 4;
      const uint taken = atomic_add(&tree->places_taken[begin / 8], 1u << shift) >> shift & 15;
      tree->order[begin + taken] = leaf;
      tree->whereabouts[leaf] = PLACED;
   }
}

/* Returns how many leaves go left. */
INLINE uint
split_segment(local struct subtree *tree, uint begin, uint count, bool by_count)
{
   local struct segment *segment = &tree->segments[begin / LEAST_BINNED];
   local struct bin *bins = tree->bins[begin / LEAST_BINNED];
   const float scale = cost_scale(vload3(0, segment->bins_per_unit));

   uint best = NO_PLANE, all_occupied = by_count ? ~0u : 0;
   for (uint axis = 0; axis < (by_count ? 0 : 3); axis++) {
      for (uint bin = 0; bin < BINS; bin++)
         all_occupied |= min(bins[axis * BINS + bin].count, 1u) << (axis * BINS + bin);
#pragma unroll
      for (uint plane = 1; plane < BINS; plane++)
         best = min(best, rate_plane(bins, BINS, axis, plane, scale));
   }

   const struct split split = split_at(bins, BINS, count, best);
   segment->split = pack_split(split, count);
   segment->leaves_seen = 0;

   const uint3 occupied = (uint3)(all_occupied) >> (uint3)(0, BINS, 2 * BINS) & ((1u << BINS) - 1);

   const struct box centers = segment_centers(segment);

   /* The left side comes last, since it takes this segment's slot. */
   for (uint is_left = count - split.left_count < LEAST_BINNED;
        is_left < 1 + (split.left_count >= LEAST_BINNED); is_left++) {
      open_segment(tree, begin + (is_left ? 0 : split.left_count),
                   side_centers(bins, BINS, centers, occupied, split, is_left));
   }
   return split.left_count;
}

INLINE ushort
add_child(local struct subtree *tree, uint begin, uint count)
{
   uint child = PLACE_BIT | begin;
   if (count > 1) {
      child = atomic_inc(&tree->node_count);
      tree->nodes[child] = (ushort2)((ushort)begin, (ushort)count);
   }
   return child;
}

INLINE void
split_node(local struct subtree *tree, uint node, uint level)
{
   const uint begin = tree->nodes[node].x, count = tree->nodes[node].y;
   const uint left_count =
      count < LEAST_BINNED ? count / 2 : split_segment(tree, begin, count, level >= BINNED_LEVELS);
   const ushort left = add_child(tree, begin, left_count);
   tree->nodes[node] = (ushort2)(left, add_child(tree, begin + left_count, count - left_count));
}

/* Returns the number of levels. */
INLINE uint
split_levels(local struct subtree *tree, const global struct grl_leaf *leaves, uint count)
{
   uint level = 0;
   for (uint first = 0, end = count > 1; first < end; level++) {
      for (uint leaf = local_id(); leaf < count; leaf += GROUP)
         descend(tree, leaves, leaf);
      barrier(CLK_LOCAL_MEM_FENCE);

      for (uint node = first + local_id(); node < end; node += GROUP)
         split_node(tree, node, level);
      if (local_id() == 0)
         tree->level_ends[level + 1] = end;
      barrier(CLK_LOCAL_MEM_FENCE);

      first = end;
      end = tree->node_count;
   }
   return level;
}

/* The subtree's other nodes get the numbers between the ends of its span. */
INLINE uint
binary_child(local struct subtree *tree, struct grl_span span, uint child)
{
   const uint leaf = GRL_LEAF_BIT | (span.begin + tree->order[child & ~PLACE_BIT]);
   return child & PLACE_BIT ? leaf : span.begin + child;
}

/* Brings the leaves to the job's own array, and queues the root. */
INLINE void
start_subtree(local struct subtree *tree, job_ref job)
{
   const struct grl_span span = tree->span;
   for (uint leaf = local_id(); leaf < span.count; leaf += GROUP) {
      tree->whereabouts[leaf] = 0;
      if (span.parent_and_flags & GRL_SPAN_IN_SPARE)
         store_leaf(&job->leaves[span.begin + leaf],
                    load_leaf(leaf_buffer(job, true) + span.begin + leaf));
   }
   if (local_id() < GRL_SUBTREE_LEAVES / 8)
      tree->places_taken[local_id()] = 0;

   /* The root is the left side of a split with no right. */
   if (local_id() == 0 && span.count > 1) {
      struct split whole;
      whole.axis = 0;
      whole.plane = BINS;
      whole.left_count = span.count;
      tree->segments[0].split = pack_split(whole, span.count);
      open_segment(tree, 0, load_box(subtree_centers(job, span)));
      tree->nodes[0] = (ushort2)((ushort)0, (ushort)span.count);
      tree->level_ends[0] = 0;
      tree->node_count = 1;
   }
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE void
join_levels(local struct subtree *tree, job_ref job, uint levels, float scale)
{
   const struct grl_span span = tree->span;
   for (uint level = levels; level > 0; level--) {
      const uint end = tree->level_ends[level];
      for (uint node = tree->level_ends[level - 1] + local_id(); node < end; node += GROUP) {
         join_children(job, node ? span.begin + node : span_child(span),
                       binary_child(tree, span, tree->nodes[node].x),
                       binary_child(tree, span, tree->nodes[node].y), scale);
      }
      barrier(CLK_GLOBAL_MEM_FENCE);
   }
}

/* For all the threads of a group, once tree->span is set. */
INLINE void
build_subtree(job_ref job, local struct subtree *tree)
{
   start_subtree(tree, job);
   const uint levels = split_levels(tree, job->leaves + tree->span.begin, tree->span.count);
   join_levels(tree, job, levels, length_scale(job));
}
