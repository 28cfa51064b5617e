/* SPDX-License-Identifier: MIT */

/* A tree's crown is its largest binary nodes, with their children. One group holds
 * it in local memory, where each thread owns one of those nodes.
 */

#pragma once

#include "join.h"

/* Members are the root, and then the two children of each thread's node, as it was found. */
#define MEMBERS (2 * GROUP + 1)

/* A link is a member's parent, and below that which of its two children the member is. */
#define NO_LINK 0xffff

_Static_assert(2 * MEMBERS <= NO_LINK, "a link has 16 bits");

/* Each step of the crown's growth takes nodes down to this share of the last step's area. */
#define GROWTH 0.7f

struct crown {
   /* Scaled, as for planning. */
   float4 box_heads[MEMBERS];
   float2 box_tails[MEMBERS];

   uint names[MEMBERS]; /* as children of the binary tree */
   ushort links[MEMBERS];
   ushort2 children[MEMBERS]; /* both 0 at the crown's edge */
   uchar is_large[MEMBERS];   /* whether it has leaves enough to be a detail */
   ushort owned[GROUP];
   uint node_count; /* may overshoot */
   uint largest_left[2];
   uint last_change;
};

INLINE struct box
member_box(local struct crown *crown, uint member)
{
   const float4 head = crown->box_heads[member];
   return box_of(head.xyz, (float3)(head.w, crown->box_tails[member]));
}

INLINE void
set_member_box(local struct crown *crown, uint member, struct box box)
{
   crown->box_heads[member] = (float4)(box.lower, box.upper.x);
   crown->box_tails[member] = box.upper.yz;
}

INLINE bool
has_children(local struct crown *crown, uint member)
{
   return as_uint(crown->children[member]) != 0;
}

INLINE local ushort *
linked_child(local struct crown *crown, uint link)
{
   return (local ushort *)crown->children + link;
}

/* A member at the edge, as the thread that loaded it knows it. */
struct bud {
   uint2 children;
   uint size; /* grows with its area; 0 if it cannot be opened */
};

INLINE struct bud
load_bud(job_ref job, local struct crown *crown, uint member)
{
   const uint name = crown->names[member];
   const struct box box = child_box(job, name);
   const float scale = length_scale(job), limit = power_of_two(LONGEST);
   const struct box scaled =
      box_of(clamp(box.lower * scale, -limit, limit), clamp(box.upper * scale, -limit, limit));
   set_member_box(crown, member, scaled);
   crown->children[member] = 0;

   const struct grl_binary_node node = load_node(job, name & GRL_LEAF_BIT ? 0 : name);
   crown->is_large[member] = !(name & GRL_LEAF_BIT) && node.leaf_count >= GRL_LEAST_SEALED;

   struct bud bud;
   bud.children = (uint2)(node.left, node.right);
   bud.size = name & GRL_LEAF_BIT ? 0 : as_uint(area_of(scaled) + FLT_MIN);
   return bud;
}

INLINE void
open_bud(local struct crown *crown, uint member, struct bud *bud, float least_area)
{
   if (bud->size == 0 || as_float(bud->size) < least_area)
      return;

   const uint owner = atomic_inc(&crown->node_count), first = 2 * owner + 1;
   bud->size = 0;
   if (owner < GROUP) {
      crown->owned[owner] = member;
      crown->children[member] = (ushort2)((ushort)first, (ushort)(first + 1));
      crown->names[first] = bud->children.x;
      crown->names[first + 1] = bud->children.y;
      crown->links[first] = 2 * member;
      crown->links[first + 1] = 2 * member + 1;
   }
}

/* For all the threads of a group. Returns how many of them own a node. */
INLINE uint
grow_crown(job_ref job, local struct crown *crown)
{
   if (local_id() == 0) {
      crown->names[0] = job->progress->tree.root;
      crown->links[0] = NO_LINK;
      crown->node_count = crown->largest_left[0] = crown->last_change = 0;
      struct bud root = load_bud(job, crown, 0);
      open_bud(crown, 0, &root, 0.0f);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   struct bud left, right;
   left.size = right.size = 0;
   left.children = right.children = 0;
   float least_area = FLT_MAX;
   uint count = 0;
   for (uint step = 0;; step++) {
      const uint loaded = count;
      count = min(crown->node_count, (uint)GROUP);
      if (local_id() >= loaded && local_id() < count) {
         left = load_bud(job, crown, 2 * local_id() + 1);
         right = load_bud(job, crown, 2 * local_id() + 2);
      }
      if (left.size | right.size)
         atomic_max(&crown->largest_left[step % 2], max(left.size, right.size));
      barrier(CLK_LOCAL_MEM_FENCE);

      const uint largest_left = crown->largest_left[step % 2];
      if (largest_left == 0 || count == GROUP)
         return count;

      least_area = GROWTH * fmin(least_area, as_float(largest_left));
      open_bud(crown, 2 * local_id() + 1, &left, least_area);
      open_bud(crown, 2 * local_id() + 2, &right, least_area);
      if (local_id() == 0)
         crown->largest_left[1 - step % 2] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
   }
}

/* For all the threads of a group, which count their steps alike. A change climbs a level a step. */
INLINE void
refit_crown(local struct crown *crown, uint node, bool is_owner, uint *step)
{
   const ushort2 children = crown->children[node];
   do {
      const struct box old = member_box(crown, node);
      const struct box box =
         box_union(member_box(crown, children.x), member_box(crown, children.y));
      barrier(CLK_LOCAL_MEM_FENCE);

      ++*step;
      if (is_owner && (any(box.lower != old.lower) || any(box.upper != old.upper))) {
         set_member_box(crown, node, box);
         crown->last_change = *step;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
   } while (crown->last_change == *step);
}

/* Leaves a node of the crown to be planned again. */
INLINE void
open_crown_node(job_ref job, local struct crown *crown, uint node)
{
   const ushort2 children = crown->children[node];
   const uint link = crown->links[node];
   const uint open_children = has_children(crown, children.x) + has_children(crown, children.y);
   open_node(job, crown->names[node], crown->names[children.x], crown->names[children.y],
             open_children, link == NO_LINK ? GRL_NO_PARENT : crown->names[link / 2]);
   if (open_children == 0)
      ready_nodes(job)->nodes[atomic_inc(&ready_nodes(job)->count)] = crown->names[node];
}
