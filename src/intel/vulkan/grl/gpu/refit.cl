/* SPDX-License-Identifier: MIT */

/* Updates, with a thread for each node and no pass for each level.
 *
 * First each thread rewrites its node's leaves, and boxes are carried to the
 * root: a node and its inner children each arrive at it by an atomic, and the
 * last takes the union on. Then all nodes are quantised anew.
 */

#include "grid.h"
#include "job.h"
#include "leaf_block.h"

#define ARRIVAL_BITS ((1u << GRL_INNER_CHILDREN_SHIFT) - 1)

typedef GRL_TABLE(struct grl_update) update_ref;

INLINE global struct grl_refit_entry *
entries_of(update_ref update)
{
   global struct grl_header *structure = update->structure;
   return refit_table(structure, structure->block_count, structure->instance_count);
}

/* Nothing is written for a structure that the update cannot belong to. */
INLINE uint
nodes_to_refit(update_ref update)
{
   const global struct grl_header *header = update->structure;
   const bool matches = header->flags & GRL_STRUCTURE_UPDATABLE &&
                        header->geometry_count == update->geometry_count &&
                        header->node_count <= update->max_nodes;
   return matches ? header->node_count : 0;
}

INLINE uint
child_blocks(uint child_byte)
{
   return child_byte & ((1 << GRL_CHILD_TYPE_SHIFT) - 1);
}

INLINE bool
is_leaf(uint child_byte)
{
   return child_byte >> GRL_CHILD_TYPE_SHIFT != GRL_BLOCK_NODE;
}

INLINE struct box
refit_leaf(update_ref update, uint block, uint leaf_type)
{
   /* A quad's and a procedural leaf's indices lie in their first four words. */
   global void *leaf = block_at(update->structure, block);
   const uint4 words = *(global uint4 *)leaf;
   uint geometry = words.y & GRL_LEAF_INDEX_BITS;
   uint primitive = leaf_type == GRL_BLOCK_QUAD ? words.z : words.w;
   if (leaf_type == GRL_BLOCK_INSTANCE) {
      geometry = 0;
      primitive = ((global struct grl_instance *)leaf)->instance_index;
   }

   const struct box box =
      write_leaf_block(leaf, leaf_type, &update->geometries[geometry], primitive, words.w);
   if (leaf_type != GRL_BLOCK_QUAD)
      store_box(&update->leaf_boxes[block], box);
   return box;
}

INLINE struct box
refit_leaves(update_ref update, uint block)
{
   const global struct grl_node *node = block_at(update->structure, block);
   struct box box = empty_box();
   block += node->child_offset_blocks;
   for (uint slot = 0; slot < GRL_NODE_WIDTH; slot++) {
      const uint child = node->child[slot];
      if (is_leaf(child))
         box = box_union(box, refit_leaf(update, block, child >> GRL_CHILD_TYPE_SHIFT));
      block += child_blocks(child);
   }
   return box;
}

/* The last to arrive leaves the count as it found it, for the next update. */
INLINE void
carry_to_root(update_ref update, uint index)
{
   global struct grl_refit_entry *entries = entries_of(update);
   global struct grl_box *boxes = update->node_boxes;
   for (;;) {
      global struct grl_refit_entry *entry = &entries[index];
      const uint parent = entry->parent, first = entry->first_inner_child;
      device_release();
      const uint arrivals = atomic_inc(&entry->arrivals);
      const uint inner_children = arrivals >> GRL_INNER_CHILDREN_SHIFT;
      if ((arrivals & ARRIVAL_BITS) != inner_children)
         return;
      device_acquire();
      entry->arrivals = arrivals & ~ARRIVAL_BITS;

      struct box box = load_box(&boxes[index]);
      for (uint child = first; child < first + inner_children; child++)
         box = box_union(box, load_box(&boxes[child]));
      store_box(&boxes[index], box);

      if (index == 0)
         return;
      index = parent;
   }
}

INLINE void
refit_node_box(update_ref update, uint index)
{
   const global struct grl_refit_entry *entry = &entries_of(update)[index];
   store_box(&update->node_boxes[index], refit_leaves(update, entry->block));
   if (entry->first_inner_child != 0 || index != 0)
      carry_to_root(update, entry->first_inner_child ? index : entry->parent);
}

INLINE void
quantise_node(update_ref update, uint index)
{
   const global struct grl_refit_entry *entry = &entries_of(update)[index];
   global struct grl_node *node = block_at(update->structure, entry->block);
   const struct box bounds = load_box(&update->node_boxes[index]);
   const struct grid grid = grid_over(bounds);
   const int child_offset = node->child_offset_blocks;
   if (index == 0)
      store_box(&update->structure->bounds, bounds);

   uint words[sizeof(node->planes) / sizeof(uint)];
   for (uint i = 0; i < sizeof(words) / sizeof(uint); i++)
      words[i] = 0;
   uint block = entry->block + child_offset, inner = entry->first_inner_child;
#pragma unroll
   for (uint slot = 0; slot < GRL_NODE_WIDTH; slot++) {
      const uint child = node->child[slot];
      struct planes planes = invalid_planes();
      if (child_blocks(child)) {
         struct box box;
         if (child >> GRL_CHILD_TYPE_SHIFT == GRL_BLOCK_QUAD)
            box = stored_quad_box(block_at(update->structure, block));
         else
            box =
               load_box(is_leaf(child) ? &update->leaf_boxes[block] : &update->node_boxes[inner++]);
         planes = quantise(grid, box);
      }
      block += child_blocks(child);

      const uint rows[6] = {planes.lower.x, planes.upper.x, planes.lower.y,
                            planes.upper.y, planes.lower.z, planes.upper.z};
#pragma unroll
      for (uint row = 0; row < 6; row++) {
         const uint byte = row * GRL_NODE_WIDTH + slot;
         words[byte / 4] |= rows[row] << byte % 4 * 8;
      }
   }

   write_grid(node, grid, child_offset);
   *(global uint *)node->planes = words[0];
   ((global uint4 *)node)[2] = (uint4)(words[1], words[2], words[3], words[4]);
   ((global uint4 *)node)[3] = (uint4)(words[5], words[6], words[7], words[8]);
}

/* A tree that fits one group is finished here. */
KERNEL(GRL_FLAT_GROUP) refit_boxes(update_ref updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   const update_ref update = &updates[share.item];
   const uint index = share.group * GRL_FLAT_GROUP + local_id(), nodes = nodes_to_refit(update);
   if (index < nodes)
      refit_node_box(update, index);

   if (nodes <= GRL_FLAT_GROUP) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (index < nodes)
         quantise_node(update, index);
   }
}

KERNEL(GRL_FLAT_GROUP) quantise_nodes(update_ref updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   const update_ref update = &updates[share.item];
   const uint index = share.group * GRL_FLAT_GROUP + local_id(), nodes = nodes_to_refit(update);
   if (index < nodes && nodes > GRL_FLAT_GROUP)
      quantise_node(update, index);
}
