/* SPDX-License-Identifier: MIT */

/* Sizes the queues and dispatches of each stage. */

#include "grl_stages.h"

#include "util/macros.h"

#include "best.grl.h"
#include "build.grl.h"
#include "fast.grl.h"
#include "gpu/grl_best.h"
#include "grl_sort.h"
#include "sah.grl.h"

/* Gives each job a group at least, and enough for up to max_leaves of its leaves. */
static struct grl_spread
spread_leaves(const struct grl_run *run, struct grl_jobs jobs, uint32_t leaves_a_group,
              uint32_t max_leaves)
{
   struct grl_spreader spreader = grl_spreader_create(run->batch, jobs.count);
   for (uint32_t i = 0; i < jobs.count && !run->batch->out_of_memory; i++) {
      const uint32_t leaves = MIN2(run->items[jobs.first + i].shape.max_leaves, max_leaves);
      grl_spreader_add(&spreader, MAX2(DIV_ROUND_UP(leaves, leaves_a_group), 1));
   }
   return spreader.spread;
}

void
grl_stage_small(const struct grl_run *run)
{
   grl_begin_phase(run->batch, GRL_PHASE_ENCODE);
   grl_build_small(run->batch, run->call, run->count);
}

void
grl_stage_leaves(const struct grl_run *run)
{
   grl_begin_phase(run->batch, GRL_PHASE_LEAVES);
   grl_build_leaves(run->batch, run->call, run->count, run->counters,
                    sizeof(struct grl_run_counters) / sizeof(uint32_t), run->by_primitive,
                    run->by_instance);
}

void
grl_stage_rework(const struct grl_run *run, struct grl_jobs jobs)
{
   struct grl_spreader by_draft = grl_spreader_create(run->batch, jobs.count);
   struct grl_spreader by_piece = grl_spreader_create(run->batch, jobs.count);
   if (run->batch->out_of_memory)
      return;

   /* A split leaf has at most twice as many pieces as it adds leaves. */
   for (uint32_t i = 0; i < jobs.count; i++) {
      const struct grl_shape *shape = &run->items[jobs.first + i].shape;
      const uint32_t drafts = shape->leaf_type == GRL_BLOCK_QUAD ? shape->max_primitives : 0;
      const uint32_t splits =
         shape->flags & GRL_STRUCTURE_UPDATABLE ? 0 : drafts / GRL_LEAVES_A_SPLIT;
      grl_spreader_add(&by_draft, DIV_ROUND_UP(drafts, GRL_FLAT_GROUP));
      grl_spreader_add(&by_piece, DIV_ROUND_UP(2 * splits, GRL_PIECE_GROUP));
   }
   grl_best_rework(run->batch, run->call, jobs.first, by_draft.spread, by_piece.spread);
}

/* Each cut adds a subtree, and the cuts at one depth are of disjoint tasks. The halving
 * after the last SAH level makes fewer than three full depths would.
 */
#define SUBTREES_A_TASK (GRL_SAH_LEVELS * GRL_LEVEL_CUTS + 3)
_Static_assert(sizeof(struct grl_span) * SUBTREES_A_TASK * (100000000 / (GRL_SUBTREE_LEAVES + 1)) <
                  128 << 20,
               "the subtrees of 100 million leaves must fit anv's largest allocation");

