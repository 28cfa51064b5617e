/* SPDX-License-Identifier: MIT */

/* What the parts of an update share: its description, and the ways through a stored tree. */

#pragma once

#include "grid.h"
#include "job.h"
#include "leaf_block.h"

#define NO_ENTRY UINT_MAX

#define ARRIVAL_BITS ((1u << GRL_INNER_CHILDREN_SHIFT) - 1)

struct update {
   global struct grl_header *structure;
   global struct grl_refit_entry *entries;
   global struct grl_refit_box *node_boxes;
   global struct grl_box *leaf_boxes;
   geometry_ref geometries;
   uint leaf_type;
   uint layout;
   uint node_count;     /* 0 if the structure cannot be updated so */
   uint geometry_count; /* as given */
   uint has_scratch;
};

typedef const struct update *update_ref;
typedef GRL_TABLE(struct grl_update) given_ref;

INLINE struct update
load_update(given_ref given, uint leaf_type)
{
   GRL_TABLE(struct grl_header) header = UNIFORM_POINTER(given, counts);
   const uint nodes = UNIFORM_WORD(header, node_count);
   const uint matches =
      (UNIFORM_WORD(header, flags) & GRL_STRUCTURE_UPDATABLE) &
      (UNIFORM_WORD(header, leaf_type) == leaf_type) &
      (as_ulong(UNIFORM_PAIR(header, size_B)) <= as_ulong(UNIFORM_PAIR(given, structure_B)));

   struct update update;
   update.structure = UNIFORM_POINTER(given, structure);
   update.entries = refit_table(update.structure, UNIFORM_WORD(header, block_count),
                                UNIFORM_WORD(header, leaf_count));
   update.node_boxes = UNIFORM_POINTER(given, node_boxes);
   update.leaf_boxes = UNIFORM_POINTER(given, leaf_boxes);
   update.geometries = UNIFORM_POINTER(given, geometries);
   update.leaf_type = leaf_type;
   update.layout = UNIFORM_WORD(header, layout);
   update.node_count = nodes & -matches;
   update.geometry_count = UNIFORM_WORD(given, geometry_count);
   update.has_scratch =
      UNIFORM_WORD(header, primitive_count) <= UNIFORM_WORD(given, max_primitives) &&
      nodes <= UNIFORM_WORD(given, max_nodes);
   return update;
}

INLINE bool
has_quads(update_ref update)
{
   return update->leaf_type == GRL_BLOCK_QUAD;
}

INLINE bool
has_instances(update_ref update)
{
   return update->leaf_type == GRL_BLOCK_INSTANCE;
}

/* Steps through a node's children. */
struct children {
   uint block;
   uint inner_before;
   uint2 bytes; /* the next child's is the lowest */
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
   children.inner_before += !child_is_leaf(children);
   children.bytes = (uint2)(children.bytes.x >> 8 | children.bytes.y << 24, children.bytes.y >> 8);
   return children;
}

INLINE struct children
child_in_slot(update_ref update, uint block, uint slot)
{
   const uint4 head = vload4(0, (const global uint *)block_at(update->structure, block) + 3);

   struct children children;
   children.block = block + head.x;
   children.inner_before = 0;
   children.bytes = (uint2)(head.z >> 16 | head.w << 16, head.w >> 16);
   for (uint i = 0; i < slot; i++)
      children = next_child(children);
   return children;
}

/* All but the children's offset and kinds. The root's box is the structure's. */
INLINE void
refit_grid(update_ref update, uint block, struct box box, uint mask)
{
   write_grid(block_at(update->structure, block), grid_over(box),
              has_instances(update) ? mask : 0xff);
   if (block == 0)
      store_box(&update->structure->bounds, box);
}

/* A node and its inner children each arrive at it. The last leaves the count as it
 * found it, for the next update.
 */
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
