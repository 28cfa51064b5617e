/* SPDX-License-Identifier: MIT */

/* Plans the collapse of a binary node, by dynamic programming (after Ylitie,
 * Karras and Laine, 2017): finds the cheapest way to fill exactly 1 to 6 slots
 * of a wide node with its subtree. A leaf is fetched as often wherever it hangs,
 * so only nodes cost anything.
 *
 * Filling exactly, every node has six children or only leaves, which is what
 * bounds a structure's size.
 */

#pragma once

#include "cluster.h"

#define PLAN_BITS GRL_BITS_BELOW(GRL_NODE_WIDTH)
_Static_assert(PLAN_BITS *(GRL_NODE_WIDTH + 1) <= 32, "a plan is one word");

/* How many of a node's slots its left child gets. */
INLINE uint
planned_left_slots(uint plan, uint slots)
{
   return plan >> PLAN_BITS * slots & ((1 << PLAN_BITS) - 1);
}

/* Gives the joined cluster its costs, and returns its plan. A wide node costs its
 * area; its square root gives fuller nodes, for about 1% more blocks fetched.
 */
INLINE uint
plan_slots(struct cluster *joined, struct cluster left, struct cluster right, float scale,
           bool prefer_full_nodes)
{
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
         joined->costs[slots - 1] = least;
      else if (joined->leaf_count > GRL_NODE_WIDTH)
         children_cost = least;
   }

   /* Nodes without area still count, so that the fewest are made. */
   const float area = scaled_area(joined->box, scale) + 0x1p-120f;
   joined->costs[0] = children_cost + (prefer_full_nodes ? native_sqrt(area) : area);
   return plan;
}
