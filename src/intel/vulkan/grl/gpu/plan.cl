/* SPDX-License-Identifier: MIT */

/* Plans the collapse of trees that no builder has just joined.
 *
 * A pass that changes a tree opens each node that it changes, and their ancestors.
 * This joins them again, starting from the open nodes that have no open child.
 */

#include "join.h"

/* A thread for each ready node of each job, the first of which is first_job. */
KERNEL(GRL_FLAT_GROUP)
plan_trees(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   const struct share share = find_share(first_groups, job_count);
   const uint job_index = first_job + share.item;
   const struct grl_job loaded = load_job(call, job_index), *job = &loaded;
   const uint index = share.group * GRL_FLAT_GROUP + local_id();
   const uint root = join_from_ready_node(job, index);
   if (root != GRL_NO_PARENT)
      publish_tree(call, job_index, root);
}
