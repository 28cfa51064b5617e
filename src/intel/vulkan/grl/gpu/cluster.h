/* SPDX-License-Identifier: MIT */

/* A cluster is a finished subtree: what a join needs to know of each child. */

#pragma once

#include "job.h"

/* The cost of filling more slots than there are leaves. */
#define IMPOSSIBLE 0x1p126f

/* A detail is less wide than this share of its node: a few cells of that node's grid. */
#define TINY 0x1p-5f

struct cluster {
   struct box box;
   float costs[GRL_SLOT_COSTS];
   uint leaf_count;
   uint child; /* how a binary node refers to it */
};

/* Scaled lengths are cut to this power of two, so that no sum of areas overflows. */
#define LONGEST 44
_Static_assert(2 * LONGEST + 2 + 29 < 126, "2^29 areas must cost less than IMPOSSIBLE");

/* Leaves ample range on both sides: for outliers, and for the least of leaves. */
INLINE float
length_scale(job_ref job)
{
   const float width = as_float(GATHERED_WORD(job, detail_width));
   return power_of_two(min(LONGEST / 2 - exponent_of(width), 126));
}

INLINE float
scaled_area(struct box box, float scale)
{
   return half_area(fmin(box_extent(box) * scale, power_of_two(LONGEST)));
}

INLINE struct box
child_box(job_ref job, uint child)
{
   const ulong leaf = (ulong)&job->leaves[child & ~GRL_LEAF_BIT];
   const ulong node = (ulong)(job->node_boxes + child);
   return load_box((const global struct grl_box *)(child & GRL_LEAF_BIT ? leaf : node));
}

INLINE uint
child_leaf_count(job_ref job, uint child)
{
   return child & GRL_LEAF_BIT ? 1 : job->nodes[child].leaf_count;
}

INLINE struct cluster
load_cluster(job_ref job, uint child)
{
   struct cluster cluster;
   cluster.child = child;
   cluster.box = child_box(job, child);
   cluster.leaf_count = 1;
   for (uint i = 0; i < GRL_SLOT_COSTS; i++)
      cluster.costs[i] = i == 0 ? 0.0f : IMPOSSIBLE;
   if (!(child & GRL_LEAF_BIT)) {
      cluster.leaf_count = job->nodes[child].leaf_count;
      for (uint i = 0; i < GRL_SLOT_COSTS; i++)
         cluster.costs[i] = job->costs[child].slots[i];
   }
   return cluster;
}
