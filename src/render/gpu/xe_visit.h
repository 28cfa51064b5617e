/* SPDX-License-Identifier: MIT */

/* A ray's steps through a structure of quads in the Xe format. A group of nodes
 * lists the children that are left, nearest first from the top, as slot + 1.
 */

#pragma once

#include "ray_tests.h"

#define XE_SLOT_BITS  3
#define XE_SLOT_MASK  ((1 << XE_SLOT_BITS) - 1)
#define XE_ROOT_GROUP ((uint2)(0, 1u << (32 - XE_SLOT_BITS)))

/* Sorts behind every distance, and has no slot. */
#define XE_NO_CHILD (INT_MAX & ~XE_SLOT_MASK)

INLINE uint
xe_take_node(uint2 *group)
{
   const uint slot = (group->y >> (32 - XE_SLOT_BITS)) - 1;
   group->y <<= XE_SLOT_BITS;
   return group->x + slot;
}

INLINE void
order_pair(int *first, int *second)
{
   const int lower = min(*first, *second);
   *second = max(*first, *second);
   *first = lower;
}

INLINE void
sort_six(int keys[GRL_NODE_WIDTH])
{
   order_pair(&keys[0], &keys[5]);
   order_pair(&keys[1], &keys[3]);
   order_pair(&keys[2], &keys[4]);
   order_pair(&keys[1], &keys[2]);
   order_pair(&keys[3], &keys[4]);
   order_pair(&keys[0], &keys[3]);
   order_pair(&keys[2], &keys[5]);
   order_pair(&keys[0], &keys[1]);
   order_pair(&keys[2], &keys[3]);
   order_pair(&keys[4], &keys[5]);
   order_pair(&keys[1], &keys[2]);
   order_pair(&keys[3], &keys[4]);
}

INLINE struct slab
xe_slab(uint grid_origin, int exponent, float ray_origin, float inverse)
{
   const float cell = power_of_two(max(exponent + 127, 1)) * 0x1p-8f;
   return make_slab(as_float(grid_origin), cell, ray_origin, inverse);
}

/* An axis has six lower planes and six upper ones in three words. */
INLINE float2
xe_clip(float2 range, struct slab slab, uint3 words, float inverse, uint slot)
{
   const struct planes planes = slot < 4
                                   ? order_planes(words.x, words.y >> 16 | words.z << 16, inverse)
                                   : order_planes(words.y, words.z >> 16, inverse);
   return clip(range, slab, planes, slot % 4);
}

INLINE struct groups
xe_visit_node(struct ray *ray, global const struct grl_node *blocks, uint block)
{
   global const uint4 *words = (global const uint4 *)&blocks[block];
   const uint4 head = words[0], info = words[1], middle = words[2], tail = words[3];
   const uint3 x = (uint3)(info.w, middle.xy), y = (uint3)(middle.zw, tail.x), z = tail.yzw;
   ray->fetched_B += GRL_BLOCK_B;

   const struct slab slabs[3] = {
      xe_slab(head.x, as_char4(info.x).z, ray->origin.x, ray->inverse.x),
      xe_slab(head.y, as_char4(info.x).w, ray->origin.y, ray->inverse.y),
      xe_slab(head.z, as_char4(info.y).x, ray->origin.z, ray->inverse.z),
   };

   int keys[GRL_NODE_WIDTH];
   uint quads = 0;
#pragma unroll
   for (uint slot = 0; slot < GRL_NODE_WIDTH; slot++) {
      float2 range = (float2)(ray->t_min, ray->hit.t);
      range = xe_clip(range, slabs[0], x, ray->inverse.x, slot);
      range = xe_clip(range, slabs[1], y, ray->inverse.y, slot);
      range = xe_clip(range, slabs[2], z, ray->inverse.z, slot);

      /* An empty slot takes no blocks, so it is neither of these. */
      const uint child = (slot < 2 ? info.y >> 8 * (slot + 2) : info.z >> 8 * (slot - 2)) & 0xff;
      const bool is_node = child == (1 | GRL_BLOCK_NODE << GRL_CHILD_TYPE_SHIFT);
      const bool is_quad = child == (1 | GRL_BLOCK_QUAD << GRL_CHILD_TYPE_SHIFT);

      const bool hit = range.x <= range.y;
      keys[slot] = hit && is_node ? (as_int(range.x) & ~XE_SLOT_MASK) | (slot + 1) : XE_NO_CHILD;
      quads |= hit && is_quad ? 1u << slot : 0;
   }

   sort_six(keys);
   uint nodes = 0;
#pragma unroll
   for (uint i = 0; i < GRL_NODE_WIDTH; i++)
      nodes |= (uint)(keys[i] & XE_SLOT_MASK) << (32 - XE_SLOT_BITS * (i + 1));

   const uint first_child = block + head.w;
   return (struct groups){(uint2)(first_child, nodes), (uint2)(first_child, quads)};
}

INLINE float
pick_corner(float4 coordinates, uint corner)
{
   const float2 pair = corner & 2 ? coordinates.hi : coordinates.lo;
   return corner & 1 ? pair.y : pair.x;
}

INLINE float3
pick_corners(float4 coordinates, uint corners)
{
   return (float3)(pick_corner(coordinates, corners), pick_corner(coordinates, corners >> 2),
                   pick_corner(coordinates, corners >> 4));
}

INLINE void
xe_visit_quad(struct ray *ray, global const struct grl_quad *quad, global const uint *first_numbers,
              uint first_geometry)
{
   global const float4 *words = (global const float4 *)quad;
   const uint4 head = as_uint4(words[0]);
   const float4 p = words[1], q = words[2], r = words[3];
   ray->fetched_B += GRL_BLOCK_B;

   const float3 a = turn(p.xyz, ray->axis), b = turn((float3)(p.w, q.xy), ray->axis);
   const float3 c = turn((float3)(q.zw, r.x), ray->axis), d = turn(r.yzw, ray->axis);
   const float4 x = (float4)(a.x, b.x, c.x, d.x);
   const float4 y = (float4)(a.y, b.y, c.y, d.y);
   const float4 z = (float4)(a.z, b.z, c.z, d.z);

   const uint number = first_numbers[first_geometry + (head.y & GRL_LEAF_INDEX_BITS)] + head.z;
   hit_watertight(ray, x.xyz, y.xyz, z.xyz, number);

   /* Without a second triangle these are one point, which is never hit. */
   const uint corners = head.w >> GRL_QUAD_CORNERS_SHIFT;
   hit_watertight(ray, pick_corners(x, corners), pick_corners(y, corners), pick_corners(z, corners),
                  number + (head.w & GRL_QUAD_DELTA_BITS));
}
