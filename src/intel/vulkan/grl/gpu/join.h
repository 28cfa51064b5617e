/* SPDX-License-Identifier: MIT */

/* Binary nodes are finished from the bottom up, by joining clusters. Each join
 * plans its node's collapse as well, which spares a pass over the tree.
 */

#pragma once

#include "collapse_queue.h"
#include "plan.h"

/* Writes the binary node at index. */
INLINE struct cluster
join_clusters(job_ref job, uint index, struct cluster left, struct cluster right, float scale,
              bool prefer_full_nodes)
{
   struct cluster joined;
   joined.child = index;
   joined.box = box_union(left.box, right.box);
   joined.leaf_count = left.leaf_count + right.leaf_count;
   const uint plan = plan_slots(&joined, left, right, scale, prefer_full_nodes);

   *(global uint4 *)&job->nodes[index] = (uint4)(left.child, right.child, joined.leaf_count, plan);
   store_box(&job->node_boxes[index], joined.box);
   for (uint i = 0; i < GRL_SLOT_COSTS; i++)
      job->costs[index].slots[i] = joined.costs[i];
   return joined;
}

INLINE void
join_children(job_ref job, uint node, uint left, uint right, float scale)
{
   join_clusters(job, node, load_cluster(job, left), load_cluster(job, right), scale, false);
}

INLINE global struct grl_open_node *
open_node_at(job_ref job, uint node)
{
   return (global struct grl_open_node *)&job->nodes[node];
}

INLINE void
open_node(job_ref job, uint node, uint left, uint right, uint open_children, uint parent)
{
   *(global uint4 *)open_node_at(job, node) = (uint4)(left, right, open_children, parent);
}

INLINE global struct grl_ready_nodes *
ready_nodes(job_ref job)
{
   return (global struct grl_ready_nodes *)job->builder_items;
}

/* Tells an open node that its child is finished. The last child to do so joins it,
 * and goes on to its parent. Returns the root, or GRL_NO_PARENT short of that.
 */
INLINE uint
join_ancestors(job_ref job, uint child, uint parent, float scale)
{
   while (parent != GRL_NO_PARENT) {
      device_release();
      if (atomic_dec(&open_node_at(job, parent)->open_children) > 1)
         return GRL_NO_PARENT;
      device_acquire();

      const struct grl_open_node open = *open_node_at(job, parent);
      join_children(job, parent, open.left, open.right, scale);
      child = parent;
      parent = open.parent;
   }
   return child;
}

/* Likewise from one of the job's ready nodes, if it has so many. */
INLINE uint
join_from_ready_node(job_ref job, uint index)
{
   uint root = GRL_NO_PARENT;
   if (index < ready_nodes(job)->count) {
      const uint node = ready_nodes(job)->nodes[index];
      const struct grl_open_node open = *open_node_at(job, node);
      const float scale = length_scale(job);
      join_children(job, node, open.left, open.right, scale);
      root = join_ancestors(job, node, open.parent, scale);
   }
   return root;
}
