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
