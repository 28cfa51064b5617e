/* SPDX-License-Identifier: MIT */

/* Finds the collapse of a binary tree to eight-wide nodes that has the least
 * SAH cost, by dynamic programming from the leaves up.
 */

#include "cwbvh_plan.h"

#define NO_PARENT 0xffffffffu

KERNEL(CWBVH_ENCODE_GROUP)
cwbvh_begin(global const struct cwbvh_encoder *encoder)
{
   if (thread_id() != 0)
      return;

   const struct grl_tree_summary tree = *encoder->tree.summary;
   const bool has_node = tree.leaf_count > 1;
   *encoder->counts = (struct cwbvh_counts){.binary_nodes = has_node, .nodes = 1};
   encoder->queue[0] = tree.root;
   if (has_node)
      encoder->links[tree.root] = (struct cwbvh_link){NO_PARENT, 0};
}

INLINE void
link_child(global const struct cwbvh_encoder *encoder, uint parent, uint child)
{
   const uint place = lanes_append(&encoder->counts->binary_nodes, !is_leaf(child));
   if (!is_leaf(child)) {
      encoder->queue[place] = child;
      encoder->links[child] = (struct cwbvh_link){parent, 0};
   }
}

/* Queues the children of one level, and tells them their parents. */
KERNEL(CWBVH_ENCODE_GROUP)
cwbvh_link_level(global const struct cwbvh_encoder *encoder, uint begin, uint end)
{
   uint parent = NO_PARENT, left = GRL_LEAF_BIT, right = GRL_LEAF_BIT;
   if (begin + thread_id() < end) {
      parent = encoder->queue[begin + thread_id()];
      left = encoder->tree.nodes[parent].left;
      right = encoder->tree.nodes[parent].right;
   }
   link_child(encoder, parent, left);
   link_child(encoder, parent, right);
}

/* In units that keep the root's from overflowing. */
INLINE float
area(struct box box, float scale)
{
   const float3 size = (box.upper - box.lower) * scale;
   return dot(size, size.yzx);
}

struct costs {
   float in_slots[CWBVH_WIDTH]; /* from 1 */
};

INLINE struct costs
child_costs(global const struct cwbvh_encoder *encoder, uint child, float scale)
{
   struct costs costs;
   if (is_leaf(child)) {
      const float cost = area(child_box(encoder, child), scale) * CWBVH_TRIANGLE_COST;
#pragma unroll
      for (uint slots = 1; slots < CWBVH_WIDTH; slots++)
         costs.in_slots[slots] = cost;
   } else {
#pragma unroll
      for (uint slots = 1; slots < CWBVH_WIDTH; slots++)
         costs.in_slots[slots] = encoder->plans[child].cost[slots - 1];
   }
   return costs;
}

struct division {
   float cost;
   uint left_slots;
};

INLINE struct division
best_division(const struct costs *left, const struct costs *right, uint slots)
{
   /* Where areas are zero or vanish, an even split keeps the tree shallow. */
   struct division best = {left->in_slots[slots / 2] + right->in_slots[slots - slots / 2],
                           slots / 2};
#pragma unroll
   for (uint share = 1; share < slots; share++) {
      const float cost = left->in_slots[share] + right->in_slots[slots - share];
      if (cost < best.cost)
         best = (struct division){cost, share};
   }
   return best;
}

INLINE void
plan_node(global const struct cwbvh_encoder *encoder, uint index, float scale)
{
   const struct grl_binary_node node = encoder->tree.nodes[index];
   const struct costs left = child_costs(encoder, node.left, scale);
   const struct costs right = child_costs(encoder, node.right, scale);
   const float own_area = area(child_box(encoder, index), scale);

   const struct division full = best_division(&left, &right, CWBVH_WIDTH);
   const float as_node = own_area + full.cost;
   const float as_leaf = own_area * CWBVH_TRIANGLE_COST * node.leaf_count;
   const bool leaf = node.leaf_count <= CWBVH_MAX_LEAF_TRIANGLES && as_leaf <= as_node;
   const float whole = leaf ? as_leaf : as_node;

   global struct cwbvh_plan *plan = &encoder->plans[index];
   uint choices = (leaf ? PLAN_LEAF : 0) | full.left_slots << choice_shift(CWBVH_WIDTH);
   plan->cost[0] = whole;
#pragma unroll
   for (uint slots = 2; slots < CWBVH_WIDTH; slots++) {
      const struct division division = best_division(&left, &right, slots);
      plan->cost[slots - 1] = fmin(whole, division.cost);
      choices |= division.cost <= whole ? division.left_slots << choice_shift(slots) : 0;
   }
   plan->choices = choices;
}

INLINE uint
inner_children(global const struct cwbvh_encoder *encoder, uint index)
{
   return !is_leaf(encoder->tree.nodes[index].left) + !is_leaf(encoder->tree.nodes[index].right);
}

/* Threads climb from the lowest nodes. The last to arrive at a node plans it. */
KERNEL(CWBVH_ENCODE_GROUP)
cwbvh_plan_tree(global const struct cwbvh_encoder *encoder, uint binary_nodes)
{
   if (thread_id() >= binary_nodes)
      return;

   const struct box root = child_box(encoder, encoder->tree.summary->root);
   const float scale = 1.0f / clamp(max3(root.upper - root.lower), 0x1p-120f, 0x1p120f);

   uint index = encoder->queue[thread_id()];
   if (inner_children(encoder, index))
      return;

   for (;;) {
      plan_node(encoder, index, scale);
      index = encoder->links[index].parent;
      if (index == NO_PARENT)
         return;

      device_release();
      if (atomic_inc(&encoder->links[index].arrivals) + 1 < inner_children(encoder, index))
         return;
      device_acquire();
   }
}
