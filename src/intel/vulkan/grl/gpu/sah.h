/* SPDX-License-Identifier: MIT */

/* The binned surface area heuristic, for both phases of the SAH builder.
 *
 * Leaves are binned by their centers, on all three axes. The box that the bins
 * divide is inherited from the parent's bins, which spares a pass over the
 * leaves; it need not hold every center.
 */

#pragma once

#include "grl_sah.h"
#include "join.h"

typedef GRL_TABLE(struct grl_sah_queues) queues_ref;

struct bin {
   struct atomic_box box;
   uint count;
};

INLINE struct bin
empty_bin(void)
{
   struct bin bin;
   bin.box = to_atomic_box(empty_box());
   bin.count = 0;
   return bin;
}

INLINE float3
bins_per_unit(struct box centers, float3 bins)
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
add_to_bin(local struct bin *bin, struct atomic_box leaf)
{
   /* Where atomics on one address are slow, most can be spared by a look. */
   bool grows = TUNED(true, false);
   for (uint i = 0; i < 6; i++)
      grows |= leaf.sides[i] < bin->box.sides[i];
   if (grows)
      grow_box(&bin->box, leaf);
   atomic_inc(&bin->count);
}

/* Some neighbouring bins of one axis, together. */
struct side {
   struct box box;
   uint count;
};

INLINE struct side
sum_bins(local struct bin *row, uint begin, uint end)
{
   struct side side;
   side.box = from_atomic_box(row[begin].box);
   side.count = row[begin].count;
   for (uint i = begin + 1; i < end; i++) {
      side.box = box_union(side.box, from_atomic_box(row[i].box));
      side.count += row[i].count;
   }
   return side;
}

/* Keeps the areas in range, whatever the bins' size: the widest becomes 1. */
INLINE float
cost_scale(float3 bins_per_unit)
{
   return -largest(select(-bins_per_unit, (float3)(-FLT_MAX), bins_per_unit == 0.0f));
}

/* A ray through a side's box meets about the square root of the wide nodes that its leaves fill. */
INLINE float
side_cost(struct side side, float scale)
{
   const float nodes = floor((side.count + (GRL_NODE_WIDTH - 0.5f)) * (1.0f / GRL_NODE_WIDTH));
   const float area = half_area(fmin(box_extent(side.box) * scale, 0x1p40f));
   return side.count == 0 ? INFINITY : side.count == 1 ? 0.0f : native_sqrt(nodes) * area;
}

/* Numbering a node by the end of its span that touches its sibling makes the
 * number unique, and known before the node is split (Karras, 2012). The root
 * counts as a right child.
 */
INLINE uint
span_child(struct grl_span span)
{
   const uint end = span.parent_and_flags & GRL_SPAN_IS_LEFT ? span.count - 1 : 0;
   return (span.begin + end) | (span.count == 1 ? GRL_LEAF_BIT : 0);
}

/* Of a queued subtree's leaves. It borrows the place of its root's box. */
INLINE global struct grl_box *
subtree_centers(job_ref job, struct grl_span span)
{
   return &job->node_boxes[span_child(span)];
}

INLINE global struct grl_leaf *
leaf_buffer(job_ref job, bool spare)
{
   return spare ? (global struct grl_leaf *)job->builder_items : job->leaves;
}

/* Of leaves that all go into one node, so that any binary tree will do. Returns the root. */
INLINE uint
build_trivial_tree(job_ref job, uint leaf_count)
{
   uint root = GRL_LEAF_BIT;
   for (uint i = 1; i < leaf_count; i++) {
      const uint leaf = GRL_LEAF_BIT | i;
      *(global uint4 *)&job->nodes[i] = (uint4)(root, leaf, i + 1, i << PLAN_BITS * (i + 1));
      store_box(&job->node_boxes[i], box_union(child_box(job, root), child_box(job, leaf)));
      root = i;
   }
   return root;
}
