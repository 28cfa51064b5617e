/* SPDX-License-Identifier: MIT */

/* The compressed wide BVH of Ylitie, Karras and Laine (2017). */

#pragma once

#include "grl_binary_tree.h"

#define CWBVH_WIDTH              8
#define CWBVH_MAX_LEAF_TRIANGLES 3

/* Of a test, against 1 for a visit to a node. */
#define CWBVH_TRIANGLE_COST 0.5f

/* Visiting a node gives a word of hits: a bit for each of its triangles, and
 * from here up a bit for each inner child.
 */
#define CWBVH_FIRST_NODE_BIT 24

/* A child's byte is the bits that it sets in that word, over the place of the
 * lowest: 1 at CWBVH_FIRST_NODE_BIT + slot, or one for each triangle at the
 * offset of the first. An empty slot's is 0.
 */
#define CWBVH_CHILD_BITS_SHIFT 5

/* Bit n of a slot is set for a child towards the upper end of axis n. A plane
 * lies at origin + q * 2^(exponent - 127).
 */
struct GRL_ALIGNED(16) cwbvh_node {
   float origin[3];
   uint8_t exponent[3];
   uint8_t inner_slots;
   uint32_t first_child; /* inner children follow in the order of their slots */
   uint32_t first_triangle;
   uint8_t child[CWBVH_WIDTH];
   uint8_t planes[3][2][CWBVH_WIDTH]; /* axis, lower or upper, slot */
};
GRL_ASSERT_SIZE(cwbvh_node, 80);

/* For the watertight test, a row is one coordinate of the three vertices and
 * then the triangle's number, so that a ray permutes the axes by its addresses.
 * For Woop's, the rows map a point to u, v and its height above the triangle.
 */
struct GRL_ALIGNED(16) cwbvh_triangle {
   float rows[3][4];
};
GRL_ASSERT_SIZE(cwbvh_triangle, 48);

#define CWBVH_ENCODE_GROUP 64

/* The cheapest ways to hang a binary node's subtree into its wide parent. */
struct GRL_ALIGNED(16) cwbvh_plan {
   /* In at most 1 to 7 slots. */
   float cost[CWBVH_WIDTH - 1];
   /* Bit 0 is set if in one slot it is a leaf. Then three bits for each of 2 to
    * 8 slots: how many of them go to its left child, or 0 if it stays whole.
    */
   uint32_t choices;
};
GRL_ASSERT_SIZE(cwbvh_plan, 32);

struct cwbvh_link {
   uint32_t parent;
   uint32_t arrivals;
};
GRL_ASSERT_SIZE(cwbvh_link, 8);

struct cwbvh_counts {
   uint32_t binary_nodes;
   uint32_t nodes;
   uint32_t triangles;
   uint32_t depth; /* in levels of nodes */
};
GRL_ASSERT_SIZE(cwbvh_counts, 16);

struct cwbvh_encoder {
   struct grl_binary_tree tree;
   GRL_POINTER(struct render_vertex) vertices;

   GRL_POINTER(struct cwbvh_counts) counts;
   GRL_POINTER(struct cwbvh_node) nodes;
   GRL_POINTER(struct cwbvh_triangle) triangles;
   GRL_POINTER(uint32_t) numbers; /* NULL unless the triangles are Woop's */

   /* Binary nodes, breadth first: all of them, and later those that become wide nodes. */
   GRL_POINTER(uint32_t) queue;
   /* By binary node. */
   GRL_POINTER(struct cwbvh_link) links;
   GRL_POINTER(struct cwbvh_plan) plans;
};
GRL_ASSERT_SIZE(cwbvh_encoder, 96);
