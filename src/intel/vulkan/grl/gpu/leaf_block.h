/* SPDX-License-Identifier: MIT */

/* Writes the hardware's leaves from the application's input, in a build or an
 * update. Each function returns the leaf's box.
 */

#pragma once

#include "instance.h"

#define FOURTH_VERTEX 3

/* A pair is the five bits of a quad's delta, then the six of its corners. */
#define PAIR_CORNERS_SHIFT 5

/* A struct grl_leaf keeps a pair's low three bits above its primitive index,
 * and the other eight above its geometry index.
 */
INLINE struct leaf
make_leaf(struct box box, uint geometry, uint primitive, uint pair)
{
   struct leaf leaf;
   leaf.lower_and_primitive = (uint4)(as_uint(box.lower.x), as_uint(box.lower.y),
                                      as_uint(box.lower.z), primitive | pair << 29);
   leaf.upper_and_geometry = (uint4)(as_uint(box.upper.x), as_uint(box.upper.y),
                                     as_uint(box.upper.z), geometry | pair >> 3 << 24);
   return leaf;
}

INLINE uint
delta_and_corners(uint primitive_word, uint geometry_word)
{
   const uint pair = primitive_word >> 29 | geometry_word >> 24 << 3;
   return (pair & GRL_MAX_PAIR_DELTA) | pair >> PAIR_CORNERS_SHIFT << GRL_QUAD_CORNERS_SHIFT |
          GRL_QUAD_LAST;
}

INLINE uint2
leaf_header(geometry_ref geometry, bool active)
{
   const uint index_and_flags = geometry->index_and_flags;
   const uint mask = active ? 0xff : 0;
   return (uint2)((index_and_flags & GRL_LEAF_INDEX_BITS) | mask << GRL_LEAF_MASK_SHIFT,
                  index_and_flags);
}

struct quad {
   float3 vertices[4];
};

INLINE float3
quad_vertex(struct quad quad, uint corner)
{
   return corner == 0   ? quad.vertices[0]
          : corner == 1 ? quad.vertices[1]
          : corner == 2 ? quad.vertices[2]
                        : quad.vertices[3];
}

INLINE struct box
quad_box(struct quad quad)
{
   const float3 a = quad.vertices[0], b = quad.vertices[1];
   const float3 c = quad.vertices[2], d = quad.vertices[3];
   return clamped_box(fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d)));
}

INLINE struct box
stored_quad_box(const global struct grl_quad *leaf)
{
   const global float4 *words = (const global float4 *)leaf->vertices;
   const float4 a = words[0], b = words[1], c = words[2];
   struct quad quad;
   quad.vertices[0] = a.xyz;
   quad.vertices[1] = (float3)(a.w, b.xy);
   quad.vertices[2] = (float3)(b.zw, c.x);
   quad.vertices[3] = c.yzw;
   return leaf->header.shader_index_and_mask >> GRL_LEAF_MASK_SHIFT ? quad_box(quad) : empty_box();
}

/* Moves each vertex that is not finite onto one that both triangles have, which
 * leaves its triangle without area. Returns whether either triangle is left.
 */
INLINE bool
repair_quad(struct quad *quad, uint corners, bool paired)
{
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

INLINE struct box
write_quad(global struct grl_quad *leaf, geometry_ref geometry, struct input input, uint primitive,
           uint delta_and_corners)
{
   const uint delta = delta_and_corners & GRL_QUAD_DELTA_BITS;
   const uint corners = delta_and_corners >> GRL_QUAD_CORNERS_SHIFT;
   const uint3 first = triangle_indices(input, primitive);
   const uint3 second = triangle_indices(input, primitive + delta);
   const uint fourth = (corners & 3) == FOURTH_VERTEX        ? second.x
                       : (corners >> 2 & 3) == FOURTH_VERTEX ? second.y
                                                             : second.z;
   struct quad quad;
   quad.vertices[0] = load_vertex(input, first.x);
   quad.vertices[1] = load_vertex(input, first.y);
   quad.vertices[2] = load_vertex(input, first.z);
   quad.vertices[3] = load_vertex(input, fourth);

   /* The sum is finite for all but the rarest quads. */
   bool active = true;
   if (!is_finite(quad.vertices[0] + quad.vertices[1] + quad.vertices[2] + quad.vertices[3]))
      active = repair_quad(&quad, corners, delta != 0);

   *(global uint4 *)leaf = (uint4)(leaf_header(geometry, active), primitive, delta_and_corners);
   global float4 *words = (global float4 *)leaf->vertices;
   words[0] = (float4)(quad.vertices[0], quad.vertices[1].x);
   words[1] = (float4)(quad.vertices[1].yz, quad.vertices[2].xy);
   words[2] = (float4)(quad.vertices[2].z, quad.vertices[3]);
   return active ? quad_box(quad) : empty_box();
}

INLINE struct box
write_procedural(global struct grl_procedural *leaf, geometry_ref geometry, struct input input,
                 uint primitive)
{
   const struct box box = load_aabb(input, primitive);
   global uint4 *words = (global uint4 *)leaf;
   words[0] =
      (uint4)(leaf_header(geometry, !box_is_empty(box)), GRL_PROCEDURAL_ONE_SLOT, primitive);
   words[1] = words[2] = words[3] = 0;
   return box;
}

INLINE struct box
write_leaf_block(global void *block, uint leaf_type, geometry_ref geometry, uint primitive,
                 uint delta_and_corners)
{
   const struct input input = open_input(geometry);
   if (leaf_type == GRL_BLOCK_QUAD)
      return write_quad(block, geometry, input, primitive, delta_and_corners);
   if (leaf_type == GRL_BLOCK_PROCEDURAL)
      return write_procedural(block, geometry, input, primitive);

   const instance_ref instance = find_instance(input, primitive);
   const struct box box = instance_box(instance);
   write_instance(block, instance, primitive, !box_is_empty(box));
   return box;
}
