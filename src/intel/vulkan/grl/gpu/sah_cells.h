/* SPDX-License-Identifier: MIT */

/* Cuts a task several times from one look at its leaves (after Garanzha et al., 2011).
 *
 * The leaves are summed into the cells of a grid. Each cut is then chosen by the surface
 * area heuristic, among the planes between the cells. Size is a fourth axis, of two cells:
 * a large leaf would otherwise swell the box of whichever side had its center.
 */

#pragma once

#include "sah.h"

#define PLACE_BITS 8
#define CELLS      (2 << PLACE_BITS)
#define AXES       4

/* Of the width of a task's centers. */
#define LARGE_LEAF 0.4f

/* A slab is the cells with one coordinate on one axis. An axis of space has 2 to 16. */
#define MOST_AXIS_BITS 4
#define SLAB_BITS      5
#define SLABS          (1 << SLAB_BITS)
_Static_assert((1 << MOST_AXIS_BITS) + (1 << (PLACE_BITS - MOST_AXIS_BITS - 1)) + 2 + 2 <= SLABS,
               "the most uneven grid's slabs must fit");

/* A grid is a byte for each axis, with the number of its bits in a cell's index.
 * In this one the leaves take the 16 cells along x in their order, and cuts make halves.
 */
#define GRID_BY_COUNT 0x81020204u

/* Parts are numbered as in a heap: 1 is the task, and 2p and 2p + 1 are the sides of p. */
#define PARTS (2 * GRL_LEVEL_PARTS)

/* A cut is its cost, then a bit for each side that is still too large, then the first slab on
 * the right. So the cheapest cut is the least number.
 */
#define CUT_BITS (SLAB_BITS + 2)
#define NO_CUT   as_uint(INFINITY)

struct cutting {
   struct bin cells[CELLS];
   struct bin slabs[GRL_LEVEL_PARTS / 2 * SLABS]; /* of the parts at one depth */
   uint cuts[PARTS];

   /* The cells that hold a leaf, and the part that each is in so far. */
   ushort occupied[CELLS];
   ushort parts[CELLS];
   uint occupied_count;
   uint depths_to_cut;
};

INLINE uint
axis_bits(uint grid, uint axis)
{
   return grid >> 8 * axis & 7;
}

INLINE float3
cells_an_axis(uint grid)
{
   return convert_float3((uint3)(1) << ((uint3)(grid) >> (uint3)(0, 8, 16) & 7));
}

/* With cells as near to cubes as may be. */
INLINE uint
choose_grid(struct box centers)
{
   float3 width = box_extent(centers);
   uint grid = 0x01010101;
   for (uint bits = 3; bits < PLACE_BITS; bits++) {
      const uint axis = largest_axis(width);
      grid += 1 << 8 * axis;
      const float next = axis_bits(grid, axis) < MOST_AXIS_BITS ? 0.5f * largest(width) : -1.0f;
      width = (float3)(axis == 0 ? next : width.x, axis == 1 ? next : width.y,
                       axis == 2 ? next : width.z);
   }
   return grid;
}

INLINE uint
cell_of(uint grid, struct box centers, struct box leaf)
{
   const float3 cells = cells_an_axis(grid);
   const float3 place = (box_center(leaf) - centers.lower) * bins_per_unit(centers, cells);
   const uint3 cell = convert_uint3(clamp(place, (float3)(0.0f), cells - 1.0f));
   const uint is_large = largest(leaf.upper - leaf.lower) > LARGE_LEAF * width_of(centers);
   return (cell.z << axis_bits(grid, 1) | cell.y) << axis_bits(grid, 0) | cell.x |
          is_large << PLACE_BITS;
}

INLINE uint
cell_by_count(uint leaf, uint count)
{
   return bin_of(leaf, 0.0f, 16.0f / count, 16);
}

INLINE uint4
coordinates_of(uint grid, uint cell)
{
   const uint4 shifts = (uint4)(grid * 0x01010100) >> (uint4)(0, 8, 16, 24) & 15;
   return (uint4)(cell) >> shifts &
          (((uint4)(1) << ((uint4)(grid) >> (uint4)(0, 8, 16, 24) & 7)) - 1);
}

/* The slabs of the axes follow one another. */
INLINE uint4
first_slabs(uint grid)
{
   const uint y = 1 << axis_bits(grid, 0), z = y + (1 << axis_bits(grid, 1));
   return (uint4)(0, y, z, z + (1 << axis_bits(grid, 2)));
}

