/* SPDX-License-Identifier: MIT */

/* Records the updates of a call. */

#include "util/macros.h"

#include "grl_record.h"
#include "update.grl.h"

/* Few trees have more nodes than this gives. The groups of one that does go round again. */
#define PRIMITIVES_A_GROUP (3 * GRL_REFIT_NODES)

static uint32_t
count_groups(const struct grl_item *item)
{
   const uint32_t primitives = item->shape.max_primitives;

   /* One group needs no wait between its copy and its refit. */
   if (item->build->source != item->build->destination && primitives <= GRL_SMALL_PRIMITIVES)
      return 1;
   return MAX2(DIV_ROUND_UP(primitives, PRIMITIVES_A_GROUP), 1);
}

static struct grl_update
describe_update(const struct grl_item *item, uint64_t geometries)
{
   const struct grl_build *build = item->build;
   const struct grl_layout layout = grl_get_layout(&item->shape);
   const uint64_t scratch = build->info->scratchData.deviceAddress;
   return (struct grl_update){
      .structure = build->destination,
      .source = build->source,
      .counts = build->source,
      .node_boxes = scratch,
      .leaf_boxes = scratch + layout.leaf_boxes_B,
      .geometries = geometries,
      .structure_B = build->destination_B ? build->destination_B : UINT64_MAX,
      .geometry_count = build->info->geometryCount,
      .max_primitives = item->shape.max_primitives,
      .max_nodes = layout.sizes.update_scratch_B ? layout.max_nodes : 0,
      .leaf_type = item->shape.leaf_type,
      .groups = count_groups(item),
   };
}

void
grl_record_updates(struct grl_batch *batch, const struct grl_item *items, uint32_t count)
{
   const struct grl_allocation updates =
      grl_allocate(batch, GRL_MEMORY_TABLE, count, sizeof(struct grl_update));
   const struct grl_allocation geometries = grl_allocate(
      batch, GRL_MEMORY_TABLE, grl_count_geometries(items, count) + 1, sizeof(struct grl_geometry));
   struct grl_spreader by_update = grl_spreader_create(batch, count);
   if (batch->out_of_memory)
      return;

   bool any_large_copy = false, any_of_type[GRL_BLOCK_QUAD + 1] = {false};
   uint64_t described = 0;
   for (uint32_t i = 0; i < count; i++) {
      const struct grl_build *build = items[i].build;
      const struct grl_update update =
         describe_update(&items[i], geometries.address + described * sizeof(struct grl_geometry));
      ((struct grl_update *)updates.map)[i] = update;
      for (uint32_t g = 0; g < build->info->geometryCount; g++)
         ((struct grl_geometry *)geometries.map)[described++] = grl_describe_geometry(build, g);

      grl_spreader_add(&by_update, update.groups);
      any_large_copy |= update.source != update.structure && update.groups > 1;
      any_of_type[update.leaf_type] = true;
   }

   /* An update without geometries still reads its first, and ignores it. */
   ((struct grl_geometry *)geometries.map)[described] = (struct grl_geometry){0};

   grl_begin_phase(batch, GRL_PHASE_ENCODE);
   grl_update_refit(batch, updates.address, by_update.spread, any_large_copy,
                    any_of_type[GRL_BLOCK_QUAD], any_of_type[GRL_BLOCK_PROCEDURAL],
                    any_of_type[GRL_BLOCK_INSTANCE]);
}
