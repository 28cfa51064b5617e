/* SPDX-License-Identifier: MIT */

/* Pairs the triangles of a group, a thread each. In their order, each that is
 * still free takes the first free one of the next 31 with which it makes a quad.
 * Two that are consecutive and make a compact quad are left to each other.
 */

#pragma once

#include "grl_job.h"
#include "leaf.h"

#define PAIRING_WORDS (GRL_FLAT_GROUP / 32)

/* The areas of its triangles' boxes over that of a quad's: 2 at best. A lower
 * threshold makes cheaper trees, but leaves more triangles single.
 */
#define COMPACT_QUAD 1.75f

/* Each thread clears one row. */
#define USER_ROW_BITS GRL_BITS_BELOW(GRL_FLAT_GROUP)
_Static_assert(GRL_FLAT_GROUP == 1 << USER_ROW_BITS, "a group has a power of two of rows");
_Static_assert(GRL_FLAT_GROUP % 32 == 0, "a group has whole words of triangles");
_Static_assert(GRL_MAX_PAIR_DELTA == 31, "a word has a bit for a triangle and each candidate");

/* Set in a triangle's choice if an earlier one chose it. */
#define CHOSEN 1

/* The bit of the next triangle. */
#define NEXT 2

struct pairing {
   /* Each triangle's vertices, and their names. Equal vertices have equal names.
    * Without indices a name is a hash, so the positions must match too.
    */
   float4 positions[3][GRL_FLAT_GROUP];
   uint4 names[GRL_FLAT_GROUP];

   /* For each hash of a name, a bit for each triangle with such a vertex. */
   uint users[1 << USER_ROW_BITS][PAIRING_WORDS + 1];

   /* A bit for each triangle that is left to the one before or after it. */
   uint promised[PAIRING_WORDS + 1];

   /* Bit d stands for the triangle d places on. */
   uint4 choices[GRL_FLAT_GROUP / 4];
};

INLINE uint
user_row(uint name)
{
   return (ushort)name * 0x9e37 >> (16 - USER_ROW_BITS) & ((1 << USER_ROW_BITS) - 1);
}

INLINE uint
name_of_position(float3 position)
{
   const uint hash = fold_words(as_uint3(position));
   return hash ^ hash >> 16;
}

INLINE uint
corner_named(uint3 names, uint name)
{
   return name == names.x ? 0 : name == names.y ? 1 : name == names.z ? 2 : FOURTH_VERTEX;
}

/* Which vertex of a quad each corner of its second triangle is, two bits each. */
INLINE uint
match_corners(local struct pairing *pairing, uint3 names, uint second, bool by_position)
{
   const uint4 others = pairing->names[second];
   uint corners = corner_named(names, others.x) | corner_named(names, others.y) << 2 |
                  corner_named(names, others.z) << 4;
   for (uint i = 0; i < (by_position ? 3 : 0); i++) {
      const float4 own = pairing->positions[min(corners >> 2 * i & 3, 2u)][local_id()];
      if (any(as_uint4(own) != as_uint4(pairing->positions[i][second])))
         corners |= FOURTH_VERTEX << 2 * i;
   }
   return corners;
}

/* Of the three 2-bit corners of a second triangle, at most one is a vertex of its own. */
INLINE bool
corners_make_a_quad(uint corners)
{
   const uint fourths = corners & corners >> 1 & 0x15;
   return popcount(fourths) <= 1;
}

INLINE local uint *
users_of(local struct pairing *pairing, uint name)
{
   return &pairing->users[user_row(name)][local_id() / 32];
}

/* Of a bit for each triangle, from this thread's word on: its own and the next 31. */
INLINE uint
bits_from_here(local uint *words)
{
   const uint2 pair = vload2(0, words);
   return pair.x >> local_id() % 32 | pair.y << 1 << (31 - local_id() % 32);
}

INLINE uint
find_candidates(local struct pairing *pairing, uint3 names, uint reach, bool by_position)
{
   const uint a = bits_from_here(users_of(pairing, names.x)),
              b = bits_from_here(users_of(pairing, names.y));
   const uint c = bits_from_here(users_of(pairing, names.z));
   uint candidates = ((a & b) | (c & (a | b))) & ~1u & ~0u >> (32 - reach);
   for (uint unchecked = candidates; unchecked;) {
      const uint delta = 31 - clz(unchecked);
      unchecked ^= 1u << delta;
      if (!corners_make_a_quad(match_corners(pairing, names, local_id() + delta, by_position)))
         candidates ^= 1u << delta;
   }
   return candidates;
}

INLINE struct box
triangle_box(local struct pairing *pairing, uint triangle)
{
   const float3 a = pairing->positions[0][triangle].xyz;
   const float3 b = pairing->positions[1][triangle].xyz;
   const float3 c = pairing->positions[2][triangle].xyz;
   return box_of(fmin(fmin(a, b), c), fmax(fmax(a, b), c));
}

INLINE bool
makes_a_compact_quad(local struct pairing *pairing)
{
   const struct box own = triangle_box(pairing, local_id()),
                    next = triangle_box(pairing, local_id() + 1);
   return area_of(own) + area_of(next) > COMPACT_QUAD * area_of(box_union(own, next));
}

/* taken has a bit for this triangle and for each of the next 31. */
INLINE uint
choose(uint candidates, uint *taken)
{
   const uint free = candidates & ~*taken;
   const uint choice = *taken & CHOSEN ? CHOSEN : free & -free;
   *taken = (*taken | choice) >> 1;
   return choice;
}

/* Serial, but only a few instructions a triangle. */
INLINE void
choose_in_order(local struct pairing *pairing, uint triangles)
{
   uint taken = 0;
   for (uint i = 0; i < (triangles + 7) / 8 * 2; i += 2) {
      for (uint j = 0; j < 2; j++) {
         uint4 four = pairing->choices[i + j];
         four.x = choose(four.x, &taken);
         four.y = choose(four.y, &taken);
         four.z = choose(four.z, &taken);
         four.w = choose(four.w, &taken);
         pairing->choices[i + j] = four;
      }
   }
}

/* The whole group calls this, after storing the vertices and names of those that may pair.
 * Those have a reach: how many triangles from their own on are of their geometry, up to 32.
 * Returns CHOSEN, the bit of the partner, or 0.
 */
INLINE uint
pair_triangles(local struct pairing *pairing, uint triangles, uint reach, bool by_position)
{
   for (uint word = 0; word <= PAIRING_WORDS; word++)
      pairing->users[local_id()][word] = 0;
   if (local_id() <= PAIRING_WORDS)
      pairing->promised[local_id()] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint3 names = pairing->names[local_id()].xyz;
   if (reach > 0) {
      atomic_or(users_of(pairing, names.x), 1u << local_id() % 32);
      atomic_or(users_of(pairing, names.y), 1u << local_id() % 32);
      atomic_or(users_of(pairing, names.z), 1u << local_id() % 32);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint candidates = reach > 0 ? find_candidates(pairing, names, reach, by_position) : 0;
   if (candidates & NEXT && makes_a_compact_quad(pairing)) {
      for (uint i = 0; i < 2; i++)
         atomic_or(&pairing->promised[(local_id() + i) / 32], 1u << (local_id() + i) % 32);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   local uint *choice = (local uint *)pairing->choices + local_id();
   *choice = candidates & (NEXT | ~bits_from_here(&pairing->promised[local_id() / 32]));
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() == 0)
      choose_in_order(pairing, triangles);
   barrier(CLK_LOCAL_MEM_FENCE);
   return *choice;
}
