/* SPDX-License-Identifier: MIT */

/* Turns binary trees into six-wide nodes, as the joins planned it.
 *
 * A group takes a root and works down a level at a time, with eight lanes for a
 * node and one of those for each child. It leaves the children of a lower tier
 * to the next dispatch, which has many more groups.
 */

#include "collapse_queue.h"
#include "grid.h"
#include "plan.h"

#define GROUP      TUNED(64, 256)
#define NODE_LANES 8

/* A node has two leaves at least; above tier 0 the limit is far lower. */
#define MAX_LEVEL_NODES (GRL_TIER_0_LEAVES / 2)

ASSERT_GROUP(GROUP);
ASSERT_LOCAL(2 * MAX_LEVEL_NODES * sizeof(uint) + (GRL_MAX_DEPTH + 1) * sizeof(uint));
_Static_assert(GROUP > GRL_MAX_DEPTH, "each level's size has a thread to clear it");
ASSERT_RANGE(NODE_LANES, GRL_NODE_WIDTH, 31,
             "a node has a lane for each child, and part of a word");
_Static_assert(LANES % NODE_LANES == 0, "a sub-group has whole nodes");
_Static_assert(1 << GRL_TIER_SHIFT <= MAX_LEVEL_NODES, "a level of an upper tier must fit");
_Static_assert((ulong)GRL_TIER_0_LEAVES << (GRL_TIERS - 1) * GRL_TIER_SHIFT >
                  GRL_PRIMITIVE_INDEX_BITS,
               "the last tier must hold the largest tree");
_Static_assert(2 * GRL_MAX_DEPTH >= 32, "balanced nodes must hold the largest tree");

/* Some consecutive leaves of a subtree: all of them, but for the depth limit. */
struct part {
   uint subtree;
   uint first;
   uint count;
};

INLINE struct part
planned_child(job_ref job, struct part part, uint slot)
{
   for (uint slots = min(part.count, (uint)GRL_NODE_WIDTH); slots > 1;) {
      const uint4 node = *(global uint4 *)&job->nodes[part.subtree];
      const uint left_slots = planned_left_slots(node.w, slots);
      const bool is_left = slot < left_slots;
      part.subtree = is_left ? node.x : node.y;
      slots = is_left ? left_slots : slots - left_slots;
      slot -= is_left ? 0 : left_slots;
   }
   part.count = child_leaf_count(job, part.subtree);
   return part;
}

/* The same leaves, in the least subtree that has them all. */
INLINE struct part
narrowed(job_ref job, struct part part)
{
   while (!(part.subtree & GRL_LEAF_BIT)) {
      const uint2 children = *(global uint2 *)&job->nodes[part.subtree];
      const uint left_count = child_leaf_count(job, children.x);
      if (part.first < left_count && part.first + part.count > left_count)
         break;
      part.subtree = part.first < left_count ? children.x : children.y;
      part.first -= part.first < left_count ? 0 : left_count;
   }
   return part;
}

/* An equal share of the parent's leaves, whatever the binary tree's shape. */
INLINE struct part
balanced_child(job_ref job, struct part part, uint slot)
{
   const uint share = part.count / GRL_NODE_WIDTH, rest = part.count % GRL_NODE_WIDTH;
   part.first += slot * share + min(slot, rest);
   part.count = share + (slot < rest);
   return narrowed(job, part);
}

/* A narrowed part is a whole subtree, or the last leaves of its left child and
 * the first of its right. Those in turn are a run of whole subtrees.
 */
INLINE struct box
part_box(job_ref job, struct part part)
{
   uint right = 0, right_count = 0;
   if (part.count > 1 && part.count < job->nodes[part.subtree].leaf_count) {
      right = job->nodes[part.subtree].right;
      part.subtree = job->nodes[part.subtree].left;
      right_count = part.first + part.count - child_leaf_count(job, part.subtree);
      part.count -= right_count;
   }

   struct box box = empty_box();
   while (part.count > 0) {
      uint whole = part.subtree, whole_count = child_leaf_count(job, whole);
      while (whole_count > part.count) {
         const uint2 children = *(global uint2 *)&job->nodes[whole];
         whole = right_count ? children.y : children.x;
         part.subtree = right_count ? children.x : children.y;
         whole_count = child_leaf_count(job, whole);
      }
      box = box_union(box, child_box(job, whole));
      part.count -= whole_count;
      if (part.count == 0) {
         part.subtree = right;
         part.count = right_count;
         right_count = 0;
      }
   }
   return box;
}

/* Whether balanced nodes could still hold any child within the depth limit. */
INLINE bool
has_depth_to_spare(uint depth, uint count)
{
   return 32 - clz(count - 1) <= 2 * (GRL_MAX_DEPTH - depth);
}

/* A count of 0 means that the slot has no child. */
INLINE struct part
find_child(job_ref job, const global struct grl_pending_node *pending, uint slot)
{
   struct part part;
   part.subtree = pending->subtree;
   part.first = pending->first;
   part.count = pending->count;
   const uint depth = pending->depth;

   if (slot >= min(part.count, (uint)GRL_NODE_WIDTH)) {
      part.count = 0;
   } else if (has_depth_to_spare(depth, part.count) &&
              part.count == child_leaf_count(job, part.subtree)) {
      part = planned_child(job, part, slot);
   } else {
      part = balanced_child(job, part, slot);
   }
   return part;
}

