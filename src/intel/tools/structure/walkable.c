/* SPDX-License-Identifier: MIT */

#include "walkable.h"

#include "base/fail.h"
#include "grl.h"

struct walk {
   const struct grl_header *header;
   uint32_t nodes, leaves;

   /* By geometry, its primitives; or by instance, whether it has been seen. */
   uint32_t *counts;
   uint64_t primitives;
};

static bool
check_leaf(struct walk *walk, const void *leaf)
{
   const struct grl_header *header = walk->header;
   if (++walk->leaves > header->leaf_count)
      return false;

   if (header->leaf_type == GRL_BLOCK_INSTANCE) {
      const uint32_t index = tree_instance(leaf).index;
      return index < header->instance_count && walk->counts[index]++ == 0;
   }
   if (header->leaf_type != GRL_BLOCK_QUAD)
      return true;

   struct tree_triangle triangles[2];
   const unsigned count = tree_triangles(leaf, triangles);
   const uint32_t geometry = tree_geometry(leaf), last = triangles[count - 1].primitive;
   if (geometry >= header->geometry_count ||
       MAX2(triangles[0].primitive, last) >= header->primitive_count)
      return false;

   if (last >= walk->counts[geometry]) {
      walk->primitives += last + 1 - walk->counts[geometry];
      walk->counts[geometry] = last + 1;
   }
   return walk->primitives <= header->primitive_count;
}

static bool
check_node(struct walk *walk, int64_t block, unsigned depth)
{
   const struct grl_header *header = walk->header;
   const struct grl_node *blocks = tree_root(header), *node = &blocks[block];
   const unsigned leaf_blocks = header->leaf_type == GRL_BLOCK_INSTANCE ? 2 : 1;
   int64_t next = block + node->child_offset_blocks;

   if (++walk->nodes > header->node_count || depth > GRL_MAX_DEPTH || node->type != GRL_BLOCK_NODE)
      return false;

   for (unsigned slot = 0; slot < GRL_NODE_WIDTH; slot++) {
      const uint8_t child = node->child[slot];
      const bool is_node = child == (1 | GRL_BLOCK_NODE << GRL_CHILD_TYPE_SHIFT);
      const bool is_leaf = child == (leaf_blocks | header->leaf_type << GRL_CHILD_TYPE_SHIFT);
      const unsigned size = is_node ? 1 : leaf_blocks;
      if (!child)
         continue;

      if ((!is_node && !is_leaf) || (slot > 0 && !node->child[slot - 1]) || next < 0 ||
          next + size > header->block_count ||
          !(is_node ? check_node(walk, next, depth + 1) : check_leaf(walk, &blocks[next])))
         return false;
      next += size;
   }
   return true;
}

bool
tree_is_walkable(const void *structure, uint64_t size_B)
{
   const struct grl_header *header = structure;
   if (size_B < GRL_ROOT_OFFSET_B + GRL_BLOCK_B || header->block_count == 0 ||
       header->block_count > (size_B - GRL_ROOT_OFFSET_B) / GRL_BLOCK_B ||
       (uint64_t)header->node_count + header->leaf_count > header->block_count ||
       header->instance_count > header->leaf_count || header->geometry_count > GRL_MAX_GEOMETRIES ||
       (header->leaf_type != GRL_BLOCK_QUAD && header->leaf_type != GRL_BLOCK_PROCEDURAL &&
        header->leaf_type != GRL_BLOCK_INSTANCE))
      return false;

   struct walk walk = {
      .header = header,
      .counts = ALLOCATE(uint32_t, MAX2(header->geometry_count, header->instance_count)),
   };
   const bool walkable = check_node(&walk, 0, 1);
   free(walk.counts);
   return walkable;
}
