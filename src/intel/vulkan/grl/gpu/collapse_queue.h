/* SPDX-License-Identifier: MIT */

/* The nodes that wait for a dispatch of the collapse. */

#pragma once

#include "grid.h"
#include "job.h"

INLINE uint
tier_of(uint leaf_count)
{
   uint tier = 0;
   for (uint below = 0; below < GRL_TIERS - 1; below++)
      tier += leaf_count > GRL_TIER_0_LEAVES << below * GRL_TIER_SHIFT;
   return tier;
}

/* Leaves a node to the dispatch of the collapse for its tier. */
INLINE void
queue_collapse_root(call_ref call, uint job_index, uint block, uint leaf_count)
{
   const uint tier = tier_of(leaf_count);
   global struct grl_collapse_root *root = &call->roots[tier][atomic_inc(&call->root_counts[tier])];
   root->job = job_index;
   root->block = block;
}

/* Takes the two entries of a struct grl_pending_node, and its last four words. The masks
 * of a top level start empty.
 */
INLINE void
write_pending_node(job_ref job, uint block, struct box box, uint2 entries, uint4 leaves)
{
   const struct grid grid = grid_over(box);
   global uint4 *words = block_at(job->structure, block);
   words[0] = (uint4)(as_uint3(grid.origin), 0);
   words[1] =
      (uint4)(exponents_and_mask(grid, job->leaf_type == GRL_BLOCK_INSTANCE ? 0 : 0xff), entries);
   words[2] = leaves;
}

INLINE void
write_pending_root(job_ref job, uint root)
{
   const uint leaf_count = job_leaf_count(job);
   job->progress->tree.root = root;

   const uint allowance =
      GRL_WHOLE_SEAL * GRL_MAX_SEALS(leaf_count) * reciprocal_or_zero(leaf_count);
   write_pending_node(job, 0, job_bounds(job), 0,
                      (uint4)(root, 0, leaf_count, 1 | allowance << GRL_ALLOWANCE_SHIFT));
}

/* A builder's last step. */
INLINE void
publish_tree(call_ref call, uint job_index, uint root)
{
   const struct grl_job loaded = load_job(call, job_index), *job = &loaded;
   write_pending_root(job, root);
   queue_collapse_root(call, job_index, 0, job_leaf_count(job));
}
