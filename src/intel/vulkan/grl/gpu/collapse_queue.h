/* SPDX-License-Identifier: MIT */

/* The nodes that wait for a dispatch of the collapse. */

#pragma once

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

/* A builder's last step. */
INLINE void
publish_tree(call_ref call, uint job_index, uint root)
{
   const struct grl_job loaded = load_job(call, job_index), *job = &loaded;
   const uint leaf_count = job_leaf_count(job);
   job->progress->tree.root = root;

   global struct grl_pending_node *node = block_at(job->structure, 0);
   store_box(&node->box, job_bounds(job));
   node->refit_entry = 0;
   node->parent_entry = 0;
   node->subtree = root;
   node->first = 0;
   node->count = leaf_count;
   node->depth = 1;
   queue_collapse_root(call, job_index, 0, leaf_count);
}
