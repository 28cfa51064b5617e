/* SPDX-License-Identifier: MIT */

/* The box of a structure under a transform.
 *
 * The corners of a turned box stick out far beyond what it holds. The boxes of the
 * structure's top two levels lie closer to its surface, and so do their corners.
 */

#pragma once

#include "grid.h"
#include "input.h"

/* The least and greatest of one world coordinate, with room for rounding. */
INLINE float2
transformed_interval(float4 row, struct box box)
{
   const float3 a = clamp(row.xyz * box.lower, -FLT_MAX, FLT_MAX);
   const float3 b = clamp(row.xyz * box.upper, -FLT_MAX, FLT_MAX);
   const float3 low = fmin(a, b), high = fmax(a, b);
   const float error = 0x1p-20f * fmax(largest(fmax(fabs(a), fabs(b))), fabs(row.w));
   return (float2)(low.x + low.y + low.z + row.w - error, high.x + high.y + high.z + row.w + error);
}

INLINE struct box
transformed_box(const global float4 *rows, struct box box)
{
   const float2 x = transformed_interval(rows[0], box);
   const float2 y = transformed_interval(rows[1], box);
   const float2 z = transformed_interval(rows[2], box);
   return clamped_box((float3)(x.lo, y.lo, z.lo), (float3)(x.hi, y.hi, z.hi));
}

/* Of a translation, and of the largest other term of a world coordinate. */
#define ROUNDING_OF_TRANSLATION 0x1p-21f
#define ROUNDING_OF_TERMS       0x1p-18f

INLINE uint
mixes_axes(float4 row)
{
   return (row.x != 0.0f) + (row.y != 0.0f) + (row.z != 0.0f) > 1;
}

/* Adds some children of a node, a bit each. Leaves out the translation. */
INLINE struct box
add_turned_children(struct box box, const global float4 *rows, const global struct grl_node *node,
                    uint children)
{
   /* The grid's origin in the world, and what half a step adds to each world coordinate. */
   const struct grid grid = load_grid(node);
   const float3 half_step = 0.5f * grid_step(grid);
   const float3 origin = (float3)(dot(rows[0].xyz, grid.origin), dot(rows[1].xyz, grid.origin),
                                  dot(rows[2].xyz, grid.origin));
   const float3 x = rows[0].xyz * half_step, y = rows[1].xyz * half_step,
                z = rows[2].xyz * half_step;

   for (children %= 1 << GRL_NODE_WIDTH; children; children &= children - 1) {
      const uint child = lowest_bit_index(children);
      const float3 lower = planes_of(node, 0, child), upper = planes_of(node, 1, child);
      const float3 middle = upper + lower - 2 * BYTE_BIAS, reach = upper - lower;
      const float3 center = origin + (float3)(dot(x, middle), dot(y, middle), dot(z, middle));
      const float3 radius = (float3)(dot(fabs(x), reach), dot(fabs(y), reach), dot(fabs(z), reach));

      /* A child with nothing active in it has all planes 0. */
      if (upper.x != BYTE_BIAS)
         box = box_union(box, box_of(center - radius, center + radius));
   }
   return box;
}

/* A bit for each child that is there, and above those a bit for each that is a node. */
INLINE uint
kinds_of_children(const global struct grl_node *node)
{
   const uint2 words = vload2(0, (const global uint *)&node->exponent[2]);
   uint kinds = 0;
#pragma unroll
   for (uint child = 0; child < GRL_NODE_WIDTH; child++) {
      const uint byte = (child < 2 ? words.x : words.y) >> (child + 2) % 4 * 8 & 0xff;
      kinds |= (byte != 0) << child | (byte == (1 | GRL_BLOCK_NODE << GRL_CHILD_TYPE_SHIFT))
                                         << (GRL_NODE_WIDTH + child);
   }
   return kinds;
}

/* The root's leaves, and the children of its nodes. The rows' address is read anew for each
 * node, or the compiler would hold them in registers throughout.
 */
INLINE struct box
placed_top_levels(const global struct grl_header *structure, volatile local ulong *rows_address,
                  float margin)
{
   const global struct grl_node *root =
      (const global struct grl_node *)structure + GRL_ROOT_OFFSET_B / GRL_BLOCK_B;
   const uint first = root->child_offset_blocks, kinds = kinds_of_children(root);
   uint nodes = kinds >> GRL_NODE_WIDTH;
   if (first >= structure->block_count ||
       popcount(kinds % (1 << GRL_NODE_WIDTH)) > structure->block_count - first)
      nodes = 0;

   struct box box = empty_box();
   for (uint left = nodes << 1 | 1; left; left &= left - 1) {
      const global struct grl_node *node =
         root + (left & 1 ? 0 : first + lowest_bit_index(left) - 1);
      box = add_turned_children(box, (const global float4 *)*rows_address, node,
                                left & 1 ? kinds & ~nodes : kinds_of_children(node));
   }

   const global float4 *rows = (const global float4 *)*rows_address;
   const float3 translation = (float3)(rows[0].w, rows[1].w, rows[2].w);
   const float3 rounding = margin + ROUNDING_OF_TRANSLATION * fabs(translation);
   return box_of(box.lower + translation - rounding, box.upper + translation + rounding);
}

/* A bound on the terms of any world coordinate; infinite if the translation is out of range. */
INLINE float
largest_term(const global float4 *rows, struct box bounds)
{
   const float4 most = fmax(fmax(fabs(rows[0]), fabs(rows[1])), fabs(rows[2]));
   return most.w < 0x1p100f ? largest(most.xyz) * reach_of(bounds) : INFINITY;
}

/* The structure is not empty. Returns 0 if its bounds will do, or must. */
INLINE float
margin_of_top_levels(const global struct grl_header *structure, const global float4 *rows)
{
   const float term = largest_term(rows, load_box(&structure->bounds));
   const uint gains = (mixes_axes(rows[0]) | mixes_axes(rows[1]) | mixes_axes(rows[2])) &
                      (structure->magic == GRL_MAGIC) &
                      (structure->leaf_type != GRL_BLOCK_INSTANCE) & (term < 0x1p100f) &
                      (term > 0x1p-60f);
   return gains ? ROUNDING_OF_TERMS * term : 0.0f;
}
