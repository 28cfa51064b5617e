/* SPDX-License-Identifier: MIT */

#define GROUP TUNED(64, 256)

#include "sah_subtree.h"

ASSERT_GROUP(GROUP);

/* A group for each queued subtree. */
KERNEL(GROUP) build_subtrees(call_ref call, queues_ref queues)
{
   local struct subtree tree;

   if (local_id() == 0)
      tree.span = queues->subtrees[group_id()];
   barrier(CLK_LOCAL_MEM_FENCE);

   const struct grl_job loaded = load_job(call, tree.span.job), *job = &loaded;
   build_subtree(job, &tree);

   /* The ancestors need only the root, which this thread wrote. */
   if (local_id() == 0) {
      const uint root =
         join_ancestors(job, span_child(tree.span), tree.span.parent_and_flags & GRL_SPAN_PARENT,
                        length_scale(job));
      if (root != GRL_NO_PARENT && job->builder == GRL_BUILDER_BEST)
         job->progress->tree.root = root;
      else if (root != GRL_NO_PARENT)
         publish_tree(call, tree.span.job, root);
   }
}
