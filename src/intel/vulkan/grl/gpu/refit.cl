/* SPDX-License-Identifier: MIT */

/* Updates, with no pass for each level.
 *
 * First the leaves are rewritten. Then boxes are carried to the root: a node and
 * its inner children each arrive at it by an atomic, and the last takes the union
 * on. Then the nodes that had to wait are quantised.
 *
 * Games also update with fewer primitives than they built with, and size the scratch for those.
 * Such an update uses none: the last to arrive at a node quantises it, from its children's grids.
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
   uint geometry_count; /* as given */
   uint has_scratch;
   uint index; /* of this thread's leaf or node */
};

typedef const struct update *update_ref;

/* A structure of another kind, or with more leaves than there are threads, gets counts of 0. */
INLINE struct update
find_update(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   GRL_TABLE(struct grl_update) given = &updates[share.item];
   GRL_TABLE(struct grl_header) header = UNIFORM_POINTER(given, counts);
   const uint leaves = UNIFORM_WORD(header, leaf_count), nodes = UNIFORM_WORD(header, node_count);
   const uint blocks = UNIFORM_WORD(header, block_count);
   const uint has_scratch =
      UNIFORM_WORD(header, primitive_count) <= UNIFORM_WORD(given, max_primitives) &&
      nodes <= UNIFORM_WORD(given, max_nodes);
   const uint has_threads =
      leaves <= UNIFORM_WORD(given, leaf_threads) && nodes <= UNIFORM_WORD(given, node_threads);
   const uint matches = (UNIFORM_WORD(header, flags) & GRL_STRUCTURE_UPDATABLE) &
                        (UNIFORM_WORD(header, leaf_type) == UNIFORM_WORD(given, leaf_type)) &
                        (has_scratch | has_threads);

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
   update.geometry_count = UNIFORM_WORD(given, geometry_count);
   update.has_scratch = has_scratch;
   update.index = share.group * GRL_FLAT_GROUP + local_id();
   return update;
}

INLINE bool
is_given(update_ref update, uint geometry, uint primitive)
{
   return geometry < update->geometry_count &&
          primitive < open_input(&update->geometries[geometry]).count;
}

/* One that is not given keeps its indices, for a later update that has its primitive again. */
INLINE void
refit_primitive(update_ref update, uint index)
{
   /* A quad's and a procedural leaf's indices lie in their first four words. */
   const uint block = update->leaf_blocks[index];
   global uint4 *leaf = block_at(update->structure, block);
   const uint4 words = *leaf;
   const bool is_quad = update->leaf_type == GRL_BLOCK_QUAD;
   const uint geometry = words.y & GRL_LEAF_INDEX_BITS, primitive = is_quad ? words.z : words.w;
   global struct grl_box *box = update->has_scratch && !is_quad ? &update->leaf_boxes[block] : 0;

   if (!is_given(update, geometry, primitive)) {
      *(global uint *)leaf = words.x & GRL_LEAF_INDEX_BITS;
      store_four_vectors(leaf + 1, 0.0f, 0.0f, 0.0f, 0.0f);
      if (box)
         store_box(box, empty_box());
   } else if (!is_quad) {
      write_leaf_block(leaf, GRL_BLOCK_PROCEDURAL, 0, update->geometries, geometry, primitive, 0,
                       box);
   } else {
      write_quad((global void *)leaf, &update->geometries[geometry], primitive, words.w);
   }
}

INLINE void
refit_instance(update_ref update, uint index)
{
   const uint block = update->leaf_blocks[index];
   global struct grl_instance *leaf = block_at(update->structure, block);
   global struct grl_box *box = update->has_scratch ? &update->leaf_boxes[block] : 0;

   if (!is_given(update, 0, index)) {
      struct instance_head head = load_instance_head(leaf, update->layout);
      head.start_node = 0;
      store_instance_head(leaf, head, update->layout);
      leaf->structure = 0;
      if (box)
         store_box(box, empty_box());
   } else {
      write_leaf_block(leaf, GRL_BLOCK_INSTANCE, update->layout, update->geometries, 0, index, 0,
                       box);
   }
}

