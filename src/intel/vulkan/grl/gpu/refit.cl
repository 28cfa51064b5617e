/* SPDX-License-Identifier: MIT */

/* Updates, with no pass for each level.
 *
 * First the leaves are rewritten. Then boxes are carried to the root: a node and
 * its inner children each arrive at it by an atomic, and the last takes the union
 * on. Then the nodes that had to wait are quantised.
 */

#include "grid.h"
#include "job.h"
#include "leaf_block.h"

#define ARRIVAL_BITS ((1u << GRL_INNER_CHILDREN_SHIFT) - 1)

struct update {
   global struct grl_header *structure;
   global uint *leaf_blocks;
   global struct grl_refit_entry *entries;
   global struct grl_box *node_boxes;
   global struct grl_box *leaf_boxes;
   geometry_ref geometries;
   uint leaf_type;
   uint layout;
   uint leaf_count;
   uint node_count;
   uint index; /* of this thread's leaf or node */
};

typedef const struct update *update_ref;

/* A structure of another kind, or too large for the update, gets counts of 0. */
INLINE struct update
find_update(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   GRL_TABLE(struct grl_update) given = &updates[share.item];
   GRL_TABLE(struct grl_header) header = UNIFORM_POINTER(given, counts);
   const uint leaves = UNIFORM_WORD(header, leaf_count), nodes = UNIFORM_WORD(header, node_count);
   const uint blocks = UNIFORM_WORD(header, block_count);
   const uint matches =
      (UNIFORM_WORD(header, flags) & GRL_STRUCTURE_UPDATABLE) &
      (UNIFORM_WORD(header, geometry_count) == UNIFORM_WORD(given, geometry_count)) &
      (UNIFORM_WORD(header, leaf_type) == UNIFORM_WORD(given, leaf_type)) &
      (UNIFORM_WORD(header, primitive_count) <= UNIFORM_WORD(given, max_primitives)) &
      (nodes <= UNIFORM_WORD(given, max_nodes));

   struct update update;
   update.structure = UNIFORM_POINTER(given, structure);
   update.leaf_blocks = leaf_table(update.structure, blocks);
   update.entries = refit_table(update.structure, blocks, leaves);
   update.node_boxes = UNIFORM_POINTER(given, node_boxes);
   update.leaf_boxes = UNIFORM_POINTER(given, leaf_boxes);
   update.geometries = UNIFORM_POINTER(given, geometries);
   update.leaf_type = UNIFORM_WORD(header, leaf_type);
   update.layout = UNIFORM_WORD(header, layout);
   update.leaf_count = matches ? leaves : 0;
   update.node_count = matches ? nodes : 0;
   update.index = share.group * GRL_FLAT_GROUP + local_id();
   return update;
}

/* A thread for each leaf. */
KERNEL(GRL_FLAT_GROUP)
refit_leaves(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct update update = find_update(updates, first_groups, count);
   if (update.index >= update.leaf_count)
      return;

   /* A quad's and a procedural leaf's indices lie in their first four words. */
   const uint block = update.leaf_blocks[update.index];
   global void *leaf = block_at(update.structure, block);
   const uint4 words = *(global uint4 *)leaf;
   const bool is_instance = update.leaf_type == GRL_BLOCK_INSTANCE;

   const uint primitive = is_instance                          ? update.index
                          : update.leaf_type == GRL_BLOCK_QUAD ? words.z
                                                               : words.w;
   write_leaf_block(leaf, update.leaf_type, update.layout, update.geometries,
                    words.y & GRL_LEAF_INDEX_BITS, primitive, words.w, &update.leaf_boxes[block]);
}

/* Steps through a node's children. */
struct children {
   uint block;
   uint next_inner; /* a refit entry */
   uint2 bytes;     /* the next child's is the lowest */
};

INLINE uint
child_blocks(struct children children)
{
   return children.bytes.x & ((1 << GRL_CHILD_TYPE_SHIFT) - 1);
}

INLINE bool
child_is_leaf(struct children children)
{
   return (children.bytes.x & 0xff) >> GRL_CHILD_TYPE_SHIFT != GRL_BLOCK_NODE;
}

INLINE struct children
next_child(struct children children)
{
   children.block += child_blocks(children);
   children.next_inner += !child_is_leaf(children);
   children.bytes = (uint2)(children.bytes.x >> 8 | children.bytes.y << 24, children.bytes.y >> 8);
   return children;
}

INLINE struct children
first_child(update_ref update, uint block, uint first_inner)
{
   const global uint *words = block_at(update->structure, block);
   const uint4 head = vload4(0, words + 3);

   struct children children;
   children.block = block + head.x;
   children.next_inner = first_inner;
   children.bytes = (uint2)(head.z >> 16 | head.w << 16, head.w >> 16);

   /* They are visited in turn, and would each wait for memory. */
   for (struct children child = children; child_blocks(child); child = next_child(child)) {
      if (child_is_leaf(child))
         fetch_ahead(block_at(update->structure, child.block));
      else
         fetch_ahead(&update->node_boxes[child.next_inner]);
   }
   return children;
}

