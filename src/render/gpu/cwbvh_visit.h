/* SPDX-License-Identifier: MIT */

/* A ray's steps through a CWBVH. The top byte of a group of nodes has a bit for
 * each child that is left, the nearest highest; the low byte is inner_slots.
 */

#pragma once

#include "ray_tests.h"

#define CWBVH_ROOT_GROUP ((uint2)(0, 1u << 31))

/* A slot XOR this is the higher the earlier the ray comes to it. */
INLINE uint
octant(const struct ray *ray)
{
   return (ray->inverse.x < 0 ? 0 : 1) | (ray->inverse.y < 0 ? 0 : 2) |
          (ray->inverse.z < 0 ? 0 : 4);
}

INLINE uint
cwbvh_take_node(const struct ray *ray, uint2 *group)
{
   const uint bit = highest_bit(group->y);
   const uint slot = (bit - CWBVH_FIRST_NODE_BIT) ^ octant(ray);
   group->y ^= 1u << bit;
   return group->x + popcount(group->y & ((1u << slot) - 1));
}

/* Each word has a byte for each of four slots. */
INLINE uint
hit_four(const struct ray *ray, const struct slab slabs[3], uint children, uint2 x, uint2 y,
         uint2 z)
{
   /* Only an inner child's place has both bits 3 and 4. */
   const uint inner = (children >> 3) & (children >> 4) & 0x01010101;
   const uint places = (children ^ (inner * octant(ray))) & 0x1f1f1f1f;
   const uint bits = (children >> CWBVH_CHILD_BITS_SHIFT) & 0x07070707;

   uint hits = 0;
#pragma unroll
   for (uint i = 0; i < 4; i++) {
      float2 range = (float2)(ray->t_min, ray->hit.t);
      range = clip(range, slabs[0], order_planes(x.x, x.y, ray->inverse.x), i);
      range = clip(range, slabs[1], order_planes(y.x, y.y, ray->inverse.y), i);
      range = clip(range, slabs[2], order_planes(z.x, z.y, ray->inverse.z), i);
      hits += range.x <= range.y ? (uint)(uchar)(bits >> 8 * i) << (uchar)(places >> 8 * i) : 0;
   }
   return hits;
}

INLINE struct groups
cwbvh_visit_node(struct ray *ray, global const struct cwbvh_node *node)
{
   global const uint4 *words = (global const uint4 *)node;
   const uint4 grid = words[0], links = words[1], x = words[2], y = words[3], z = words[4];
   const uchar4 exponent = as_uchar4(grid.w);
   ray->fetched_B += sizeof(*node);

   const struct slab slabs[3] = {
      make_slab(as_float(grid.x), power_of_two(exponent.x), ray->origin.x, ray->inverse.x),
      make_slab(as_float(grid.y), power_of_two(exponent.y), ray->origin.y, ray->inverse.y),
      make_slab(as_float(grid.z), power_of_two(exponent.z), ray->origin.z, ray->inverse.z),
   };
   const uint hits = hit_four(ray, slabs, links.z, x.even, y.even, z.even) |
                     hit_four(ray, slabs, links.w, x.odd, y.odd, z.odd);

   const uint triangles = hits & ((1u << CWBVH_FIRST_NODE_BIT) - 1);
   const uint nodes = hits ^ triangles;
   return (struct groups){(uint2)(links.x, nodes ? nodes | grid.w >> 24 : 0),
                          (uint2)(links.y, triangles)};
}

INLINE void
cwbvh_visit_triangle(struct ray *ray, global const struct cwbvh_triangle *triangle)
{
   global const float4 *rows = (global const float4 *)triangle;
   const float4 x = rows[ray->axis == 2 ? 0 : ray->axis + 1];
   const float4 y = rows[ray->axis == 0 ? 2 : ray->axis - 1];
   const float4 z = rows[ray->axis];
   ray->fetched_B += sizeof(*triangle);
   hit_watertight(ray, x.xyz, y.xyz, z.xyz, as_uint(z.w));
}

INLINE void
cwbvh_visit_woop(struct ray *ray, global const struct cwbvh_triangle *triangle,
                 global const uint *number)
{
   global const float4 *rows = (global const float4 *)triangle;
   ray->fetched_B += sizeof(*triangle);
   hit_woop(ray, rows[0], rows[1], rows[2], number);
}
