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

/* In one load. */
INLINE struct grl_binary_node
load_node(job_ref job, uint index)
{
   const uint4 words = *(global uint4 *)&job->nodes[index];
   struct grl_binary_node node;
   node.left = words.x;
   node.right = words.y;
   node.leaf_count = words.z;
   node.plan = words.w;
   return node;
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
cluster_of_one(uint child, struct box box)
{
   struct cluster cluster;
   cluster.child = child;
   cluster.box = box;
   cluster.leaf_count = 1;
   for (uint i = 0; i < GRL_SLOT_COSTS; i++)
      cluster.costs[i] = i == 0 ? 0.0f : IMPOSSIBLE;
   return cluster;
}

INLINE struct cluster
leaf_cluster(job_ref job, uint leaf)
{
   return cluster_of_one(GRL_LEAF_BIT | leaf, leaf_box(load_leaf(&job->leaves[leaf])));
}

INLINE struct cluster
load_cluster(job_ref job, uint child)
{
   struct cluster cluster = cluster_of_one(child, child_box(job, child));
   if (!(child & GRL_LEAF_BIT)) {
      cluster.leaf_count = job->nodes[child].leaf_count;
      for (uint i = 0; i < GRL_SLOT_COSTS; i++)
         cluster.costs[i] = job->costs[child].slots[i];
   }
   return cluster;
}

/* A cluster in local memory, less its name. */
struct kept_cluster {
   float4 lower_and_count;
   float4 upper_and_cost;
   float4 other_costs;
};
_Static_assert(GRL_SLOT_COSTS == 5, "a kept cluster has five costs");

INLINE void
keep_cluster(local struct kept_cluster *to, struct cluster cluster)
{
   to->lower_and_count = (float4)(cluster.box.lower, as_float(cluster.leaf_count));
   to->upper_and_cost = (float4)(cluster.box.upper, cluster.costs[0]);
   to->other_costs =
      (float4)(cluster.costs[1], cluster.costs[2], cluster.costs[3], cluster.costs[4]);
}

INLINE struct cluster
kept_cluster(local struct kept_cluster *from, uint child)
{
   const float4 lower = from->lower_and_count, upper = from->upper_and_cost;
   const float4 costs = from->other_costs;
   struct cluster cluster;
   cluster.box = box_of(lower.xyz, upper.xyz);
   cluster.costs[0] = upper.w;
   cluster.costs[1] = costs.x;
   cluster.costs[2] = costs.y;
   cluster.costs[3] = costs.z;
   cluster.costs[4] = costs.w;
   cluster.leaf_count = as_uint(lower.w);
   cluster.child = child;
   return cluster;
}
