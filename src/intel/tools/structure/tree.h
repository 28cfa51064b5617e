/* SPDX-License-Identifier: MIT */

/* Reads the blocks of a structure that is valid, or at least walkable. A primitive may have several
 * leaves, whose boxes each hold a part of it.
 */

#pragma once

#include <stdbool.h>

#include "grl_format.h"

struct tree_box {
   double lower[3], upper[3];
};

struct tree_child {
   const void *block;
   enum grl_block_type type;
   uint8_t mask;
   struct tree_box box;
};

const struct grl_node *tree_root(const void *structure);

/* Returns how many it has. */
unsigned tree_children(const struct grl_node *node, struct tree_child children[GRL_NODE_WIDTH]);

/* Depth first. The root's children are at depth 1. */
typedef void tree_visitor(void *context, const struct tree_child *child, unsigned depth);
void tree_walk(const void *structure, tree_visitor *visit, void *context);

/* Of a quad or an AABB. */
uint32_t tree_geometry(const void *leaf);

struct tree_triangle {
   uint32_t primitive;
   uint8_t corners[3]; /* among the quad's vertices */
};

/* Returns 1 or 2. */
unsigned tree_triangles(const struct grl_quad *quad, struct tree_triangle triangles[2]);

/* The matrices mean nothing unless the mask has a bit. */
struct tree_instance {
   uint32_t index;
   uint8_t mask;
   uint64_t structure;
   float to_world[3][4];  /* by rows */
   float to_object[3][3]; /* by rows, for a point less the translation of to_world */
};

struct tree_instance tree_instance(const struct grl_instance *leaf);

struct tree_box tree_bounds(const void *structure);

/* Half of it, and 0 if the box is empty. */
double tree_box_area(const struct tree_box *box);
