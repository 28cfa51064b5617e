/* SPDX-License-Identifier: MIT */

/* The SAH builder's depth-first phase: a group builds a whole subtree, all the
 * segments of a level at once, then joins its nodes from the bottom up.
 *
 * Leaves do not move. Each knows its segment by where that begins in the final
 * order, and takes a place there once the segment fits one wide node.
 */

#pragma once

#include "sah_segment.h"

/* Binned segments have more leaves than a node, so begin / this is unique. */
#define LEAST_BINNED (GRL_NODE_WIDTH + 1)
#define SLOTS        (GRL_SUBTREE_LEAVES / LEAST_BINNED)

/* A leaf's whereabouts are its segment's begin, and above that its three bins. */
#define BEGIN_BITS GRL_BITS_BELOW(GRL_SUBTREE_LEAVES)
#define PLACED     0xffff

/* Deeper segments are halved by count. */
#define BINNED_LEVELS 24
#define LEVELS        (BINNED_LEVELS + BEGIN_BITS + 2)

/* In a node's children: a place in the final order instead of another node. */
#define PLACE_BIT 0x8000

_Static_assert(BEGIN_BITS + 3 * BIN_BITS < 16, "a leaf's begin and three bins must fit 15 bits");
_Static_assert(GRL_SUBTREE_LEAVES % 8 == 0, "a word counts the places taken of eight segments");
_Static_assert(GRL_SUBTREE_LEAVES / 8 <= GROUP, "each word of the places taken has a thread");
_Static_assert(GRL_SUBTREE_LEAVES >= LEAST_BINNED, "a subtree has at least one binned segment");

struct subtree {
   union {
      struct bin bins[SLOTS][3 * BINS];
      struct kept_cluster clusters[GRL_SUBTREE_LEAVES - 1]; /* of the nodes, once all are split */
   };
   struct segment segments[SLOTS];
   ushort whereabouts[GRL_SUBTREE_LEAVES];
   ushort order[GRL_SUBTREE_LEAVES];
   uint places_taken[GRL_SUBTREE_LEAVES / 8]; /* four bits for each begin */

   /* Begin and count until split, then the two children. The root and those that are binned
    * are numbered from the start, and the others from the end, each level after level.
    */
   ushort2 nodes[GRL_SUBTREE_LEAVES];
   uint binned_end, small_begin;
   ushort2 levels[LEVELS]; /* the begin and end of each one's nodes */
   struct grl_span span;
};
ASSERT_LOCAL(sizeof(struct subtree));

