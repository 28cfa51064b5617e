/* SPDX-License-Identifier: MIT */

/* Turns binary trees into six-wide nodes, as the joins planned it.
 *
 * A group takes a root and works down a level at a time, with eight lanes for a
 * node and one of those for each child. It leaves the children of a lower tier
 * to the next dispatch, which has many more groups.
 */

#pragma once

#include "collapse_queue.h"
#include "detail.h"
#include "grid.h"

/* A node has two leaves at least; above tier 0 the limit is far lower. */
#define MAX_LEVEL_NODES (GRL_TIER_0_LEAVES / 2)
#define QUEUE_BLOCKS    (2 * MAX_LEVEL_NODES)

_Static_assert(1 << GRL_TIER_SHIFT <= MAX_LEVEL_NODES, "a level of an upper tier must fit");
_Static_assert((ulong)GRL_TIER_0_LEAVES << (GRL_TIERS - 1) * GRL_TIER_SHIFT >
                  GRL_PRIMITIVE_INDEX_BITS,
               "the last tier must hold the largest tree");
_Static_assert(2 * GRL_MAX_DEPTH >= 32, "balanced nodes must hold the largest tree");

/* Takes consecutive numbers from a counter, for the whole sub-group. */
INLINE uint
lanes_allocate(global uint *counter, uint count)
{
   uint first = 0;
   if (lane_id() == 0)
      first = atomic_add(counter, count);
   return lanes_read(first, 0);
}

/* Seals leave gaps, but the hardware needs a node's children in its first slots. */
INLINE uint
packed_slot(uint lanes_with_children, uint slot)
{
   const uint used = node_lanes(lanes_with_children);
   return used >> slot & 1 ? popcount(used & ((1 << slot) - 1)) : slot + popcount(used >> slot);
}

struct new_child {
   uint block;
   uint leaf_count; /* 0 for no child */
};

/* The children of a node, over what was pending in its block. */
INLINE void
write_slots(job_ref job, global struct grl_node *node, uint slot, uint leaf_count, struct box box)
{
   /* All lanes must have read the block before any writes it. */
   const struct grid grid = load_grid(node);
   const uint place = packed_slot(lanes_ballot(leaf_count > 0), slot);
   lanes_sync_local();

   if (slot < GRL_NODE_WIDTH) {
      const uint type = leaf_count == 1 ? job->leaf_type : GRL_BLOCK_NODE;
      const uint blocks = leaf_count == 1 ? blocks_of_leaf(job->leaf_type) : min(leaf_count, 1u);
      node->child[place] = blocks | type << GRL_CHILD_TYPE_SHIFT;
      write_planes(node, place, leaf_count ? quantise(grid, box) : invalid_planes());
   }
}

/* Each eight lanes write the node pending in a block, unless none of them has a slot. */
INLINE struct new_child
write_nodes(job_ref job, uint block, uint slot)
{
   global void *node = block_at(job->structure, block);
   const global struct grl_pending_node *pending = node;
   const uint4 words = *(const global uint4 *)&pending->subtree;
   uint depth_and_allowance = words.w;
   struct part whole;
   whole.subtree = words.x;
   whole.first = words.y;
   whole.count = words.z;

   struct part child = find_child(job, whole, follows_plan(job, whole, depth_and_allowance), slot);
   allow_for_details(job, node, whole, slot, &child, &depth_and_allowance);
   const struct box box = part_box(job, child);

   const uint leaf_blocks = blocks_of_leaf(job->leaf_type);
   const uint inner = lanes_ballot(child.count > 1), leaves = lanes_ballot(child.count == 1);
   struct new_child made;
   made.leaf_count = child.count;
   made.block = lanes_allocate(&job->progress->block_count,
                               popcount(inner) + popcount(leaves) * leaf_blocks) +
                lanes_rank(inner) + lanes_rank(leaves) * leaf_blocks;
   if (slot == 0)
      ((global struct grl_node *)node)->child_offset_blocks = made.block - block;

   uint child_entry = 0, entry = 0;
   if (job->flags & GRL_STRUCTURE_UPDATABLE) {
      child_entry =
         lanes_allocate(&job->progress->refit_entry_count, popcount(inner)) + lanes_rank(inner);
      entry = pending->refit_entry;
      const uint inner_children = popcount(node_lanes(inner));
      if (slot == 0) {
         *(global uint4 *)&job->refit_entries[entry] =
            (uint4)(block, pending->parent_entry, inner_children ? child_entry : 0,
                    inner_children << GRL_INNER_CHILDREN_SHIFT);
      }
   }

   if (job->leaf_type == GRL_BLOCK_INSTANCE && child.count > 0)
      job->parents[made.block] = block;

   if (child.count == 1) {
      job->leaf_blocks[child.subtree & ~GRL_LEAF_BIT] = made.block;
   } else if (child.count > 1) {
      write_pending_node(job, made.block, box, (uint2)(child_entry, entry),
                         (uint4)(child.subtree, child.first, child.count, depth_and_allowance + 1));
   }
   write_slots(job, node, slot, child.count, box);
   return made;
}

/* The blocks that a group has yet to write of its present root: two levels at most. */
struct queue {
   uint blocks[QUEUE_BLOCKS];
   uint end;
   uint job; /* here, since registers are scarce */
};
ASSERT_LOCAL(sizeof(struct queue));

INLINE void
write_level(call_ref call, job_ref job, local struct queue *queue, uint begin, uint end, uint tier)
{
   for (uint node = begin + local_id() / NODE_LANES; lanes_ballot(node < end);
        node += GROUP / NODE_LANES) {
      const struct new_child child =
         write_nodes(job, queue->blocks[min(node, end - 1) % QUEUE_BLOCKS],
                     node < end ? lane_id() % NODE_LANES : GRL_NODE_WIDTH);
      if (child.leaf_count > 1 && tier_of(child.leaf_count) == tier)
         queue->blocks[atomic_inc(&queue->end) % QUEUE_BLOCKS] = child.block;
      else if (child.leaf_count > 1)
         queue_collapse_root(call, queue->job, child.block, child.leaf_count);
   }
}

/* For all the threads of a group. */
INLINE void
collapse_root(call_ref call, local struct queue *queue, struct grl_collapse_root root, uint tier)
{
   const struct grl_job loaded = load_job(call, root.job), *job = &loaded;
   if (local_id() == 0) {
      queue->blocks[0] = root.block;
      queue->end = 1;
      queue->job = root.job;
   }
   lanes_sync_local(); /* the root is the first sub-group's alone */

   uint begin = 0, end = 1;
   do {
      write_level(call, job, queue, begin, end, tier);
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      begin = end;
      end = queue->end;
      barrier(CLK_LOCAL_MEM_FENCE);
   } while (begin < end);
}
