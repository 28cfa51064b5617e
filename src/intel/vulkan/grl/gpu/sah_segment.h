/* SPDX-License-Identifier: MIT */

/* A segment is a run of a subtree's leaves that is yet to be split. Its leaves are binned on all
 * three axes, and a lane for each axis rates the planes there.
 */

#pragma once

#include "sah.h"

/* For each axis. More would not fit 32 KiB of local memory, and gain under 1%. */
#define BINS     4
#define BIN_BITS GRL_BITS_BELOW(BINS)
#define ALL_BINS ((1u << BINS) - 1)

#define SEGMENT_LANES 4

/* Instead of an axis: no plane parts the leaves, so they are halved. */
#define BY_COUNT 3

/* A plane is its cost, its axis and the first bin on its right. So the cheapest is the least. */
#define NO_PLANE as_uint(INFINITY)

_Static_assert(GRL_SUBTREE_LEAVES < 1 << 12, "a segment's split has 12 bits for each count");

struct segment {
   float bins_start[3];
   float bins_per_unit[3];

   /* Of the segment that was last split here. */
   uint split; /* axis | plane << 2 | left count << 8 | count << 20 */
   uint leaves_seen;
};

struct split {
   uint axis;
   uint plane;
   uint left_count;
};

INLINE uint
pack_split(struct split split, uint count)
{
   return split.axis | split.plane << 2 | split.left_count << 8 | count << 20;
}

/* The fourth lane repeats the third's work. */
INLINE uint
own_axis(void)
{
   return min(lane_id() % SEGMENT_LANES, 2u);
}

/* The bins will divide that stretch of the lane's axis. */
INLINE void
open_segment(local struct segment *segment, local struct bin *bins, float2 centers)
{
   segment->bins_start[own_axis()] = centers.lo;
   segment->bins_per_unit[own_axis()] =
      reciprocal_or_zero((centers.hi - centers.lo) * (1.0f / BINS));
   for (uint i = 0; i < BINS; i++)
      bins[own_axis() * BINS + i] = empty_bin();
}

/* For a whole sub-group. */
INLINE struct split
choose_split(local struct segment *segment, local struct bin *bins, uint count, bool by_count)
{
   const float scale = cost_scale(vload3(0, segment->bins_per_unit));
   local struct bin *row = bins + own_axis() * BINS;
   uint best = NO_PLANE, left_count = 0;
#pragma unroll
   for (uint plane = 1; plane < BINS; plane++) {
      const struct side left = sum_bins(row, 0, plane);
      const float cost = side_cost(left, scale) + side_cost(sum_bins(row, plane, BINS), scale);
      const uint rating = (as_uint(cost) & ~0u << (BIN_BITS + 2)) | own_axis() << BIN_BITS | plane;
      left_count = rating < best ? left.count : left_count;
      best = min(rating, best);
   }
   for (uint step = 1; step < SEGMENT_LANES; step *= 2)
      best = min(best, lanes_read(best, lane_id() ^ step));

   const uint axis = best >> BIN_BITS & 3;
   left_count = lanes_read(left_count, lane_id() - lane_id() % SEGMENT_LANES + axis);
   by_count |= best >= NO_PLANE;

   struct split split;
   split.axis = by_count ? BY_COUNT : axis;
   split.plane = best % BINS;
   split.left_count = by_count ? count / 2 : left_count;
   return split;
}

/* Where on the lane's axis the centers of one side lie: in its box, and in its occupied bins. */
INLINE float2
side_centers(local struct segment *segment, local struct bin *bins, struct split split,
             bool is_left)
{
   const uint axis = own_axis(), left_bins = (1u << split.plane) - 1;
   const uint side_bins = split.axis == BY_COUNT ? ALL_BINS : is_left ? left_bins : ~left_bins;
   local struct bin *split_row = bins + min(split.axis, 2u) * BINS;

   float lower = GRL_MAX_EXTENT, minus_upper = GRL_MAX_EXTENT;
   uint occupied = 0;
#pragma unroll
   for (uint i = 0; i < BINS; i++) {
      const float low = from_ordered(split_row[i].box.sides[axis]);
      const float high = from_ordered(split_row[i].box.sides[3 + axis]);
      lower = side_bins >> i & 1 ? fmin(lower, low) : lower;
      minus_upper = side_bins >> i & 1 ? fmin(minus_upper, high) : minus_upper;
      occupied |= min(bins[axis * BINS + i].count, 1u) << i;
   }
   occupied &= split.axis == axis ? side_bins : ALL_BINS;

   const float start = segment->bins_start[axis];
   const float width = reciprocal_or_zero(segment->bins_per_unit[axis]);
   return (float2)(fmax(lower, start + lowest_bit_index(occupied) * width),
                   fmin(-minus_upper, start + (32 - clz(occupied)) * width));
}
