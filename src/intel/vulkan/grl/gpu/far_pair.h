/* SPDX-License-Identifier: MIT */

/* Pairs single triangles that have the same longest edge, however far apart they
 * are in their geometry. The first to reach a hash table waits there, and the
 * second makes a pair of both in its own draft.
 */

#pragma once

#include "draft.h"

#define TAKEN_SLOT (EMPTY_SLOT - 1)

/* Many triangles may share one edge. Those that find no slot stay single. */
#define PROBES 8

/* The two halves of a struct draft_shape. */
struct edge {
   uint4 from;
   uint4 to;
};

INLINE struct edge
edge_of(job_ref job, uint draft)
{
   struct edge edge;
   edge.from = ((global uint4 *)&draft_shapes(job)[draft])[0];
   edge.to = ((global uint4 *)&draft_shapes(job)[draft])[1];
   return edge;
}

INLINE uint
hash_of_end(uint3 end)
{
   const uint hash = fold_words(end) * 0x9e3779b1u;
   return hash ^ hash >> 15;
}

INLINE global uint *
slot_at(job_ref job, uint place)
{
   return &draft_notes(job)[place / 2].slots[place % 2];
}

/* Which vertex of the quad each corner of its second triangle is. */
INLINE uint
corners_on_edge(uint first_from, uint second_from, bool same_way)
{
   const uint second_to = next_corner(second_from);
   return first_from << 2 * (same_way ? second_from : second_to) |
          next_corner(first_from) << 2 * (same_way ? second_to : second_from) |
          FOURTH_VERTEX << 2 * next_corner(second_to);
}

/* Of the pair that two single drafts would make, or 0 if they make none. */
INLINE uint
far_corners(job_ref job, uint2 names, struct edge edge, uint other)
{
   const uint2 other_names = *(global uint2 *)&drafts(job)[other].primitive;
   const struct edge others = edge_of(job, other);
   const bool same_way = all(edge.from.xyz == others.from.xyz & edge.to.xyz == others.to.xyz);
   const bool opposite = all(edge.from.xyz == others.to.xyz & edge.to.xyz == others.from.xyz);

   const uint farthest = job->layout == GRL_LAYOUT_XE ? GRL_QUAD_DELTA_BITS : GRL_MAX_PAIR_DELTA;
   const bool fits = names.y == other_names.y && abs_diff(names.x, other_names.x) <= farthest;
   const uint2 from = names.x < other_names.x ? (uint2)(edge.from.w, others.from.w)
                                              : (uint2)(others.from.w, edge.from.w);
   return fits && (same_way || opposite) ? corners_on_edge(from.x, from.y, same_way) : 0;
}

INLINE void
absorb(job_ref job, uint draft, uint other, uint corners)
{
   const struct leaf a = load_leaf(&drafts(job)[draft]), b = load_leaf(&drafts(job)[other]);
   const struct leaf pair = make_leaf(box_union(leaf_box(a), leaf_box(b)), a.tail.w,
                                      min(a.tail.z, b.tail.z), corners << PAIR_CORNERS_SHIFT);
   store_leaf(&drafts(job)[draft], pair);
   *far_delta(job, pair.tail.zw) = abs_diff(a.tail.z, b.tail.z);
   draft_shapes(job)[draft].least_area += draft_shapes(job)[other].least_area;
   draft_notes(job)[other].is_absorbed = true;
}

/* A draft that has been in the table never changes, so it can be read without a fence. */
INLINE void
seek_partner(job_ref job, uint draft, uint draft_count)
{
   const struct edge edge = edge_of(job, draft);
   const uint2 names = *(global uint2 *)&drafts(job)[draft].primitive;
   const uint hash = hash_of_end(edge.from.xyz) + hash_of_end(edge.to.xyz) + names.y;

   uint place = mul_hi(hash * 0x85ebca6bu, 2 * draft_count);
   uint other = edge.from.w == NO_EDGE ? EMPTY_SLOT : TAKEN_SLOT, corners = 0;
   for (uint probe = 0; probe < PROBES && other != EMPTY_SLOT && corners == 0; probe++) {
      other = atomic_cmpxchg(slot_at(job, place), EMPTY_SLOT, draft);
      if (other < TAKEN_SLOT)
         corners = far_corners(job, names, edge, other);
      if (corners != 0 && atomic_cmpxchg(slot_at(job, place), other, TAKEN_SLOT) != other)
         corners = 0;
      place = place + 1 < 2 * draft_count ? place + 1 : 0;
   }
   if (corners != 0)
      absorb(job, draft, other, corners);
}
