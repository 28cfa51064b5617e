/* SPDX-License-Identifier: MIT */

/* Binary trees of shapes that the tests choose, and their encoding on a device. */

#pragma once

#include "render.h"
#include "runner/runner.h"

#define MAX_LEAVES 6000

/* Leaf i is triangle i. */
struct tree {
   struct grl_tree_summary summary;
   uint32_t node_count;
   struct render_vertex vertices[MAX_LEAVES][3];
   struct grl_leaf leaves[MAX_LEAVES];
   struct grl_binary_node nodes[MAX_LEAVES];
   struct grl_box boxes[MAX_LEAVES];
};

struct grl_box box_union(struct grl_box a, struct grl_box b);
double box_area(struct grl_box box);

struct grl_box tree_box(const struct tree *tree, uint32_t child);
uint32_t tree_leaves(const struct tree *tree, uint32_t child);

/* Each returns the new child, which is the root until another is added. The
 * triangle faces along z, with its right angle at the corner.
 */
uint32_t tree_add_triangle(struct tree *tree, const float corner[3], float size);
uint32_t tree_join(struct tree *tree, uint32_t left, uint32_t right);

struct encoded {
   struct cwbvh_counts counts;
   struct cwbvh_node nodes[MAX_LEAVES];
   struct cwbvh_triangle triangles[MAX_LEAVES];
   struct render_tracer tracer;
};

void encode(struct runner *runner, const struct tree *tree, struct encoded *encoded);

void trace(struct runner *runner, const struct render_tracer *tracer, const struct render_ray *rays,
           struct render_hit *hits, uint32_t count);
