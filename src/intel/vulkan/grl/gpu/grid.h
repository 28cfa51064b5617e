/* SPDX-License-Identifier: MIT */

/* Quantises children's boxes to a node's grid, on which a plane lies at
 * origin + q * 2^(exponent - 8). Rounding is always outwards.
 */

#pragma once

#include "box.h"

struct grid {
   float3 origin;
   int3 exponent;
};

/* The traversal unit's box test is watertight only with this margin. It also
 * covers denormal coordinates, which may have been flushed to zero.
 */
INLINE struct box
padded(struct box box)
{
   const float margin = fmax(FLT_EPSILON * reach_of(box), FLT_MIN);
   return box_of(box.lower - margin, box.upper + margin);
}

INLINE struct grid
grid_over(struct box box)
{
   box = padded(box_is_empty(box) ? box_of(0.0f, 0.0f) : box);

   const int3 too_wide = box.upper - box.lower > 1.01f * GRL_MAX_EXTENT;
   const float3 lower = select(box.lower, (float3)(-0.501f * GRL_MAX_EXTENT), too_wide);
   const float3 upper = select(box.upper, (float3)(0.501f * GRL_MAX_EXTENT), too_wide);

   /* The last plane is 255, not 256. Below -118, 2^(8 - exponent) would overflow. */
   const float3 span = (upper - lower) * (256.0f / 255.0f * (1.0f + 0x1p-20f));
   struct grid grid;
   grid.origin = lower;
   grid.exponent = max((int3)(exponent_of(span.x), exponent_of(span.y), exponent_of(span.z)), -118);
   return grid;
}

struct planes {
   uint3 lower;
   uint3 upper;
};

INLINE struct planes
quantise(struct grid grid, struct box box)
{
   const float3 scale =
      (float3)(power_of_two(8 - grid.exponent.x), power_of_two(8 - grid.exponent.y),
               power_of_two(8 - grid.exponent.z));

   /* The factors make up for the rounding of the subtraction. */
   const struct box wide = padded(box);
   const float3 lower = floor((wide.lower - grid.origin) * (scale * (1.0f - 0x1p-22f)));
   const float3 upper = ceil((wide.upper - grid.origin) * (scale * (1.0f + 0x1p-22f)));

   const float last = box_is_empty(box) ? 0.0f : 255.0f;
   struct planes planes;
   planes.lower = convert_uint3(fmin(fmax(lower, 0.0f), last));
   planes.upper = convert_uint3(fmin(fmax(upper, 0.0f), last));
   return planes;
}

INLINE struct planes
invalid_planes(void)
{
   struct planes planes;
   planes.lower = GRL_INVALID_LOWER;
   planes.upper = 0;
   return planes;
}

/* A node's words from its type to its mask. */
INLINE uint2
exponents_and_mask(struct grid grid, uint mask)
{
   const uint3 exponent = convert_uint3(grid.exponent & 0xff);
   return (uint2)(GRL_BLOCK_NODE | exponent.x << 16 | exponent.y << 24, exponent.z | mask << 8);
}

/* All of a node but what it says of its children. */
INLINE void
write_grid(global struct grl_node *node, struct grid grid, uint mask)
{
   const uint2 words = exponents_and_mask(grid, mask);
   vstore3(grid.origin, 0, node->origin);
   *(global uint *)&node->type = words.x;
   *(global ushort *)&node->exponent[2] = words.y;
}

INLINE void
write_planes(global struct grl_node *node, uint slot, struct planes planes)
{
   node->planes[0][0][slot] = planes.lower.x;
   node->planes[0][1][slot] = planes.upper.x;
   node->planes[1][0][slot] = planes.lower.y;
   node->planes[1][1][slot] = planes.upper.y;
   node->planes[2][0][slot] = planes.lower.z;
   node->planes[2][1][slot] = planes.upper.z;
}

INLINE struct grid
load_grid(const global struct grl_node *node)
{
   const char8 bytes = *(const global char8 *)&node->type;
   struct grid grid;
   grid.origin = vload3(0, node->origin);
   grid.exponent = convert_int3(bytes.s234);
   return grid;
}

INLINE float3
grid_step(struct grid grid)
{
   return as_float3((grid.exponent + (127 - 8)) << 23);
}

/* A child's lower or upper planes, plus BYTE_BIAS. */
INLINE float3
planes_of(const global struct grl_node *node, uint side, uint child)
{
   return (float3)(biased_byte(node->planes[0][side][child], 0),
                   biased_byte(node->planes[1][side][child], 0),
                   biased_byte(node->planes[2][side][child], 0));
}