void
grl_stage_sah(const struct grl_run *run, uint32_t job_count)
{
   struct grl_batch *batch = run->batch;
   const uint64_t counters = run->counters + offsetof(struct grl_run_counters, sah);

   uint64_t max_subtrees = 0, max_chunks = 0;
   uint32_t first_tasks = 0, first_chunks = 0, most_leaves = 0;
   for (uint32_t i = 0; i < job_count; i++) {
      const uint64_t leaves = run->items[i].shape.max_leaves;
      const uint64_t tasks_a_level = leaves / (GRL_SUBTREE_LEAVES + 1);
      max_subtrees += 1 + SUBTREES_A_TASK * tasks_a_level;
      max_chunks += leaves / GRL_CHUNK_LEAVES + tasks_a_level;
      first_tasks += tasks_a_level > 0;
      first_chunks += tasks_a_level > 0 ? DIV_ROUND_UP(leaves, GRL_CHUNK_LEAVES) : 0;
      most_leaves = MAX2(most_leaves, leaves);
   }

   /* Pairs may halve the leaves, and then there may be no task at all. */
   const bool doubtful = most_leaves <= 2 * GRL_SUBTREE_LEAVES;

   const struct grl_allocation queues =
      grl_allocate(batch, GRL_MEMORY_TABLE, 1, sizeof(struct grl_sah_queues));
   const uint64_t subtrees =
      grl_allocate(batch, GRL_MEMORY_KERNEL, max_subtrees, sizeof(struct grl_span)).address;
   const uint64_t chunks =
      grl_allocate(batch, GRL_MEMORY_KERNEL, 2 * max_chunks, sizeof(struct grl_chunk)).address;
   const uint64_t sync = grl_allocate(batch, GRL_MEMORY_STREAMER, 1, sizeof(uint64_t)).address;
   if (batch->out_of_memory)
      return;

   *(struct grl_sah_queues *)queues.map = (struct grl_sah_queues){
      .counters = counters,
      .subtrees = subtrees,
      .even_chunks = chunks,
      .odd_chunks = chunks + max_chunks * sizeof(struct grl_chunk),
   };
   grl_begin_phase(batch, GRL_PHASE_TOP_DOWN);
   grl_sah_build(batch, run->call, job_count, first_tasks, first_chunks, doubtful, queues.address,
                 counters, sync);
}

void
grl_stage_fast(const struct grl_run *run, struct grl_jobs jobs)
{
   const struct grl_spread by_tile = spread_leaves(run, jobs, GRL_SORT_TILE, UINT32_MAX);

   grl_begin_phase(run->batch, GRL_PHASE_MORTON_CODES);
   grl_fast_morton_codes(run->batch, run->call, jobs.first, by_tile);
   grl_begin_phase(run->batch, GRL_PHASE_SORT);
   for (uint32_t pass = 0; pass < GRL_SORT_PASSES; pass++)
      grl_fast_sort_pass(run->batch, run->call, jobs.first, by_tile, pass);
   grl_fast_part_ties(run->batch, run->call, jobs.first, by_tile,
                      spread_leaves(run, jobs, GRL_LEAVES_A_TIE_GROUP, UINT32_MAX));
   grl_begin_phase(run->batch, GRL_PHASE_BOTTOM_UP);
   grl_fast_cluster(run->batch, run->call, jobs.first,
                    spread_leaves(run, jobs, GRL_FLAT_GROUP, UINT32_MAX));
}

void
grl_stage_reinsert(const struct grl_run *run, struct grl_jobs jobs)
{
   grl_begin_phase(run->batch, GRL_PHASE_BOTTOM_UP);
   grl_best_reinsert(run->batch, run->call, jobs.first, jobs.count);
}

void
grl_stage_plan(const struct grl_run *run, struct grl_jobs jobs, uint32_t max_ready_nodes)
{
   grl_build_plan(run->batch, run->call, jobs.first,
                  spread_leaves(run, jobs, GRL_FLAT_GROUP, max_ready_nodes));
}

void
grl_stage_collapse(const struct grl_run *run)
{
   grl_begin_phase(run->batch, GRL_PHASE_ENCODE);
   for (uint32_t t = GRL_TIERS; t-- > 0;) {
      if (run->collapse_groups[t] > 0)
         grl_build_collapse(run->batch, run->call, t, run->collapse_groups[t]);
   }
}

void
grl_stage_finish(const struct grl_run *run)
{
   const struct grl_jobs all = {0, run->count};
   grl_build_finish(run->batch, run->call, spread_leaves(run, all, GRL_FLAT_GROUP, UINT32_MAX));
}
