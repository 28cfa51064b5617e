/* SPDX-License-Identifier: MIT */

/* The binned surface area heuristic, for both phases of the SAH builder.
 *
 * Leaves are binned by their centers, on all three axes. The box that the bins
 * divide is inherited from the parent's bins, which spares a pass over the
 * leaves; it need not hold every center.
 */

#pragma once

#include "cluster.h"
#include "grl_sah.h"

typedef GRL_TABLE(struct grl_sah_queues) queues_ref;

/* Instead of an axis: no plane parts the leaves, so they are halved. */
#define BY_COUNT 3

struct bin {
   struct atomic_box box;
   uint count;
};

#define BIN_WORDS (sizeof(struct bin) / sizeof(uint))

INLINE uint
empty_bin_word(uint word)
{
   return word % BIN_WORDS == BIN_WORDS - 1 ? 0 : as_uint(EMPTY_SIDE);
}

INLINE float3
bins_per_unit(struct box centers, uint bins)
{
   const float3 width = box_extent(centers) * (1.0f / bins);
   return (float3)(reciprocal_or_zero(width.x), reciprocal_or_zero(width.y),
                   reciprocal_or_zero(width.z));
}

INLINE uint
bin_of(float center, float start, float per_unit, uint bins)
{
   return (uint)clamp((center - start) * per_unit, 0.0f, bins - 1.0f);
}

INLINE void
grow_bin(local struct bin *bin, struct atomic_box box)
{
   for (uint i = 0; i < 6; i++)
      atomic_min(&bin->box.sides[i], box.sides[i]);
}

/* What a side of a split will cost: the wide nodes just above its leaves. */
INLINE float
side_cost(struct box box, uint count, float scale)
{
   const float nodes = count < 2 ? 0.0f : floor((count + 5.5f) * (1.0f / GRL_NODE_WIDTH));
   return nodes * half_area(fmin(box_extent(box) * scale, 0x1p40f));
}

struct split {
   float cost;
   uint axis;
   uint plane; /* the first bin on the right */
   uint left_count;
};

INLINE struct split
split_by_count(uint count)
{
   struct split split;
   split.cost = INFINITY;
   split.axis = BY_COUNT;
   split.plane = 0;
   split.left_count = count / 2;
   return split;
}

INLINE struct split
cheaper_split(struct split a, struct split b)
{
   return b.cost < a.cost ? b : a;
}

/* Sweeps one axis's bins. Also gives a bit for each bin that holds a leaf. */
INLINE struct split
sweep_bins(local struct bin *bins, uint bin_count, uint axis, uint count, struct box centers,
           uint *occupied)
{
   const float scale = reciprocal_or_zero(0.25f * largest(box_extent(centers)));

   float right_costs[GRL_TOP_BINS];
   struct box box = empty_box();
   uint leaves = 0;
   *occupied = bins[0].count ? 1 : 0;
#pragma unroll
   for (uint plane = GRL_TOP_BINS - 1; plane > 0; plane--) {
      if (plane < bin_count) {
         box = box_union(box, from_atomic_box(bins[plane].box));
         leaves += bins[plane].count;
         *occupied |= bins[plane].count ? 1u << plane : 0;
         right_costs[plane] = side_cost(box, leaves, scale);
      }
   }

   struct split best = split_by_count(count);
   box = empty_box();
   leaves = 0;
#pragma unroll
   for (uint plane = 1; plane < GRL_TOP_BINS; plane++) {
      if (plane < bin_count) {
         box = box_union(box, from_atomic_box(bins[plane - 1].box));
         leaves += bins[plane - 1].count;

         struct split split;
         split.cost = side_cost(box, leaves, scale) + right_costs[plane];
         split.cost = leaves == 0 || leaves == count ? INFINITY : split.cost;
         split.axis = axis;
         split.plane = plane;
         split.left_count = leaves;
         best = cheaper_split(best, split);
      }
   }
   return best;
}

/* Where the centers on one side of a split lie: in its bins, and in its box. */
INLINE struct box
side_centers(local struct bin *bins, uint bin_count, struct box centers, uint3 occupied,
             struct split split, bool is_left)
{
   const bool by_count = split.axis == BY_COUNT;
   const uint begin = is_left || by_count ? 0 : split.plane;
   const uint end = is_left && !by_count ? split.plane : bin_count;
   local struct bin *row = bins + (by_count ? 0 : split.axis) * bin_count;
   struct box box = empty_box();
   for (uint i = begin; i < end; i++)
      box = box_union(box, from_atomic_box(row[i].box));

   const uint side = (1u << end) - (1u << begin);
   occupied &= (uint3)(split.axis == 0 ? side : ~0u, split.axis == 1 ? side : ~0u,
                       split.axis == 2 ? side : ~0u);
   const float3 width = box_extent(centers) * (1.0f / bin_count);
   const float3 first = convert_float3(31 - clz(occupied & -occupied));
   const float3 past = convert_float3(32 - clz(occupied));
   return box_intersection(box_of(centers.lower + first * width, centers.lower + past * width),
                           box);
}

/* Numbering a node by the end of its span that touches its sibling makes the
 * number unique, and known before the node is split (Karras, 2012). The root
 * counts as a right child.
 */
INLINE uint
span_child(struct grl_span span)
{
   if (span.count == 1)
      return GRL_LEAF_BIT | span.begin;
   return span.parent_and_flags & GRL_SPAN_IS_LEFT ? span.begin + span.count - 1 : span.begin;
}

INLINE global struct grl_leaf *
leaf_buffer(job_ref job, bool spare)
{
   return spare ? (global struct grl_leaf *)job->builder_items : job->leaves;
}
