/* SPDX-License-Identifier: MIT */

#include "grl_run.h"

#include "util/macros.h"

/* Enough to fill a GPU; a group goes on to other roots. */
#define MAX_COLLAPSE_GROUPS 8192

struct tier {
   uint64_t max_roots;
   uint64_t likely_roots;
};

/* Returns how many threads gather the build's leaves. A geometry shares a group with those before
 * it only if it fits there whole.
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

static uint64_t
allocate_roots(struct grl_batch *batch, uint64_t count)
{
   if (count == 0)
      return 0;
   return grl_allocate(batch, GRL_MEMORY_KERNEL, count, sizeof(struct grl_collapse_root)).address;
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
      const struct tier tier = size_tier(items, count, t);
      described->roots[t] = allocate_roots(batch, tier.max_roots);
      run.collapse_groups[t] = MIN2(tier.likely_roots, MAX_COLLAPSE_GROUPS);
   }

   run.call = call.address;
   run.by_primitive = by_primitive.spread;
   run.by_instance = by_instance.spread;
   return run;
}
