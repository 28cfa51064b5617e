/* SPDX-License-Identifier: MIT */

/* Finds the children of a wide node in the binary tree, with a lane for each slot. */

#pragma once

#include "plan.h"

#define NODE_LANES 8
ASSERT_RANGE(NODE_LANES, GRL_NODE_WIDTH, 31,
             "a node has a lane for each child, and part of a word");
_Static_assert(LANES % NODE_LANES == 0, "a sub-group has whole nodes");

/* Some consecutive leaves of a subtree: all of them, but for the depth limit. */
struct part {
   uint subtree;
   uint first;
   uint count;
};

/* A subtree and a share of its node's slots. */
struct seat {
   uint subtree;
   uint slots;
   uint slot; /* among those */
};

INLINE struct seat
seat_below(struct seat seat, struct grl_binary_node node, uint left_slots)
{
   const bool is_left = seat.slot < left_slots;
   seat.subtree = is_left ? node.left : node.right;
   seat.slots = is_left ? left_slots : seat.slots - left_slots;
   seat.slot -= is_left ? 0 : left_slots;
   return seat;
}

INLINE struct seat
whole_node(uint subtree, uint leaf_count, uint slot)
{
   struct seat seat;
   seat.subtree = subtree;
   seat.slots = min(leaf_count, (uint)GRL_NODE_WIDTH);
   seat.slot = slot;
   return seat;
}

INLINE struct part
planned_child(job_ref job, struct part part, uint slot)
{
   struct seat seat = whole_node(part.subtree, part.count, slot);
   while (seat.slots > 1) {
      const struct grl_binary_node node = load_node(job, seat.subtree);
      seat = seat_below(seat, node, planned_left_slots(node.plan, seat.slots));
   }
   part.subtree = seat.subtree;
   part.count = child_leaf_count(job, part.subtree);
   return part;
}

/* A bit for each lane of this one's node. */
INLINE uint
node_lanes(uint lanes)
{
   return lanes >> lane_id() / NODE_LANES * NODE_LANES & ((1 << NODE_LANES) - 1);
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

INLINE bool
follows_plan(job_ref job, struct part node, uint depth_and_allowance)
{
   const uint depth = depth_and_allowance % (1 << GRL_ALLOWANCE_SHIFT);
   return has_depth_to_spare(depth, node.count) &&
          node.count == child_leaf_count(job, node.subtree);
}

/* A count of 0 means that the slot has no child. */
INLINE struct part
find_child(job_ref job, struct part part, bool is_planned, uint slot)
{
   if (slot >= min(part.count, (uint)GRL_NODE_WIDTH))
      part.count = 0;
   else if (is_planned)
      part = planned_child(job, part, slot);
   else
      part = balanced_child(job, part, slot);
   return part;
}