/* A bit for each slab of the same axis as this one. */
INLINE uint
slabs_of_axis(uint grid, uint slab)
{
   const uint4 firsts = first_slabs(grid);
   const uint starts = 1 | 1 << firsts.y | 1 << firsts.z | 5 << firsts.w;
   const uint later = starts & ~1u << slab;
   return later ? (later & -later) - (1u << (31 - clz(starts ^ later))) : 0;
}

INLINE bool
is_cut(local struct cutting *all, uint part)
{
   return all->cuts[part] < NO_CUT;
}

/* Takes an occupied cell to its side of its part's cut. Returns whether that side needs a cut. */
INLINE bool
follow_cut(local struct cutting *all, uint grid, uint index)
{
   const uint part = all->parts[index], cut = all->cuts[part];
   if (cut >= NO_CUT)
      return false;

   const uint4 bits =
      (uint4)(1) << (first_slabs(grid) + coordinates_of(grid, all->occupied[index]));
   const uint right_slabs = slabs_of_axis(grid, cut % SLABS) & ~0u << cut % SLABS;
   const uint side = ((bits.x | bits.y | bits.z | bits.w) & right_slabs) != 0;
   all->parts[index] = 2 * part + side;
   return cut >> (SLAB_BITS + side) & 1;
}

INLINE void
add_to_slabs(local struct cutting *all, uint grid, uint index, uint first_part)
{
   const struct bin cell = all->cells[all->occupied[index]];
   local struct bin *slabs = &all->slabs[(all->parts[index] - first_part) * SLABS];
   uint4 own = first_slabs(grid) + coordinates_of(grid, all->occupied[index]);
   for (uint axis = 0; axis < AXES; axis++, own = own.yzwx) {
      atomic_add(&slabs[own.x].count, cell.count);
      grow_box(&slabs[own.x].box, cell.box);
   }
}

/* Offers the cut to the left of a slab. */
INLINE void
rate_slab(local struct cutting *all, uint grid, uint index, uint first_part, float scale)
{
   local struct bin *slabs = &all->slabs[index - index % SLABS];
   const uint slab = index % SLABS, axis = slabs_of_axis(grid, slab);
   if (slabs[slab].count == 0 || slab == lowest_bit_index(axis))
      return;

   const struct side left = sum_bins(slabs, lowest_bit_index(axis), slab);
   const struct side right = sum_bins(slabs, slab, 32 - clz(axis));
   const float cost = grid == GRID_BY_COUNT && left.count
                         ? abs_diff(left.count, right.count)
                         : side_cost(left, scale) + side_cost(right, scale);
   const uint too_large = (left.count > GRL_SUBTREE_LEAVES) | (right.count > GRL_SUBTREE_LEAVES)
                                                                 << 1;
   atomic_min(&all->cuts[first_part + index / SLABS],
              (as_uint(cost) & ~0u << CUT_BITS) | too_large << SLAB_BITS | slab);
}

/* For all the threads of a group, once the occupied cells are listed. Leaves each in its part. */
INLINE void
cut_cells(local struct cutting *all, uint grid, float scale)
{
   for (uint first_part = 1;; first_part *= 2) {
      const uint slab_count = first_part % GRL_LEVEL_PARTS * SLABS;
      for (uint i = local_id(); i < slab_count; i += GROUP)
         all->slabs[i] = empty_bin();
      barrier(CLK_LOCAL_MEM_FENCE);

      for (uint i = local_id(); i < all->occupied_count; i += GROUP) {
         if ((first_part == 1 || follow_cut(all, grid, i)) && slab_count > 0) {
            add_to_slabs(all, grid, i, first_part);
            all->depths_to_cut = first_part;
         }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (all->depths_to_cut != first_part)
         return;

      for (uint i = local_id(); i < slab_count; i += GROUP)
         rate_slab(all, grid, i, first_part, scale);
      barrier(CLK_LOCAL_MEM_FENCE);
   }
}

/* Where the centers of a cell's leaves lie. */
INLINE struct box
cell_centers(local struct cutting *all, uint grid, struct box centers, uint cell)
{
   if (grid != GRID_BY_COUNT) {
      const float3 width = box_extent(centers) / cells_an_axis(grid);
      const float3 lower = centers.lower + convert_float3(coordinates_of(grid, cell).xyz) * width;
      centers = box_of(lower, lower + width);
   }
   return box_intersection(centers, from_atomic_box(all->cells[cell].box));
}
