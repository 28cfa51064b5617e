/* SPDX-License-Identifier: MIT */

/* Records the builds of a call: describes them in tables, sizes the queues that
 * they share, and runs each stage once for them all.
 */

#include "util/macros.h"

#include "build.grl.h"
#include "fast.grl.h"
#include "grl_record.h"
#include "grl_sah.h"
#include "grl_sort.h"
#include "sah.grl.h"

/* What start_builds() clears. */
struct counters {
   struct grl_sah_counters sah;
   uint32_t root_counts[GRL_TIERS];
};

/* Enough to fill a GPU; a group goes on to other roots. */
#define MAX_COLLAPSE_GROUPS 8192

struct tier {
   uint64_t max_roots;
   uint64_t likely_roots;
};

static struct grl_job
describe_job(const struct grl_item *item, uint64_t geometries, bool fast)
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
      .leaf_entries = scratch + layout.leaf_entries_B,
      .refit_entries = scratch + layout.refit_entries_B,
      .builder_items = structure + layout.builder_items_B,
      .builder_state = scratch + layout.builder_state_B,
      .geometries = geometries,
      .geometry_count = item->build->info->geometryCount,
      .max_leaves = item->shape.max_primitives,
      .leaf_type = item->shape.leaf_type,
      .flags = item->shape.flags,
      .uses_fast_builder = fast,
   };
}

static struct grl_spread
spread_leaves(struct grl_batch *batch, const struct grl_item *items, uint32_t count,
              uint32_t leaves_a_group)
{
   struct grl_spreader spreader = grl_spreader_create(batch, count);
   for (uint32_t i = 0; i < count && !batch->out_of_memory; i++)
      grl_spreader_add(&spreader,
                       MAX2(DIV_ROUND_UP(items[i].shape.max_primitives, leaves_a_group), 1));
   return spreader.spread;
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
      const uint64_t leaves = items[i].shape.max_primitives;
      if (tier == 0 || leaves > most_below) {
         const uint64_t above_a_depth = leaves / (most_leaves + 1);
         size.max_roots += 1 + (GRL_NODE_WIDTH - 1) * GRL_MAX_DEPTH * above_a_depth;
         size.likely_roots += 1 + GRL_NODE_WIDTH * above_a_depth;
      }
   }
   return size;
}

static void
record_sah(struct grl_batch *batch, uint64_t call, uint64_t counters, const struct grl_item *items,
           uint32_t count)
{
   /* Each split adds a subtree. The halving after the last SAH level makes
    * fewer tasks than two full levels would.
    */
   uint64_t max_subtrees = 0, max_chunks = 0;
   for (uint32_t i = 0; i < count; i++) {
      const uint64_t leaves = items[i].shape.max_primitives;
      const uint64_t tasks_a_level = leaves / (GRL_SUBTREE_LEAVES + 1);
      max_subtrees += 1 + (GRL_SAH_LEVELS + 2) * tasks_a_level;
      max_chunks += leaves / GRL_CHUNK_LEAVES + tasks_a_level;
   }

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
   grl_sah_build(batch, call, count, queues.address, counters, sync);
}

static void
record_fast(struct grl_batch *batch, uint64_t call, const struct grl_item *items, uint32_t first,
            uint32_t count)
{
   const struct grl_spread by_tile = spread_leaves(batch, items + first, count, GRL_SORT_TILE);

   grl_fast_morton_codes(batch, call, first, by_tile);
   for (uint32_t pass = 0; pass < GRL_SORT_PASSES; pass++)
      grl_fast_sort_pass(batch, call, first, by_tile, pass);
   grl_fast_cluster(batch, call, first, spread_leaves(batch, items + first, count, GRL_FLAT_GROUP));
}

void
grl_record_builds(struct grl_batch *batch, const struct grl_item *items, uint32_t count,
                  uint32_t sah_count)
{
   const uint64_t geometry_count = grl_count_geometries(items, count);
   const struct grl_allocation jobs =
      grl_allocate(batch, GRL_MEMORY_TABLE, count, sizeof(struct grl_job));
   const struct grl_allocation geometries =
      grl_allocate(batch, GRL_MEMORY_TABLE, geometry_count, sizeof(struct grl_geometry));
   const struct grl_allocation call =
      grl_allocate(batch, GRL_MEMORY_TABLE, 1, sizeof(struct grl_call));
   const uint64_t counters =
      grl_allocate(batch, GRL_MEMORY_KERNEL, 1, sizeof(struct counters)).address;
   struct grl_spreader by_geometry = grl_spreader_create(batch, geometry_count);
   if (batch->out_of_memory)
      return;

   for (uint32_t i = 0; i < count; i++) {
      const uint64_t first =
         geometries.address + by_geometry.spread.items * sizeof(struct grl_geometry);
      ((struct grl_job *)jobs.map)[i] = describe_job(&items[i], first, i >= sah_count);
      for (uint32_t g = 0; g < items[i].build->info->geometryCount; g++) {
         const struct grl_geometry geometry = grl_describe_geometry(items[i].build, g, i);
         ((struct grl_geometry *)geometries.map)[by_geometry.spread.items] = geometry;
         grl_spreader_add(&by_geometry, DIV_ROUND_UP(geometry.count, GRL_FLAT_GROUP));
      }
   }

   struct tier tiers[GRL_TIERS];
   struct grl_call *described = call.map;
   described->jobs = jobs.address;
   described->root_counts = counters + offsetof(struct counters, root_counts);
   for (uint32_t t = 0; t < GRL_TIERS; t++) {
      tiers[t] = size_tier(items, count, t);
      described->roots[t] = grl_allocate(batch, GRL_MEMORY_KERNEL, tiers[t].max_roots,
                                         sizeof(struct grl_collapse_root))
                               .address;
   }

   grl_build_leaves(batch, call.address, count, counters,
                    sizeof(struct counters) / sizeof(uint32_t), geometries.address,
                    by_geometry.spread);
   if (sah_count > 0)
      record_sah(batch, call.address, counters + offsetof(struct counters, sah), items, sah_count);
   if (sah_count < count)
      record_fast(batch, call.address, items, sah_count, count - sah_count);
   for (uint32_t t = GRL_TIERS; t-- > 0;) {
      if (tiers[t].max_roots > 0)
         grl_build_collapse(batch, call.address, t,
                            MIN2(tiers[t].likely_roots, MAX_COLLAPSE_GROUPS));
   }
   grl_build_finish(batch, call.address, spread_leaves(batch, items, count, GRL_FLAT_GROUP));
}
