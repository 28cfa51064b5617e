/* SPDX-License-Identifier: MIT */

/* Morton codes of 32 bits, on cubic cells whatever the scene's shape.
 *
 * Outliers would leave all else in one cell. If there are any, the core gets half
 * of each axis and the rest is squeezed in around it.
 */

#pragma once

#include "core.h"

/* Detail often sits in the very middle of a scene, where the coarsest planes would cut
 * it apart. So the grid is moved by a third of a cell of 16: then no level's planes lie there.
 */
#define OFF_CENTER (1.0f / 48)

struct morton_grid {
   float3 center;
   float scale;     /* takes the evenly divided part to [-1, 1] */
   float even_part; /* the share of each axis's cells that it gets */
};

INLINE struct morton_grid
choose_morton_grid(struct box bounds, struct box core)
{
   const float width = detail_width(bounds, core);
   const bool squeezed = width < width_of(bounds);

   struct morton_grid grid;
   grid.center = squeezed ? box_center(core) : bounds.lower + 0.5f * width;
   grid.center += OFF_CENTER * width;
   grid.scale = 0.5f * reciprocal_or_zero(squeezed ? width : 0.25f * (1 + 2 * OFF_CENTER) * width);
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
