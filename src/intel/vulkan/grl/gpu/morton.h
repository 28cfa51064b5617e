/* SPDX-License-Identifier: MIT */

/* Morton codes of 32 bits, on cubic cells whatever the scene's shape.
 *
 * Applications park primitives far away, which would leave all the others in one
 * cell. So a sample finds the core of the scene, and if that is a small part of
 * it, the core gets most of the cells and the rest is squeezed in around it.
 */

#pragma once

#include "job.h"

/* A box that all of several samples cover leaves out what only some of them met. */
#define SAMPLES 8

/* In the core's extents: a scene up to this wide needs no squeezing. */
#define WIDEST_EVEN_SCENE 16.0f

struct morton_grid {
   float3 center;
   float width;     /* of the core if squeezed, else of the scene */
   float scale;     /* takes the evenly divided part to [-1, 1] */
   float even_part; /* the share of each axis's cells that it gets */
};

/* For all the threads of a group. Every group of a job finds the same. */
INLINE struct box
find_core(job_ref job, local struct atomic_box *samples, uint threads)
{
   if (local_id() < SAMPLES)
      samples[local_id()] = to_atomic_box(empty_box());
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint leaf = mul_hi(local_id() * (UINT_MAX / threads), job_leaf_count(job));
   const struct box box = leaf_box(load_leaf(&job->leaves[leaf]));
   if (!box_is_empty(box)) {
      const struct atomic_box center = to_atomic_box(box_of(box_center(box), box_center(box)));
      for (uint i = 0; i < 6; i++)
         atomic_min(&samples[local_id() % SAMPLES].sides[i], center.sides[i]);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   struct box core = from_atomic_box(samples[0]);
   for (uint i = 1; i < SAMPLES; i++)
      core = box_intersection(core, from_atomic_box(samples[i]));
   return core;
}

INLINE struct morton_grid
choose_morton_grid(struct box bounds, struct box core)
{
   const float width = largest(box_extent(bounds)), core_width = largest(box_extent(core));
   const bool squeezed = core_width >= FLT_MIN && width > WIDEST_EVEN_SCENE * core_width;

   struct morton_grid grid;
   grid.center = squeezed ? box_center(core) : bounds.lower + 0.5f * width;
   grid.scale = 0.5f * reciprocal_or_zero(squeezed ? core_width : 0.25f * width);
   grid.width = squeezed ? core_width : width;
   grid.even_part = squeezed ? 0.5f : 1.0f;
   return grid;
}

/* Puts two zeros between each of 11 bits. */
INLINE uint
spread_bits(uint bits)
{
   bits = (bits | bits << 16) & 0x070000ff;
   bits = (bits | bits << 8) & 0x0700f00f;
   bits = (bits | bits << 4) & 0x430c30c3;
   return (bits | bits << 2) & 0x49249249;
}

/* Has 11 bits of x and of y, and 10 of z. */
INLINE uint
morton_code(struct morton_grid grid, float3 point)
{
   const float3 place = (point - grid.center) * grid.scale;
   float3 squeezed = clamp(place, -1.0f, 1.0f);
   if (grid.even_part < 1.0f)
      squeezed *= 1.0f - (1.0f - grid.even_part) * native_rsqrt(fmax(fabs(place), 1.0f));

   const uint3 cell = convert_uint3(clamp(1024.0f * squeezed + 1024.0f, 0.0f, 2047.0f));
   return spread_bits(cell.x) << 1 | spread_bits(cell.y) | spread_bits(cell.z >> 1) << 2;
}
