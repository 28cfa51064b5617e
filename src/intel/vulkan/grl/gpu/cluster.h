/* SPDX-License-Identifier: MIT */

/* Builders make the binary tree from the bottom up by joining clusters. Each
 * join also plans the collapse, by dynamic programming (after Ylitie, Karras and
 * Laine, 2017): it finds the cheapest way to fill exactly 1 to 6 slots of a wide
 * node with the subtree. A leaf is fetched as often wherever it hangs, so only
 * nodes cost anything.
 *
 * Filling exactly, every node has six children or only leaves, which is what
 * bounds a structure's size.
 */

#pragma once

#include "job.h"

#define PLAN_BITS 3

/* The cost of filling more slots than there are leaves. */
#define IMPOSSIBLE 0x1p126f

struct cluster {
   struct box box;
   float costs[GRL_SLOT_COSTS];
   uint leaf_count;
   uint child; /* how a binary node refers to it */
};

/* Scaled lengths are cut to this power of two, so that no sum of areas overflows. */
#define LONGEST 44

/* Leaves ample range on both sides: for outliers, and for the least of leaves. */
INLINE float
length_scale(job_ref job)
{
   const float width = as_float(UNIFORM_WORD(job->gathered, detail_width));
   return power_of_two(min(LONGEST / 2 - exponent_of(width), 126));
}

INLINE float
scaled_area(struct box box, float scale)
{
   return half_area(fmin(box_extent(box) * scale, power_of_two(LONGEST)));
}

INLINE struct box
child_box(job_ref job, uint child)
{
   const ulong leaf = (ulong)&job->leaves[child & ~GRL_LEAF_BIT];
   const ulong node = (ulong)(job->node_boxes + child);
   return load_box((const global struct grl_box *)(child & GRL_LEAF_BIT ? leaf : node));
}

INLINE uint
child_leaf_count(job_ref job, uint child)
{
   return child & GRL_LEAF_BIT ? 1 : job->nodes[child].leaf_count;
}

INLINE struct cluster
load_cluster(job_ref job, uint child)
{
   struct cluster cluster;
   cluster.child = child;
   cluster.box = child_box(job, child);
   cluster.leaf_count = 1;
   for (uint i = 0; i < GRL_SLOT_COSTS; i++)
      cluster.costs[i] = i == 0 ? 0.0f : IMPOSSIBLE;
   if (!(child & GRL_LEAF_BIT)) {
      cluster.leaf_count = job->nodes[child].leaf_count;
      for (uint i = 0; i < GRL_SLOT_COSTS; i++)
         cluster.costs[i] = job->costs[child].slots[i];
   }
   return cluster;
}

/* How many of a node's slots its left child gets. */
INLINE uint
planned_left_slots(uint plan, uint slots)
{
   return plan >> PLAN_BITS * slots & ((1 << PLAN_BITS) - 1);
}

/* Writes the binary node at index. A wide node costs its area; its square root
 * gives fuller nodes, for about 1% more blocks fetched.
 */
INLINE struct cluster
join_clusters(job_ref job, uint index, struct cluster left, struct cluster right, float scale,
              bool prefer_full_nodes)
{
   struct cluster joined;
   joined.child = index;
   joined.box = box_union(left.box, right.box);
   joined.leaf_count = left.leaf_count + right.leaf_count;

   uint plan = 0;
   float children_cost = 0.0f;
#pragma unroll
   for (uint slots = 2; slots <= GRL_NODE_WIDTH; slots++) {
      float least = IMPOSSIBLE;
      uint best = 0;
#pragma unroll
      for (uint left_slots = 1; left_slots < GRL_NODE_WIDTH; left_slots++) {
         if (left_slots < slots) {
            const float cost = left.costs[left_slots - 1] + right.costs[slots - left_slots - 1];
            best = cost < least ? left_slots << PLAN_BITS * slots : best;
            least = fmin(cost, least);
         }
      }
      plan |= best;
      if (slots < GRL_NODE_WIDTH)
         joined.costs[slots - 1] = least;
      else if (joined.leaf_count > GRL_NODE_WIDTH)
         children_cost = least;
   }

   /* Nodes without area still count, so that the fewest are made. */
   const float area = scaled_area(joined.box, scale) + 0x1p-120f;
   joined.costs[0] = children_cost + (prefer_full_nodes ? native_sqrt(area) : area);

   *(global uint4 *)&job->nodes[index] = (uint4)(left.child, right.child, joined.leaf_count, plan);
   store_box(&job->node_boxes[index], joined.box);
   for (uint i = 0; i < GRL_SLOT_COSTS; i++)
      job->costs[index].slots[i] = joined.costs[i];
   return joined;
}

INLINE uint
tier_of(uint leaf_count)
{
   uint tier = 0;
   for (uint below = 0; below < GRL_TIERS - 1; below++)
      tier += leaf_count > GRL_TIER_0_LEAVES << below * GRL_TIER_SHIFT;
   return tier;
}

/* Leaves a node to the dispatch of the collapse for its tier. */
INLINE void
queue_collapse_root(call_ref call, uint job_index, uint block, uint leaf_count)
{
   const uint tier = tier_of(leaf_count);
   global struct grl_collapse_root *root = &call->roots[tier][atomic_inc(&call->root_counts[tier])];
   root->job = job_index;
   root->block = block;
}

/* A builder's last step. */
INLINE void
publish_tree(call_ref call, uint job_index, uint root)
{
   const struct grl_job loaded = load_job(call, job_index), *job = &loaded;
   const uint leaf_count = job_leaf_count(job);
   job->progress->tree.root = root;

   global struct grl_pending_node *node = block_at(job->structure, 0);
   store_box(&node->box, job_bounds(job));
   node->refit_entry = 0;
   node->parent_entry = 0;
   node->subtree = root;
   node->first = 0;
   node->count = leaf_count;
   node->depth = 1;
   queue_collapse_root(call, job_index, 0, leaf_count);
}
