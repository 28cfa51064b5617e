/* SPDX-License-Identifier: MIT */

/* What a builder hands to the collapse. It stays in scratch after a build. */

#pragma once

#include "grl_format.h"

/* A child is the index of a binary node, or this bit and the index of a leaf. */
#define GRL_LEAF_BIT 0x80000000u

#define GRL_PRIMITIVE_INDEX_BITS 0x1fffffffu

/* A quad, an AABB or an instance. The bits above the two indices describe a
 * quad's second triangle, and are 0 without one. Under PREFER_FAST_TRACE they may
 * not say which triangle it is: a user of this tree builds with ALLOW_DATA_ACCESS.
 */
struct GRL_ALIGNED(16) grl_leaf {
   float lower[3];
   float upper[3];
   uint32_t primitive; /* & GRL_PRIMITIVE_INDEX_BITS */
   uint32_t geometry;  /* & GRL_LEAF_INDEX_BITS */
};
GRL_ASSERT_SIZE(grl_leaf, 32);

struct GRL_ALIGNED(16) grl_binary_node {
   uint32_t left;
   uint32_t right;
   uint32_t leaf_count;
   uint32_t plan; /* how the collapse divides slots between left and right */
};
GRL_ASSERT_SIZE(grl_binary_node, 16);

/* PREFER_FAST_TRACE may give a triangle several leaves, each with a part of its box. */
#define GRL_MAX_LEAVES(triangles) ((triangles) + (triangles) / 25)

struct grl_tree_summary {
   uint32_t leaf_count;
   uint32_t root; /* a child; meaningless without leaves */
};

/* n leaves have n - 1 nodes, whose indices are below n: one is unused. */
struct grl_binary_tree {
   GRL_POINTER(struct grl_tree_summary) summary;
   GRL_POINTER(struct grl_leaf) leaves;
   GRL_POINTER(struct grl_binary_node) nodes;
   GRL_POINTER(struct grl_box) node_boxes;
};
GRL_ASSERT_SIZE(grl_binary_tree, 32);
