/* SPDX-License-Identifier: MIT */

/* Departs from the plan around a detail: a large subtree that is tiny beside its node.
 * Plans go by area, and so ignore it, but rays aimed at it would pay twice.
 *
 * On that node's coarse grid its children would all get the same box. So it is
 * sealed: it takes one slot, and leaves the rest of its share empty.
 *
 * It may lie deep among far larger things. If it has much of a node's leaves, the
 * node spends all its slots on the way there. That raises the cost of an ordinary
 * room with fine things in it, so only scenes of extreme scales get it.
 */

#pragma once

#include "children.h"
#include "grid.h"

/* Much of a node's leaves is one in so many. */
#define MUCH 3

INLINE bool
is_tiny(job_ref job, uint node, float tiny)
{
   return width_of(load_box(&job->node_boxes[node])) < tiny;
}

INLINE bool
left_is_fuller(job_ref job, struct grl_binary_node node)
{
   return 2 * child_leaf_count(job, node.left) >= node.leaf_count;
}

INLINE bool
has_fine_detail(job_ref job)
{
   return GATHERED_WORD(job, has_fine_detail);
}

/* Whether the fuller children lead to a detail with much of the leaves. */
INLINE bool
holds_detail(job_ref job, uint subtree, uint leaf_count, float tiny)
{
   const uint least = max(leaf_count / MUCH, (uint)GRL_LEAST_SEALED);
   struct grl_binary_node node = load_node(job, subtree);
   while (node.leaf_count >= least && !is_tiny(job, subtree, tiny)) {
      subtree = left_is_fuller(job, node) ? node.left : node.right;
      node = load_node(job, subtree);
   }
   return node.leaf_count >= least;
}

/* Has more than one slot if it ends at a seal. */
INLINE struct seat
seat_around_details(job_ref job, struct part whole, uint slot, bool may_seal)
{
   /* Not by the grid, whose margin may be far wider than the node. */
   const float tiny = TINY * width_of(load_box(&job->node_boxes[whole.subtree]));
   const bool heads_for_detail =
      has_fine_detail(job) && holds_detail(job, whole.subtree, whole.count, tiny);
   struct seat seat = whole_node(whole.subtree, GRL_NODE_WIDTH, slot);
   while (seat.slots > 1) {
      const struct grl_binary_node node = load_node(job, seat.subtree);
      if (may_seal && node.leaf_count >= GRL_LEAST_SEALED && is_tiny(job, seat.subtree, tiny))
         break;

      uint left_slots = planned_left_slots(node.plan, seat.slots);
      if (heads_for_detail)
         left_slots = left_is_fuller(job, node) ? seat.slots - 1 : 1;
      seat = seat_below(seat, node, left_slots);
   }
   return seat;
}

/* Cheaply: a bit for each lane whose planned child suggests a detail. One that takes
 * several slots leaves tiny neighbours, of which one has a fair part of its leaves.
 */
INLINE uint
suspect_lanes(job_ref job, struct part child, uint leaf_count, float tiny)
{
   const uint tinies =
      lanes_ballot((child.count > 0) & (width_of(child_box(job, child.subtree)) < tiny));
   const uint fair = lanes_ballot(child.count * GRL_NODE_WIDTH >= GRL_LEAST_SEALED);
   const uint much = lanes_ballot(has_fine_detail(job) && child.count * MUCH >= leaf_count);
   return (tinies & (tinies << 1 | tinies >> 1) & fair) | much;
}

/* For a whole sub-group. Changes a planned child, and the allowance of its leaves: a node
 * with seals may add one node to the structure, which they pay for.
 */
INLINE void
allow_for_details(job_ref job, const global struct grl_node *node, struct part whole, uint slot,
                  struct part *child, uint *depth_and_allowance)
{
   const uint large = lanes_ballot(whole.count > GRL_LEAST_SEALED);
   if (!large)
      return;

   const int3 exponent = load_grid(node).exponent;
   const float tiny = TINY * power_of_two(max(max(exponent.x, exponent.y), exponent.z) - 1);
   const uint suspects = suspect_lanes(job, *child, whole.count, tiny) & large;
   if (!suspects)
      return;

   const uint price = (uint)(GRL_WHOLE_SEAL * native_recip((float)whole.count)) + 1;
   uint is_sealed = false;
   if (node_lanes(suspects) && child->count > 0 && follows_plan(job, whole, *depth_and_allowance)) {
      const struct seat seat = seat_around_details(
         job, whole, slot, price <= *depth_and_allowance >> GRL_ALLOWANCE_SHIFT);
      is_sealed = seat.slots > 1;
      child->subtree = seat.subtree;
      child->count = seat.slot == 0 ? child_leaf_count(job, seat.subtree) : 0;
   }
   if (node_lanes(lanes_ballot(is_sealed)))
      *depth_and_allowance -= price << GRL_ALLOWANCE_SHIFT;
}
