/* SPDX-License-Identifier: MIT */

/* Records the updates of a call. */

#include "util/macros.h"

#include "grl_record.h"
#include "update.grl.h"

void
grl_record_updates(struct grl_batch *batch, const struct grl_item *items, uint32_t count)
{
   const struct grl_allocation updates =
      grl_allocate(batch, GRL_MEMORY_TABLE, count, sizeof(struct grl_update));
   const struct grl_allocation geometries = grl_allocate(
      batch, GRL_MEMORY_TABLE, grl_count_geometries(items, count), sizeof(struct grl_geometry));
   struct grl_spreader by_node = grl_spreader_create(batch, count);
   struct grl_spreader by_leaf = grl_spreader_create(batch, count);
   if (batch->out_of_memory)
      return;

   bool any_copied = false, any_large = false;
   uint64_t described = 0;
   for (uint32_t i = 0; i < count; i++) {
      const struct grl_build *build = items[i].build;
      const struct grl_layout layout = grl_get_layout(&items[i].shape);
      const uint64_t scratch = build->info->scratchData.deviceAddress;
      ((struct grl_update *)updates.map)[i] = (struct grl_update){
         .structure = build->destination,
         .counts = build->destination,
         .source = build->source,
         .node_boxes = scratch,
         .leaf_boxes = scratch + layout.leaf_boxes_B,
         .geometries = geometries.address + described * sizeof(struct grl_geometry),
         .geometry_count = build->info->geometryCount,
         .max_primitives = items[i].shape.max_primitives,
         .leaf_type = items[i].shape.leaf_type,
         .max_nodes = layout.max_nodes,
      };
      for (uint32_t g = 0; g < build->info->geometryCount; g++)
         ((struct grl_geometry *)geometries.map)[described++] = grl_describe_geometry(build, g, i);

      grl_spreader_add(&by_node, DIV_ROUND_UP(layout.max_nodes, GRL_FLAT_GROUP));
      grl_spreader_add(&by_leaf, DIV_ROUND_UP(items[i].shape.max_leaves, GRL_FLAT_GROUP));
      any_copied |= build->source != build->destination;
      any_large |= layout.max_nodes > GRL_FLAT_GROUP;
   }
   grl_begin_phase(batch, GRL_PHASE_ENCODE);
   grl_update_refit(batch, updates.address, by_leaf.spread, by_node.spread, any_copied, any_large);
}
