/* SPDX-License-Identifier: MIT */

/* Describes a run of builds in tables, and sizes the queues and dispatches of each stage. */

#include "grl_stages.h"

#include "util/macros.h"

#include "best.grl.h"
#include "build.grl.h"
#include "fast.grl.h"
#include "gpu/grl_best.h"
#include "grl_sort.h"
#include "sah.grl.h"

/* Enough to fill a GPU; a group goes on to other roots. */
#define MAX_COLLAPSE_GROUPS 8192

struct tier {
   uint64_t max_roots;
   uint64_t likely_roots;
};

/* Returns how many threads gather their leaves. Geometries share a group where they fit it whole.
 */
static uint32_t
describe_geometries(const struct grl_build *build, struct grl_geometry *table)
{
   uint32_t place = 0, threads = 0;
   for (uint32_t i = 0; i < build->info->geometryCount; i++) {
      struct grl_geometry geometry = grl_describe_geometry(build, i);
      if (threads % GRL_FLAT_GROUP + geometry.count > GRL_FLAT_GROUP)
         threads = ALIGN_POT(threads, GRL_FLAT_GROUP);
      geometry.first_thread = threads;
      geometry.place |= place;
      table[i] = geometry;
      threads += geometry.count;
      place += geometry.count;
   }
   return threads;
}

static struct grl_job
describe_job(const struct grl_batch *batch, const struct grl_item *item, uint64_t geometries,
             uint32_t gather_threads)
{
   const struct grl_layout layout = grl_get_layout(&item->shape);
   const uint64_t scratch = item->build->info->scratchData.deviceAddress;
   const uint64_t structure = item->build->destination;
   return (struct grl_job){
      .structure = structure,
      .progress = scratch,
      .gathered = scratch,
      .leaves = scratch + layout.leaves_B,
      .nodes = scratch + layout.nodes_B,
      .node_boxes = scratch + layout.node_boxes_B,
      .costs = structure + layout.costs_B,
      .leaf_blocks = scratch + layout.leaf_blocks_B,
      .refit_entries = scratch + layout.refit_entries_B,
      .builder_items = structure + layout.builder_items_B,
      .builder_state = scratch + layout.builder_state_B,
      .geometries = geometries,
      .geometry_count = item->build->info->geometryCount,
      .max_leaves = item->shape.max_leaves,
      .leaf_type = item->shape.leaf_type,
      .flags = item->shape.flags,
      .builder = item->builder,
      .layout = batch->layout,
      .far_deltas = scratch + layout.far_deltas_B,
      .parents = scratch + layout.parents_B,
      .gather_threads = gather_threads,
   };
}

/* A tier gets a job's root, or children of its nodes above the tier. At any depth
 * those nodes share no leaves, and n of them have at most 5n + 1 other children.
 */
static struct tier
size_tier(const struct grl_item *items, uint32_t count, uint32_t tier)
{
   const uint64_t most_leaves = (uint64_t)GRL_TIER_0_LEAVES << tier * GRL_TIER_SHIFT;
   const uint64_t most_below = tier ? most_leaves >> GRL_TIER_SHIFT : 0;
   struct tier size = {0};
   for (uint32_t i = 0; i < count; i++) {
      const uint64_t leaves = items[i].shape.max_leaves;
      if (tier == 0 || leaves > most_below) {
         const uint64_t above_a_depth = leaves / (most_leaves + 1);
         size.max_roots += 1 + (GRL_NODE_WIDTH - 1) * GRL_MAX_DEPTH * above_a_depth;
         size.likely_roots += 1 + GRL_NODE_WIDTH * above_a_depth;
      }
   }
   return size;
}

struct grl_run
grl_describe_run(struct grl_batch *batch, const struct grl_item *items, uint32_t count)
{
   struct grl_run run = {.batch = batch, .items = items, .count = count};
   const struct grl_allocation jobs =
      grl_allocate(batch, GRL_MEMORY_TABLE, count, sizeof(struct grl_job));
   const struct grl_allocation geometries = grl_allocate(
      batch, GRL_MEMORY_TABLE, grl_count_geometries(items, count), sizeof(struct grl_geometry));
   const struct grl_allocation call =
      grl_allocate(batch, GRL_MEMORY_TABLE, 1, sizeof(struct grl_call));
   struct grl_spreader by_primitive = grl_spreader_create(batch, count);
   struct grl_spreader by_instance = grl_spreader_create(batch, count);
   run.counters =
      grl_allocate(batch, GRL_MEMORY_KERNEL, 1, sizeof(struct grl_run_counters)).address;
   if (batch->out_of_memory)
      return run;

   uint64_t first = 0;
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t threads =
         describe_geometries(items[i].build, (struct grl_geometry *)geometries.map + first);
      ((struct grl_job *)jobs.map)[i] = describe_job(
         batch, &items[i], geometries.address + first * sizeof(struct grl_geometry), threads);
      first += items[i].build->info->geometryCount;

      const uint32_t groups = DIV_ROUND_UP(threads, GRL_FLAT_GROUP);
      const bool instances = items[i].shape.leaf_type == GRL_BLOCK_INSTANCE;
      grl_spreader_add(&by_primitive, instances ? 0 : groups);
      grl_spreader_add(&by_instance, instances ? groups : 0);
   }

   struct grl_call *described = call.map;
   described->jobs = jobs.address;
   described->root_counts = run.counters + offsetof(struct grl_run_counters, root_counts);
   for (uint32_t t = 0; t < GRL_TIERS; t++) {
      const uint64_t roots = size_tier(items, count, t).max_roots;
      described->roots[t] =
         roots ? grl_allocate(batch, GRL_MEMORY_KERNEL, roots, sizeof(struct grl_collapse_root))
                    .address
               : 0;
   }

   run.call = call.address;
   run.by_primitive = by_primitive.spread;
   run.by_instance = by_instance.spread;
   return run;
}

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

   /* Pairs may halve the leaves. */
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
      const struct tier tier = size_tier(run->items, run->count, t);
      if (tier.max_roots > 0)
         grl_build_collapse(run->batch, run->call, t, MIN2(tier.likely_roots, MAX_COLLAPSE_GROUPS));
   }
}

void
grl_stage_finish(const struct grl_run *run)
{
   const struct grl_jobs all = {0, run->count};
   grl_build_finish(run->batch, run->call, spread_leaves(run, all, GRL_FLAT_GROUP, UINT32_MAX));
}