/* A thread for each leaf. */
KERNEL(GRL_FLAT_GROUP)
refit_leaves(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct update update = find_update(updates, first_groups, count);
   if (update.index >= update.leaf_count)
      return;

   if (update.leaf_type != GRL_BLOCK_INSTANCE) {
      refit_primitive(&update, update.index);
   } else {
      const struct update anew = find_update(updates, first_groups, count);
      refit_instance(&anew, anew.index);
   }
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
INLINE bool
arrives_last(global struct grl_refit_entry *entry, uint *inner_children)
{
   device_release();
   const uint arrivals = atomic_inc(&entry->arrivals);
   *inner_children = arrivals >> GRL_INNER_CHILDREN_SHIFT;
   const bool last = (arrivals & ARRIVAL_BITS) == *inner_children;
   if (last) {
      device_acquire();
      entry->arrivals = arrivals & ~ARRIVAL_BITS;
   }
   return last;
}

INLINE void
carry_to_root(update_ref update, uint index)
{
   global struct grl_refit_entry *entries = update->entries;
   global struct grl_box *boxes = update->node_boxes;
   for (;;) {
      global struct grl_refit_entry *entry = &entries[index];
      const uint parent = entry->parent, first = entry->first_inner_child;
      uint inner_children;
      if (!arrives_last(entry, &inner_children))
         return;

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

/* Its children's planes span it. Those of a child with nothing active are 0. */
INLINE struct box
decoded_box(const global struct grl_node *node)
{
   float upper[3];
   uint last = 0;
   for (uint axis = 0; axis < 3; axis++) {
      last = 0;
      for (uint slot = 0; slot < GRL_NODE_WIDTH; slot++)
         last = max(last, (uint)node->planes[axis][1][slot]);
      upper[axis] = fma((float)last, power_of_two(node->exponent[axis] - 8), node->origin[axis]);
   }
   return last ? clamped_box(vload3(0, node->origin), (float3)(upper[0], upper[1], upper[2]))
               : empty_box();
}

INLINE struct box
box_without_scratch(update_ref update, struct children child)
{
   const global void *block = block_at(update->structure, child.block);
   const global struct grl_procedural *aabb = block;
   struct box box = empty_box();

   if (!child_is_leaf(child)) {
      box = decoded_box(block);
   } else if (update->leaf_type == GRL_BLOCK_QUAD) {
      box = stored_quad_box(block);
   } else if (leaf_mask(block) && update->leaf_type == GRL_BLOCK_PROCEDURAL) {
      const uint geometry = aabb->header.geometry_index_and_flags & GRL_LEAF_INDEX_BITS;
      box = load_aabb(open_input(&update->geometries[geometry]), aabb->primitive_index[0]);
   } else if (leaf_mask(block)) {
      const uint index = ((const global struct grl_instance *)block)->instance_index;
      const instance_ref instance = find_instance(open_input(update->geometries), index);
      box = transformed_box(
         instance->rows,
         load_box(&((const global struct grl_header *)instance->structure)->bounds));
   }
   return box;
}

INLINE struct children
child_in_slot(update_ref update, uint block, uint slot)
{
   const global struct grl_node *node = block_at(update->structure, block);
   struct children child = {block + node->child_offset_blocks, 0, (uint2)(node->child[0], 0)};
   for (uint i = 1; i <= slot; i++) {
      child.block += child_blocks(child);
      child.bytes.x = node->child[i];
   }
   return child;
}

/* One pass over the children finds the grid, and a second puts them on it. */
INLINE void
refit_node_without_scratch(update_ref update, uint block)
{
   global struct grl_node *node = block_at(update->structure, block);
   struct box bounds = empty_box();
   uint mask = has_masks(update) ? 0 : 0xff;

   for (uint slot = 0; slot < GRL_NODE_WIDTH && node->child[slot]; slot++) {
      const struct children child = child_in_slot(update, block, slot);
      const global struct grl_node *below = block_at(update->structure, child.block);
      mask |= child_is_leaf(child) ? leaf_mask((const global void *)below) : below->mask;
      bounds = box_union(bounds, box_without_scratch(update, child));
   }
   write_grid(node, grid_over(bounds), node->child_offset_blocks, mask);
   if (block == 0)
      store_box(&update->structure->bounds, bounds);

   for (uint slot = 0; slot < GRL_NODE_WIDTH && node->child[slot]; slot++) {
      const struct box box = box_without_scratch(update, child_in_slot(update, block, slot));
      const struct grid grid = {vload3(0, node->origin),
                                (int3)(node->exponent[0], node->exponent[1], node->exponent[2])};
      const struct planes planes = quantise(grid, box);
      const uint rows[6] = {planes.lower.x, planes.upper.x, planes.lower.y,
                            planes.upper.y, planes.lower.z, planes.upper.z};
      for (uint row = 0; row < 6; row++)
         node->planes[row / 2][row % 2][slot] = rows[row];
   }
}

INLINE void
refit_without_scratch(update_ref update)
{
   uint entry = update->index, inner_children;
   while (entry < update->node_count && arrives_last(&update->entries[entry], &inner_children)) {
      refit_node_without_scratch(update, update->entries[entry].block);
      entry = entry != 0 ? update->entries[entry].parent : update->node_count;
   }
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
   if (!update.has_scratch)
      return;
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
   if (update.has_scratch && update.index < update.node_count && update.node_count > GRL_FLAT_GROUP)
      finish_inner_node(&update);
}

/* A thread for each node, in place of the two above. */
KERNEL(GRL_FLAT_GROUP)
refit_from_grids(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct update update = find_update(updates, first_groups, count);
   if (!update.has_scratch)
      refit_without_scratch(&update);
}
