/* SPDX-License-Identifier: MIT */

/* Pairs the triangles of a group, a thread each. In their order, each that is
 * still free takes the first free one of the next 31 with which it makes a quad.
 */

#pragma once

#include "leaf_block.h"

#define PAIRING_WORDS (GRL_FLAT_GROUP / 32)
#define USER_ROW_BITS 8

/* Set in a triangle's choice if an earlier one chose it. */
#define CHOSEN 1

struct pairing {
   /* Each triangle's vertices, with a name in w: equal names, equal vertices. */
   uint4 corners[3][GRL_FLAT_GROUP];

   /* For each hash of a name, a bit for each triangle with such a vertex. */
   uint users[PAIRING_WORDS + 1][1 << USER_ROW_BITS];

   /* Bit d stands for the triangle d places on. */
   uint4 choices[GRL_FLAT_GROUP / 4];
};

INLINE uint
user_row(uint name)
{
   return name * 0x9e3779b1u >> (32 - USER_ROW_BITS);
}

/* Without indices a vertex is named by a hash, so its position must match too. */
INLINE uint4
named_vertex(float3 position, uint index, bool by_position)
{
   const uint3 bits = (uint3)(as_uint(position.x), as_uint(position.y), as_uint(position.z));
   return (uint4)(bits, by_position ? bits.x + rotate(bits.y, 11u) + rotate(bits.z, 22u) : index);
}

/* Which vertex of a quad each corner of its second triangle is, two bits each. */
INLINE uint
match_corners(local struct pairing *pairing, uint first, uint second, bool by_position)
{
   const uint name_0 = pairing->corners[0][first].w, name_1 = pairing->corners[1][first].w;
   const uint name_2 = pairing->corners[2][first].w;
   uint corners = 0;
   for (uint i = 0; i < 3; i++) {
      const uint name = pairing->corners[i][second].w;
      uint corner = name == name_0 ? 0 : name == name_1 ? 1 : name == name_2 ? 2 : FOURTH_VERTEX;
      if (by_position && corner != FOURTH_VERTEX &&
          any(pairing->corners[i][second] != pairing->corners[corner][first]))
         corner = FOURTH_VERTEX;
      corners |= corner << 2 * i;
   }
   return corners;
}

INLINE bool
corners_make_a_quad(uint corners)
{
   const uint fourths = corners & corners >> 1 & 0x15;
   return popcount(fourths) <= 1;
}

INLINE uint
later_users(local struct pairing *pairing, uint corner)
{
   const uint row = user_row(pairing->corners[corner][local_id()].w);
   const uint word = local_id() / 32, shift = local_id() % 32;
   return pairing->users[word][row] >> shift | pairing->users[word + 1][row] << 1 << (31 - shift);
}

INLINE uint
find_candidates(local struct pairing *pairing, bool by_position)
{
   const uint a = later_users(pairing, 0), b = later_users(pairing, 1), c = later_users(pairing, 2);
   uint candidates = ((a & b) | (c & (a | b))) & ~1u;
   for (uint unchecked = candidates; unchecked; unchecked &= unchecked - 1) {
      const uint delta = lowest_bit_index(unchecked);
      if (!corners_make_a_quad(match_corners(pairing, local_id(), local_id() + delta, by_position)))
         candidates &= ~(1u << delta);
   }
   return candidates;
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

/* The whole group calls this, after storing the corners of those that may pair.
 * Returns CHOSEN, the bit of the partner, or 0.
 */
INLINE uint
pair_triangles(local struct pairing *pairing, uint triangles, bool may_pair, bool by_position)
{
   for (uint word = 0; word <= PAIRING_WORDS; word++)
      pairing->users[word][local_id()] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   if (may_pair) {
      for (uint i = 0; i < 3; i++) {
         const uint row = user_row(pairing->corners[i][local_id()].w);
         atomic_or(&pairing->users[local_id() / 32][row], 1u << local_id() % 32);
      }
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   local uint *choice = (local uint *)pairing->choices + local_id();
   *choice = may_pair ? find_candidates(pairing, by_position) : 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() == 0)
      choose_in_order(pairing, triangles);
   barrier(CLK_LOCAL_MEM_FENCE);
   return *choice;
}

INLINE struct box
triangle_box(local struct pairing *pairing, uint triangle)
{
   const float3 a = as_float4(pairing->corners[0][triangle]).xyz;
   const float3 b = as_float4(pairing->corners[1][triangle]).xyz;
   const float3 c = as_float4(pairing->corners[2][triangle]).xyz;
   return clamped_box(fmin(fmin(a, b), c), fmax(fmax(a, b), c));
}