INLINE void
write_child(global struct grl_node *node, uint slot, uint type, uint blocks, struct planes planes)
{
   node->child[slot] = blocks | type << GRL_CHILD_TYPE_SHIFT;
   node->planes[0][0][slot] = planes.lower.x;
   node->planes[0][1][slot] = planes.upper.x;
   node->planes[1][0][slot] = planes.lower.y;
   node->planes[1][1][slot] = planes.upper.y;
   node->planes[2][0][slot] = planes.lower.z;
   node->planes[2][1][slot] = planes.upper.z;
}

/* Takes consecutive numbers from a counter, for the whole sub-group. */
INLINE uint
lanes_allocate(global uint *counter, uint count)
{
   uint first = 0;
   if (lane_id() == 0)
      first = atomic_add(counter, count);
   return lanes_read(first, 0);
}

struct new_child {
   uint block;
   uint leaf_count; /* 0 for no child */
};

/* Each eight lanes for which is_node holds write the node pending in a block. */
INLINE struct new_child
write_nodes(job_ref job, uint block, bool is_node)
{
   const uint slot = lane_id() % NODE_LANES;
   const global struct grl_pending_node *pending = block_at(job->structure, block);

   const struct part child = find_child(job, pending, is_node ? slot : GRL_NODE_WIDTH);
   const struct box box = part_box(job, child);

   const uint leaf_blocks = blocks_of_leaf(job->leaf_type);
   const uint inner = lanes_ballot(child.count > 1), leaves = lanes_ballot(child.count == 1);
   struct new_child made;
   made.leaf_count = child.count;
   made.block = lanes_allocate(&job->progress->block_count,
                               popcount(inner) + popcount(leaves) * leaf_blocks) +
                lanes_rank(inner) + lanes_rank(leaves) * leaf_blocks;

   uint child_entry = 0;
   const uint entry = pending->refit_entry;
   if (job->flags & GRL_STRUCTURE_UPDATABLE) {
      const uint first_leaf = lanes_allocate(&job->progress->leaf_entry_count, popcount(leaves));
      if (child.count == 1)
         job->leaf_entries[first_leaf + lanes_rank(leaves)] = made.block;

      child_entry =
         lanes_allocate(&job->progress->refit_entry_count, popcount(inner)) + lanes_rank(inner);
      const uint inner_children = popcount(inner >> lane_id() & ((1 << NODE_LANES) - 1));
      if (is_node && slot == 0) {
         *(global uint4 *)&job->refit_entries[entry] =
            (uint4)(block, pending->parent_entry, inner_children ? child_entry : 0,
                    inner_children << GRL_INNER_CHILDREN_SHIFT);
      }
   }

   if (child.count == 1) {
      job->leaf_blocks[child.subtree & ~GRL_LEAF_BIT] = made.block;
   } else if (child.count > 1) {
      global struct grl_pending_node *next = block_at(job->structure, made.block);
      store_box(&next->box, box);
      next->refit_entry = child_entry;
      next->parent_entry = entry;
      *(global uint4 *)&next->subtree =
         (uint4)(child.subtree, child.first, child.count, pending->depth + 1);
   }

   /* All lanes must have read the block before any writes it. */
   const struct grid grid = grid_over(load_box(&pending->box));
   lanes_sync_local();

   global struct grl_node *node = block_at(job->structure, block);
   if (is_node && slot == 0)
      write_grid(node, grid, made.block - block);
   if (is_node && slot < GRL_NODE_WIDTH) {
      write_child(node, slot, child.count == 1 ? job->leaf_type : GRL_BLOCK_NODE,
                  child.count == 1 ? leaf_blocks : min(child.count, 1u),
                  child.count ? quantise(grid, box) : invalid_planes());
   }
   return made;
}

/* Any number of groups share the tier's roots. */
KERNEL(GROUP) collapse_tier(call_ref call, uint tier, uint groups)
{
   local uint blocks[2][MAX_LEVEL_NODES], level_sizes[GRL_MAX_DEPTH + 1];

   const uint root_count = call->root_counts[tier];
   for (uint i = group_id(); i < root_count; i += groups) {
      const struct grl_collapse_root root = call->roots[tier][i];
      const struct grl_job loaded = load_job(call, root.job), *job = &loaded;
      if (local_id() <= GRL_MAX_DEPTH)
         level_sizes[local_id()] = 0;
      if (local_id() == 0)
         blocks[0][0] = root.block;
      barrier(CLK_LOCAL_MEM_FENCE);

      for (uint level = 0, size = 1; size > 0; size = level_sizes[level++]) {
         for (uint first = sub_group_id() * LANES; first < size * NODE_LANES; first += GROUP) {
            const uint node = (first + lane_id()) / NODE_LANES;
            const struct new_child child =
               write_nodes(job, blocks[level % 2][min(node, size - 1)], node < size);
            if (child.leaf_count > 1 && tier_of(child.leaf_count) == tier)
               blocks[1 - level % 2][atomic_inc(&level_sizes[level])] = child.block;
            else if (child.leaf_count > 1)
               queue_collapse_root(call, root.job, child.block, child.leaf_count);
         }
         barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
   }
}
