/* SPDX-License-Identifier: MIT */

#include "tree.h"

#include <math.h>

#include "util/macros.h"

const struct grl_node *
tree_root(const void *structure)
{
   return (const void *)((const uint8_t *)structure + GRL_ROOT_OFFSET_B);
}

static uint8_t
mask_of(const void *block, enum grl_block_type type)
{
   /* Every kind of leaf has its mask in the same place. */
   const struct grl_leaf_header *leaf = block;
   return type == GRL_BLOCK_NODE ? ((const struct grl_node *)block)->mask
                                 : leaf->shader_index_and_mask >> GRL_LEAF_MASK_SHIFT;
}

unsigned
tree_children(const struct grl_node *node, struct tree_child children[GRL_NODE_WIDTH])
{
   const struct grl_node *block = node + node->child_offset_blocks;
   double step[3];
   unsigned slot = 0;

   for (unsigned axis = 0; axis < 3; axis++)
      step[axis] = ldexp(1, node->exponent[axis] - 8);

   for (; slot < GRL_NODE_WIDTH && node->child[slot]; slot++) {
      const enum grl_block_type type = node->child[slot] >> GRL_CHILD_TYPE_SHIFT;
      struct tree_child *child = &children[slot];

      *child = (struct tree_child){block, type, mask_of(block, type)};
      for (unsigned axis = 0; axis < 3; axis++) {
         child->box.lower[axis] = node->origin[axis] + node->planes[axis][0][slot] * step[axis];
         child->box.upper[axis] = node->origin[axis] + node->planes[axis][1][slot] * step[axis];
      }
      block += node->child[slot] & BITFIELD_MASK(GRL_CHILD_TYPE_SHIFT);
   }
   return slot;
}

static void
walk_node(const struct grl_node *node, unsigned depth, tree_visitor *visit, void *context)
{
   struct tree_child children[GRL_NODE_WIDTH];
   const unsigned count = tree_children(node, children);

   for (unsigned i = 0; i < count; i++) {
      visit(context, &children[i], depth);
      if (children[i].type == GRL_BLOCK_NODE)
         walk_node(children[i].block, depth + 1, visit, context);
   }
}

void
tree_walk(const void *structure, tree_visitor *visit, void *context)
{
   walk_node(tree_root(structure), 1, visit, context);
}

uint32_t
tree_geometry(const void *leaf)
{
   return ((const struct grl_leaf_header *)leaf)->geometry_index_and_flags & GRL_LEAF_INDEX_BITS;
}

unsigned
tree_triangles(const struct grl_quad *quad, struct tree_triangle triangles[2])
{
   const uint32_t delta = quad->delta_and_corners & GRL_QUAD_DELTA_BITS;
   const uint32_t corners = quad->delta_and_corners >> GRL_QUAD_CORNERS_SHIFT;

   triangles[0] = (struct tree_triangle){quad->primitive_index, {0, 1, 2}};
   triangles[1] = (struct tree_triangle){quad->primitive_index + delta,
                                         {corners & 3, corners >> 2 & 3, corners >> 4 & 3}};
   return delta ? 2 : 1;
}

struct tree_instance
tree_instance(const struct grl_instance *leaf)
{
   struct tree_instance instance = {
      .index = leaf->instance_index,
      .mask = mask_of(leaf, GRL_BLOCK_INSTANCE),
      .structure = leaf->structure & GRL_ADDRESS_BITS,
   };

   for (unsigned row = 0; row < 3; row++) {
      for (unsigned column = 0; column < 3; column++) {
         instance.to_world[row][column] = leaf->object_to_world[column][row];
         instance.to_object[row][column] = leaf->world_to_object[column][row];
      }
      instance.to_world[row][3] = leaf->object_to_world_translation[row];
   }
   return instance;
}

struct tree_box
tree_bounds(const void *structure)
{
   const struct grl_box *box = &((const struct grl_header *)structure)->bounds;
   return (struct tree_box){{box->lower[0], box->lower[1], box->lower[2]},
                            {box->upper[0], box->upper[1], box->upper[2]}};
}

double
tree_box_area(const struct tree_box *box)
{
   const double x = box->upper[0] - box->lower[0], y = box->upper[1] - box->lower[1],
                z = box->upper[2] - box->lower[2];
   return x >= 0 && y >= 0 && z >= 0 ? x * y + y * z + z * x : 0;
}
