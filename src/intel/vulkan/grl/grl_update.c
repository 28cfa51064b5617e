/* SPDX-License-Identifier: MIT */

/* Records the updates of a call. */

#include "util/macros.h"

#include "grl_record.h"
#include "update.grl.h"

#define SPARE_LEAVES 1024

/* Games update with fewer primitives than they built with. The destination's size bounds those,
 * but vkd3d-proton gives each structure the rest of its buffer, so idle threads are capped too.
 */
static struct grl_shape
largest_stored(const struct grl_item *item)
{
   const uint64_t least_leaf_B = GRL_BLOCK_B + sizeof(uint32_t),
                  room_B = item->build->destination_B;
   struct grl_shape shape = item->shape;

   shape.flags |= GRL_STRUCTURE_UPDATABLE;
   const uint64_t needed_B = grl_get_layout(&shape).sizes.structure_B;
   const uint64_t leaves = room_B < needed_B
                              ? room_B / least_leaf_B
                              : shape.max_leaves + DIV_ROUND_UP(room_B - needed_B, least_leaf_B);
   shape.max_leaves = MAX3(shape.max_leaves, MIN2(leaves, 2 * shape.max_leaves + SPARE_LEAVES), 1);
   return shape;
}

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

   bool any_copied = false, any_large = false, any_unsure = false;
   uint64_t described = 0;
   for (uint32_t i = 0; i < count; i++) {
      const struct grl_build *build = items[i].build;
      const struct grl_layout layout = grl_get_layout(&items[i].shape);
      const struct grl_shape stored = largest_stored(&items[i]);
      const uint32_t leaf_groups = DIV_ROUND_UP(stored.max_leaves, GRL_FLAT_GROUP);
      const uint32_t node_groups = DIV_ROUND_UP(grl_get_layout(&stored).max_nodes, GRL_FLAT_GROUP);

      /* Only then can the stored tree be larger than the scratch allows. */
      const bool unsure =
         !layout.sizes.update_scratch_B ||
         (build->destination_B && build->destination_B != layout.sizes.structure_B);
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
         .max_nodes = layout.sizes.update_scratch_B ? layout.max_nodes : 0,
         .structure_B = build->destination_B ? build->destination_B : UINT64_MAX,
         .leaf_threads = unsure ? leaf_groups * GRL_FLAT_GROUP : 0,
         .node_threads = unsure ? node_groups * GRL_FLAT_GROUP : 0,
      };
      for (uint32_t g = 0; g < build->info->geometryCount; g++)
         ((struct grl_geometry *)geometries.map)[described++] = grl_describe_geometry(build, g, i);

      grl_spreader_add(&by_node, node_groups);
      grl_spreader_add(&by_leaf, leaf_groups);
      any_unsure |= unsure;
      any_copied |= build->source != build->destination;
      any_large |= layout.max_nodes > GRL_FLAT_GROUP;
   }
   grl_begin_phase(batch, GRL_PHASE_ENCODE);
   grl_update_refit(batch, updates.address, by_leaf.spread, by_node.spread, any_copied, any_large,
                    any_unsure);
}
