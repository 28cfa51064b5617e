/* SPDX-License-Identifier: MIT */

/* Takes a small build through all its stages in one group, so that it is one dispatch
 * with no wait, and overlaps with its neighbours.
 */

#define ALL_STAGES
#define GROUP GRL_FLAT_GROUP

#include "collapse.h"
#include "finish.h"
#include "gather.h"
#include "gather_instances.h"
#include "pieces.h"
#include "reinsert.h"
#include "rework.h"
#include "sah_subtree.h"

_Static_assert(GRL_SMALL_PRIMITIVES <= GROUP, "each primitive has a thread");
_Static_assert(2 * (GROUP / GRL_LEAVES_A_SPLIT) <= GRL_PIECE_GROUP, "each piece has a thread");
_Static_assert(GROUP <= GRL_SUBTREE_LEAVES, "a small build is one subtree");
_Static_assert(GRL_SUBTREE_LEAVES <= GRL_TIER_0_LEAVES, "a small build has one tier");

struct stages {
   uint job;
   union {
      struct gathering gathering;
      struct instance_gathering instances;
      struct wishes wishes;
      struct listing listing;
      struct polygons polygons;
      struct atomic_box samples[SAMPLES];
      struct subtree subtree;
      struct {
         struct crown crown;
         struct claims claims;
      } reinsertion;
      struct queue queue;
   };
};
ASSERT_LOCAL(sizeof(struct stages));

/* Waits for the stage before. The job is loaded anew by way of local memory, or the compiler
 * would keep all of it in registers through every stage.
 */
INLINE struct grl_job
next_stage(call_ref call, local struct stages *stages)
{
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
   struct grl_job job = load_job(call, stages->job);
   job.max_leaves = min(job.max_leaves, (uint)GROUP);
   return job;
}

INLINE void
make_leaves(call_ref call, local struct stages *stages)
{
   struct grl_job job = next_stage(call, stages);
   if (job.gather_threads == 0)
      return;

   if (job.leaf_type == GRL_BLOCK_INSTANCE)
      gather_instances_from(&job, &stages->instances, 0);
   else
      gather_primitives(&job, &stages->gathering, 0);
   if (!has_drafts(&job))
      return;

   job = next_stage(call, stages);
   pair_drafts_from(&job, &stages->wishes, 0);
   job = next_stage(call, stages);
   list_drafts_from(&job, &stages->listing, 0);
   job = next_stage(call, stages);
   if (local_id() < job.progress->piece_count)
      cut_piece(&job, &stages->polygons, local_id());
}

/* Of more leaves than fit one node. */
INLINE void
make_binary_tree(call_ref call, local struct stages *stages)
{
   struct grl_job job = next_stage(call, stages);
   if (job_leaf_count(&job) <= GRL_NODE_WIDTH)
      return;

   const struct box core = find_core(sampled_leaf(&job, GROUP), stages->samples);
   note_scales(&job, job_bounds(&job), core, GROUP);

   job = next_stage(call, stages);
   if (local_id() == 0) {
      const struct grl_span whole = {stages->job, 0, job_leaf_count(&job), GRL_NO_PARENT};
      stages->subtree.span = whole;
      store_box(subtree_centers(&job, whole), job_bounds(&job));
      job.progress->tree.root = span_child(whole);
   }

   job = next_stage(call, stages);
   build_subtree(&job, &stages->subtree);
   if (job.builder != GRL_BUILDER_BEST)
      return;

   job = next_stage(call, stages);
   reinsert_crown(&job, &stages->reinsertion.crown, &stages->reinsertion.claims);

   job = next_stage(call, stages);
   const uint root = join_from_ready_node(&job, local_id());
   if (root != GRL_NO_PARENT)
      job.progress->tree.root = root;
}

/* A group for each job. */
KERNEL(GROUP) build_small(call_ref call)
{
   local struct stages stages;

   struct grl_job job = load_job(call, group_id());
   start_job(&job);
   if (local_id() == 0)
      stages.job = group_id();

   make_leaves(call, &stages);
   make_binary_tree(call, &stages);

   job = next_stage(call, &stages);
   if (local_id() == 0) {
      const uint count = job_leaf_count(&job);
      if (count <= GRL_NODE_WIDTH)
         job.progress->tree.root = build_trivial_tree(&job, count);
      write_pending_root(&job, job.progress->tree.root);
   }

   next_stage(call, &stages);
   collapse_root(call, &stages.queue, (struct grl_collapse_root){stages.job, 0}, 0);

   job = next_stage(call, &stages);
   finish_from(&job, 0);
}