INLINE struct box
box_of_leaf(update_ref update, uint block)
{
   struct box box;
   if (update->leaf_type == GRL_BLOCK_QUAD)
      box = stored_quad_box(block_at(update->structure, block));
   else
      box = load_box(&update->leaf_boxes[block]);
   return box;
}

INLINE global uchar *
node_mask(update_ref update, uint entry)
{
   return &((global struct grl_node *)block_at(update->structure, update->entries[entry].block))
              ->mask;
}

/* Only instances have masks of their own. */
INLINE bool
has_masks(update_ref update)
{
   return update->leaf_type == GRL_BLOCK_INSTANCE;
}

/* The last to arrive leaves the count as it found it, for the next update. */
INLINE void
carry_to_root(update_ref update, uint index)
{
   global struct grl_refit_entry *entries = update->entries;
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

      if (has_masks(update)) {
         uint mask = *node_mask(update, index);
         for (uint child = first; child < first + inner_children; child++)
            mask |= *node_mask(update, child);
         *node_mask(update, index) = mask;
      }

      if (index == 0)
         return;
      index = parent;
   }
}

INLINE void
quantise_node(update_ref update, struct grl_refit_entry entry, struct box bounds)
{
   if (update->index == 0)
      store_box(&update->structure->bounds, bounds);

   const struct grid grid = grid_over(bounds);
   struct children children = first_child(update, entry.block, entry.first_inner_child);
   global struct grl_node *node = block_at(update->structure, entry.block);
   write_grid(node, grid, children.block - entry.block, has_masks(update) ? node->mask : 0xff);

   uint words[sizeof(node->planes) / sizeof(uint)];
   for (uint i = 0; i < sizeof(words) / sizeof(uint); i++)
      words[i] = 0;
#pragma unroll
   for (uint slot = 0; slot < GRL_NODE_WIDTH; slot++, children = next_child(children)) {
      struct planes planes = invalid_planes();
      if (child_blocks(children)) {
         planes = quantise(grid, child_is_leaf(children)
                                    ? box_of_leaf(update, children.block)
                                    : load_box(&update->node_boxes[children.next_inner]));
      }

      const uint rows[6] = {planes.lower.x, planes.upper.x, planes.lower.y,
                            planes.upper.y, planes.lower.z, planes.upper.z};
#pragma unroll
      for (uint row = 0; row < 6; row++) {
         const uint byte = row * GRL_NODE_WIDTH + slot;
         words[byte / 4] |= rows[row] << byte % 4 * 8;
      }
   }

   *(global uint *)node->planes = words[0];
   ((global uint4 *)node)[2] = (uint4)(words[1], words[2], words[3], words[4]);
   ((global uint4 *)node)[3] = (uint4)(words[5], words[6], words[7], words[8]);
}

INLINE uint
mask_of_leaves(update_ref update, struct grl_refit_entry entry)
{
   struct children children = first_child(update, entry.block, entry.first_inner_child);
   uint mask = 0;
   for (; child_blocks(children); children = next_child(children))
      mask |= child_is_leaf(children) ? leaf_mask(block_at(update->structure, children.block)) : 0;
   return mask;
}

INLINE void
refit_node_box(update_ref update)
{
   const struct grl_refit_entry entry = update->entries[update->index];
   struct children children = first_child(update, entry.block, entry.first_inner_child);
   struct box box = empty_box();
#pragma unroll
   for (uint slot = 0; slot < GRL_NODE_WIDTH; slot++, children = next_child(children)) {
      if (child_is_leaf(children))
         box = box_union(box, box_of_leaf(update, children.block));
   }
   store_box(&update->node_boxes[update->index], box);
   if (has_masks(update))
      *node_mask(update, update->index) = mask_of_leaves(update, entry);

   /* A node of leaves alone has nothing to wait for, and they are still in the cache. */
   if (entry.first_inner_child == 0)
      quantise_node(update, entry, box);
   if (entry.first_inner_child != 0 || update->index != 0)
      carry_to_root(update, entry.first_inner_child ? update->index : entry.parent);
}

INLINE void
finish_inner_node(update_ref update)
{
   const struct grl_refit_entry entry = update->entries[update->index];
   if (entry.first_inner_child != 0)
      quantise_node(update, entry, load_box(&update->node_boxes[update->index]));
}

/* A thread for each node. A tree that fits one group is finished here. */
KERNEL(GRL_FLAT_GROUP)
refit_boxes(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct update update = find_update(updates, first_groups, count);
   if (update.index < update.node_count)
      refit_node_box(&update);

   if (update.node_count <= GRL_FLAT_GROUP) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (update.index < update.node_count)
         finish_inner_node(&update);
   }
}

KERNEL(GRL_FLAT_GROUP)
quantise_nodes(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct update update = find_update(updates, first_groups, count);
   if (update.index < update.node_count && update.node_count > GRL_FLAT_GROUP)
      finish_inner_node(&update);
}
