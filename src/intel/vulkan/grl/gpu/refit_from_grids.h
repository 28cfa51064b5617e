/* SPDX-License-Identifier: MIT */

/* Games also update with fewer primitives than they built with, and size the scratch for those.
 * Such an update uses none: the last to arrive at a node quantises it, from its children's grids.
 */

#pragma once

#include "refit.h"

/* Its children's planes span it. Those of a child with nothing active are 0. */
INLINE struct box
decoded_box(const global struct grl_node *node)
{
   float3 last = BYTE_BIAS;
   for (uint slot = 0; slot < GRL_NODE_WIDTH && node->child[slot]; slot++)
      last = fmax(last, planes_of(node, 1, slot));

   const struct grid grid = load_grid(node);
   const float3 upper = fma(last - BYTE_BIAS, grid_step(grid), grid.origin);
   return last.x != BYTE_BIAS ? clamped_box(grid.origin, upper) : empty_box();
}

INLINE struct box
box_without_scratch(update_ref update, struct children child)
{
   const global void *block = block_at(update->structure, child.block);
   const global struct grl_procedural *aabb = block;
   struct box box = empty_box();

   if (!child_is_leaf(child)) {
      box = decoded_box(block);
   } else if (has_quads(update)) {
      box = stored_quad_box(block);
   } else if (leaf_mask(block) && !has_instances(update)) {
      const uint geometry = aabb->header.geometry_index_and_flags & GRL_LEAF_INDEX_BITS;
      box = load_aabb(open_input(&update->geometries[geometry]), aabb->primitive_index[0]);
   } else if (leaf_mask(block)) {
      const uint index = ((const global struct grl_instance *)block)->instance_index;
      const instance_ref instance = find_instance(open_input(update->geometries), index);
      box = transformed_box(instance->rows, load_box(&instanced_structure(instance)->bounds));
   }
   return box;
}

/* One pass over the children finds the grid, and a second puts them on it. */
INLINE void
refit_node_from_grids(update_ref update, uint block)
{
   global struct grl_node *node = block_at(update->structure, block);
   struct box bounds = empty_box();
   uint mask = 0;

   for (uint slot = 0; slot < GRL_NODE_WIDTH && node->child[slot]; slot++) {
      const struct children child = child_in_slot(update, block, slot);
      const global struct grl_node *below = block_at(update->structure, child.block);
      mask |= child_is_leaf(child) ? leaf_mask((const global void *)below) : below->mask;
      bounds = box_union(bounds, box_without_scratch(update, child));
   }
   refit_grid(update, block, bounds, mask);

   for (uint slot = 0; slot < GRL_NODE_WIDTH && node->child[slot]; slot++) {
      const struct box box = box_without_scratch(update, child_in_slot(update, block, slot));
      write_planes(node, slot, quantise(load_grid(node), box));
   }
}

/* The entry's leaves have been rewritten. */
INLINE void
refit_from_grids(update_ref update, uint entry)
{
   uint inner_children;
   while (entry != NO_ENTRY && arrives_last(&update->entries[entry], &inner_children)) {
      refit_node_from_grids(update, update->entries[entry].block);
      entry = entry != 0 ? update->entries[entry].parent : NO_ENTRY;
   }
}