INLINE void
open_segment_at(local struct subtree *tree, uint begin, float2 centers)
{
   open_segment(&tree->segments[begin / LEAST_BINNED], tree->bins[begin / LEAST_BINNED], centers);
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
      add_to_bin(&tree->bins[begin / LEAST_BINNED][axis * BINS + index], sides);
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

/* For a whole sub-group, with four lanes for each segment. Returns how many leaves go left. */
INLINE uint
split_segment(local struct subtree *tree, uint begin, uint count, bool by_count)
{
   local struct segment *segment = &tree->segments[begin / LEAST_BINNED];
   local struct bin *bins = tree->bins[begin / LEAST_BINNED];
   const struct split split = choose_split(segment, bins, count, by_count);
   const float2 left = side_centers(segment, bins, split, true);
   const float2 right = side_centers(segment, bins, split, false);

   /* One side takes this segment's slot. */
   lanes_sync_local();
   segment->split = pack_split(split, count);
   segment->leaves_seen = 0;
   if (split.left_count >= LEAST_BINNED)
      open_segment_at(tree, begin, left);
   if (count - split.left_count >= LEAST_BINNED)
      open_segment_at(tree, begin + split.left_count, right);
   return split.left_count;
}

/* Gives a node one of its children. */
INLINE void
add_child(local struct subtree *tree, uint node, uint side, ushort2 whole, uint left_count)
{
   const uint begin = whole.x + (side ? left_count : 0);
   const uint count = side ? whole.y - left_count : left_count;
   uint child = PLACE_BIT | begin;
   if (count > 1) {
      child =
         count >= LEAST_BINNED ? atomic_inc(&tree->binned_end) : atomic_dec(&tree->small_begin) - 1;
      tree->nodes[child] = (ushort2)((ushort)begin, (ushort)count);
   }
   ((local ushort *)&tree->nodes[node])[side] = child;
}

/* These two return how many levels there then are. */
INLINE uint
split_binned_nodes(local struct subtree *tree, const global struct grl_leaf *leaves, uint count)
{
   for (uint level = 0, first = 0, end = count > 1;; level++) {
      for (uint leaf = local_id(); leaf < count; leaf += GROUP)
         descend(tree, leaves, leaf);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (first == end)
         return level;

      for (uint node = first + local_id() / SEGMENT_LANES; lanes_ballot(node < end);
           node += GROUP / SEGMENT_LANES) {
         const ushort2 whole = tree->nodes[min(node, end - 1)];
         const uint left_count =
            split_segment(tree, whole.x, whole.y, level >= BINNED_LEVELS || count < LEAST_BINNED);
         if (node < end && lane_id() % SEGMENT_LANES < 2)
            add_child(tree, node, lane_id() % 2, whole, left_count);
      }
      tree->levels[level] = (ushort2)((ushort)first, (ushort)end);
      barrier(CLK_LOCAL_MEM_FENCE);
      first = end;
      end = tree->binned_end;
   }
}

/* Their leaves will mostly share a wide node, so any halves will do. */
INLINE uint
halve_small_nodes(local struct subtree *tree, uint count, uint level)
{
   for (uint end = count - 1, first = tree->small_begin; first < end; level++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint node = first + local_id(); node < end; node += GROUP) {
         const ushort2 whole = tree->nodes[node];
         for (uint side = 0; side < 2; side++)
            add_child(tree, node, side, whole, whole.y / 2);
      }
      tree->levels[level] = (ushort2)((ushort)first, (ushort)end);
      barrier(CLK_LOCAL_MEM_FENCE);
      end = first;
      first = tree->small_begin;
   }
   return level;
}

/* The subtree's other nodes get the numbers between the ends of its span. */
INLINE struct cluster
child_cluster(local struct subtree *tree, job_ref job, uint begin, uint child)
{
   struct cluster cluster;
   if (child & PLACE_BIT)
      cluster = leaf_cluster(job, begin + tree->order[child & ~PLACE_BIT]);
   else
      cluster = kept_cluster(&tree->clusters[child], begin + child);
   return cluster;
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
   if (local_id() < SEGMENT_LANES) {
      const struct split whole = {0, BINS, span.count};
      const global float *centers = subtree_centers(job, span)->lower;
      tree->segments[0].split = pack_split(whole, span.count);
      if (span.count > 1)
         open_segment_at(tree, 0, (float2)(centers[own_axis()], centers[3 + own_axis()]));
      tree->nodes[0] = (ushort2)((ushort)0, (ushort)span.count);
      tree->binned_end = 1;
      tree->small_begin = span.count - 1;
   }
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE void
join_levels(local struct subtree *tree, job_ref job, uint levels, float scale)
{
   const struct grl_span span = tree->span;
   for (uint level = levels; level > 0; level--) {
      const ushort2 range = tree->levels[level - 1];
      for (uint node = range.x + local_id(); node < range.y; node += GROUP) {
         const ushort2 children = tree->nodes[node];
         keep_cluster(&tree->clusters[node],
                      join_clusters(job, node ? span.begin + node : span_child(span),
                                    child_cluster(tree, job, span.begin, children.x),
                                    child_cluster(tree, job, span.begin, children.y), scale,
                                    false));
      }
      barrier(CLK_LOCAL_MEM_FENCE);
   }
}

/* For all the threads of a group, once tree->span is set. */
INLINE void
build_subtree(job_ref job, local struct subtree *tree)
{
   start_subtree(tree, job);
   const uint levels = split_binned_nodes(tree, job->leaves + tree->span.begin, tree->span.count);
   join_levels(tree, job, halve_small_nodes(tree, tree->span.count, levels), length_scale(job));
}
