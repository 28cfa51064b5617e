/* SPDX-License-Identifier: MIT */

/* Writes the hardware's leaves from the application's input, in a build or an
 * update.
 */

#pragma once

#include "instance.h"
#include "quad.h"

INLINE uint2
leaf_header(uint index_and_flags, bool active)
{
   const uint mask = active ? 0xff : 0;
   return (uint2)((index_and_flags & GRL_LEAF_INDEX_BITS) | mask << GRL_LEAF_MASK_SHIFT,
                  index_and_flags);
}

/* Every kind of leaf has it in the same place. */
INLINE uint
leaf_mask(const global struct grl_leaf_header *leaf)
{
   return leaf->shader_index_and_mask >> GRL_LEAF_MASK_SHIFT;
}

INLINE struct box
quad_box(struct quad quad)
{
   const float3 a = quad.vertices[0], b = quad.vertices[1];
   const float3 c = quad.vertices[2], d = quad.vertices[3];
   return clamped_box(fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d)));
}

INLINE struct quad
load_quad(const global struct grl_quad *leaf)
{
   const global float4 *words = (const global float4 *)leaf->vertices;
   const float4 a = words[0], b = words[1], c = words[2];
   struct quad quad;
   quad.vertices[0] = a.xyz;
   quad.vertices[1] = (float3)(a.w, b.xy);
   quad.vertices[2] = (float3)(b.zw, c.x);
   quad.vertices[3] = c.yzw;
   return quad;
}

INLINE struct box
stored_quad_box(const global struct grl_quad *leaf)
{
   const bool active = leaf_mask(&leaf->header);
   const struct box box = quad_box(load_quad(leaf));
   return active ? box : empty_box();
}

/* Moves each vertex that is not finite onto one that both triangles have, which
 * leaves its triangle without area. Returns whether either triangle is left.
 */
INLINE bool
repair_quad(struct quad *quad, uint delta_and_corners)
{
   const uint corners = delta_and_corners >> GRL_QUAD_CORNERS_SHIFT;
   const bool paired = delta_and_corners & GRL_QUAD_DELTA_BITS;
   uint bad = 0;
   for (uint i = 0; i < 4; i++)
      bad |= is_finite(quad->vertices[i]) ? 0 : 1u << i;

   const uint second = 1u << (corners & 3) | 1u << (corners >> 2 & 3) | 1u << (corners >> 4 & 3);
   const bool active = !(bad & 7) || (paired && !(bad & second));
   const float3 shared = active ? quad_vertex(*quad, lowest_bit_index(second)) : 0.0f;
   for (uint i = 0; i < 4; i++)
      quad->vertices[i] = !active || bad >> i & 1 ? shared : quad->vertices[i];
   return active;
}

/* This and the next return the leaf's box. */
INLINE struct box
write_quad(global struct grl_quad *leaf, struct input input, uint primitive, uint delta_and_corners)
{
   uint4 indices = quad_indices(input, primitive, delta_and_corners);
   *(global uint4 *)leaf =
      (uint4)(leaf_header(input.index_and_flags, true), primitive, delta_and_corners);

   struct quad quad;
   if (!has_plain_vertices(input)) {
      /* By way of the leaf, so that one decoder serves all four. */
#pragma nounroll
      for (uint i = 0; i < 4; i++, indices = indices.yzwx)
         vstore3(decode_vertex(input, indices.x), 0, leaf->vertices[i]);
      quad = load_quad(leaf);
   } else {
      quad = plain_quad(input, indices);
   }

   /* The sum is finite for all but the rarest quads. */
   uint active = true;
   if (!is_finite(quad.vertices[0] + quad.vertices[1] + quad.vertices[2] + quad.vertices[3]))
      active = repair_quad(&quad, leaf->delta_and_corners);
   if (!active)
      leaf->header.shader_index_and_mask &= GRL_LEAF_INDEX_BITS;

   store_four_vectors(leaf->vertices, quad.vertices[0], quad.vertices[1], quad.vertices[2],
                      quad.vertices[3]);
   return active ? quad_box(quad) : empty_box();
}

INLINE struct box
write_procedural(global struct grl_procedural *leaf, struct input input, uint primitive)
{
   const struct box box = load_aabb(input, primitive);
   global uint4 *words = (global uint4 *)leaf;
   words[0] = (uint4)(leaf_header(input.index_and_flags, !box_is_empty(box)),
                      GRL_PROCEDURAL_ONE_SLOT, primitive);
   words[1] = words[2] = words[3] = 0;
   return box;
}
