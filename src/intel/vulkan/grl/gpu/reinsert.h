/* SPDX-License-Identifier: MIT */

/* Improves a binary tree by moving subtrees to where they add least area (after
 * Meister and Bittner, 2018). A top-down builder leaves large triangles among small
 * ones, which shows in the largest nodes, so only the crown is searched.
 *
 * In a round each node seeks a better place for one of its children. If it finds
 * one, its other child takes its place, and it becomes the parent of the first child
 * and of the target.
 */

#pragma once

#include "crown.h"

#define ROUNDS 12

/* The search ends after so many ancestors that the move would not shrink. */
#define IDLE_ANCESTORS 4

/* Of the moving node's area. A lesser gain is not worth the conflicts. */
#define LEAST_GAIN 0x1p-10f

#define NO_TARGET 0xffff

/* Of moves that share a member, the one with the greatest claim wins. */
struct claims {
   uint on_links[MEMBERS];
   uint of_movers[MEMBERS];
   uint last_round_with_moves;
};
ASSERT_LOCAL(sizeof(struct crown) + sizeof(struct claims));

struct move {
   uint target;
   float gain;
};

INLINE void
consider(struct move *best, uint target, float gain)
{
   best->target = gain > best->gain ? target : best->target;
   best->gain = fmax(gain, best->gain);
}

/* Follows the children that grow least. What is saved above the subtree pays for that growth. */
INLINE void
search_subtree(local struct crown *crown, uint member, struct box moved, float saved,
               struct move *best)
{
   const struct box box = member_box(crown, member);
   const float joined = area_of(box_union(box, moved)), least = area_of(moved);
   consider(best, member, saved - joined);
   saved -= joined - area_of(box);

   for (ushort2 next = crown->children[member]; as_uint(next) != 0 && saved - least > best->gain;) {
      const struct box a = member_box(crown, next.x), b = member_box(crown, next.y);
      const float with_a = area_of(box_union(a, moved)), with_b = area_of(box_union(b, moved));
      consider(best, with_a <= with_b ? next.x : next.y, saved - fmin(with_a, with_b));

      const float growth_a = with_a - area_of(a), growth_b = with_b - area_of(b);
      saved -= fmin(growth_a, growth_b);
      next = crown->children[growth_a <= growth_b ? next.x : next.y];
   }
}

/* Climbs from the child with this link, past ever more of the tree without it. */
INLINE struct move
find_move(local struct crown *crown, uint link)
{
   const struct box moved = member_box(crown, *linked_child(crown, link));
   const uint node = link / 2;
   float saved = area_of(member_box(crown, node));

   struct move best;
   best.target = NO_TARGET;
   best.gain = LEAST_GAIN * saved;

   struct box rest = empty_box();
   for (uint idle = 0; link != NO_LINK && idle < IDLE_ANCESTORS; link = crown->links[link / 2]) {
      const uint sibling = *linked_child(crown, link ^ 1), ancestor = link / 2;
      search_subtree(crown, sibling, moved, saved, &best);
      rest = box_union(rest, member_box(crown, sibling));
      if (ancestor != node) {
         const float area = area_of(member_box(crown, ancestor)), shrinkage = area - area_of(rest);
         saved += shrinkage;
         idle += shrinkage <= 0.0f;
         consider(&best, ancestor, saved - area);
      }
   }
   return best;
}

/* No two threads have the same, and none has 0. */
INLINE uint
claim_of(struct move move)
{
   return as_uint(move.gain + FLT_MIN) / GROUP * GROUP + local_id();
}

/* Moves into each other's subtrees would make a cycle. The least claim among them gives way. */
INLINE bool
lies_in_a_greater_move(local struct crown *crown, local struct claims *claims, uint member,
                       uint claim)
{
   uint greatest = 0;
   for (uint link = crown->links[member]; link != NO_LINK; link = crown->links[link / 2])
      greatest = max(greatest, claims->of_movers[link / 2]);
   return greatest > claim;
}

INLINE void
relink(local struct crown *crown, uint link, uint member)
{
   crown->links[member] = link;
   if (link != NO_LINK)
      *linked_child(crown, link) = member;
}

/* Changes only the links of the node, of its two children and of the target. */
INLINE void
make_move(local struct crown *crown, uint link, uint target)
{
   const uint node = link / 2;
   relink(crown, crown->links[node], *linked_child(crown, link ^ 1));
   relink(crown, crown->links[target], node);
   relink(crown, link ^ 1, target);
}

/* Having no area, it would sink to where rays aimed at it find it last. */
INLINE bool
is_detail(local struct crown *crown, uint member, uint parent)
{
   return crown->is_large[member] &&
          width_of(member_box(crown, member)) < TINY * width_of(member_box(crown, parent));
}

/* For all the threads of a group. */
INLINE void
move_children(local struct crown *crown, local struct claims *claims, uint node, bool is_owner,
              uint round)
{
   const uint link = 2 * node + (round + local_id()) % 2;
   for (uint i = local_id(); i < MEMBERS; i += GROUP)
      claims->on_links[i] = claims->of_movers[i] = 0;

   struct move move;
   move.target = NO_TARGET;
   move.gain = 0.0f;
   if (is_owner && !is_detail(crown, *linked_child(crown, link), node))
      move = find_move(crown, link);
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint mover = *linked_child(crown, link), sibling = *linked_child(crown, link ^ 1);
   const uint claim = claim_of(move), members[4] = {node, mover, sibling, move.target};
   uint moves = move.target != NO_TARGET && move.target != sibling;
   if (moves) {
      for (uint i = 0; i < 4; i++)
         atomic_max(&claims->on_links[members[i]], claim);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (moves) {
      for (uint i = 0; i < 4; i++)
         moves &= claims->on_links[members[i]] == claim;
   }
   if (moves)
      claims->of_movers[mover] = claim;
   barrier(CLK_LOCAL_MEM_FENCE);

   moves = moves && !lies_in_a_greater_move(crown, claims, move.target, claim);
   barrier(CLK_LOCAL_MEM_FENCE);

   if (moves) {
      make_move(crown, link, move.target);
      claims->last_round_with_moves = round;
   }
   barrier(CLK_LOCAL_MEM_FENCE);
}

/* For all the threads of a group. Leaves the crown's nodes open. */
INLINE void
reinsert_crown(job_ref job, local struct crown *crown, local struct claims *claims)
{
   if (local_id() == 0)
      ready_nodes(job)->count = claims->last_round_with_moves = 0;
   if (job_leaf_count(job) <= GRL_NODE_WIDTH)
      return;

   const bool is_owner = local_id() < grow_crown(job, crown);
   const uint node = crown->owned[is_owner ? local_id() : 0];

   /* Two rounds try both children of every node. */
   for (uint round = 1, step = 0; round <= ROUNDS; round++) {
      move_children(crown, claims, node, is_owner, round);
      if (round == ROUNDS || claims->last_round_with_moves + 2 <= round)
         break;
      refit_crown(crown, node, is_owner, &step);
   }

   barrier(CLK_GLOBAL_MEM_FENCE);
   if (is_owner)
      open_crown_node(job, crown, node);
}
