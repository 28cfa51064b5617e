/* SPDX-License-Identifier: MIT */

/* How the host describes a call to the kernels. A job is one build or update. */

#pragma once

#include "grl_binary_tree.h"

/* Primitives, leaves or nodes a group, in the passes with a thread for each. */
#define GRL_FLAT_GROUP 256

/* One group builds a structure of so many primitives from start to end. */
#define GRL_SMALL_PRIMITIVES GRL_FLAT_GROUP

/* The nodes that a group of an update takes at a time. */
#define GRL_REFIT_NODES 48

#define GRL_COPY_GROUPS 128

/* The collapse works down through tiers of subtrees, a dispatch each. Tier t
 * has those of at most GRL_TIER_0_LEAVES << (t * GRL_TIER_SHIFT) leaves.
 */
#define GRL_TIER_0_LEAVES 2048
#define GRL_TIER_SHIFT    6
#define GRL_TIERS         4

/* A subtree shares a node with its sibling, so it never gets all the slots. */
#define GRL_SLOT_COSTS (GRL_NODE_WIDTH - 1)

/* A subtree of fewer leaves is never sealed: see gpu/detail.h. */
#define GRL_LEAST_SEALED 64

/* The most nodes with seals: one for every subtree that is large enough, and some that nest. */
#define GRL_MAX_SEALS(leaves) \
   ((leaves) > GRL_LEAST_SEALED ? 16 + (leaves) / (GRL_LEAST_SEALED * 3 / 4) : 0)

enum grl_component {
   GRL_COMPONENT_FLOAT32,
   GRL_COMPONENT_FLOAT16,
   GRL_COMPONENT_SNORM16,
   GRL_COMPONENT_UNORM16,
   GRL_COMPONENT_SNORM8,
   GRL_COMPONENT_UNORM8,
   GRL_COMPONENT_UNORM10,
   GRL_COMPONENT_FLOAT64,
};

/* A vertex format is an enum grl_component, with this bit if z is 0. */
#define GRL_VERTEX_2D 8

/* VkAccelerationStructureBuildRangeInfoKHR */
struct grl_range {
   uint32_t count;
   uint32_t primitive_offset_B;
   uint32_t first_vertex;
   uint32_t transform_offset_B;
};

/* Its triangles may have several leaves, so a ray may meet one twice. */
#define GRL_MAY_SPLIT (1u << 31)

/* A direct build's range is already applied to the addresses. */
struct GRL_ALIGNED(16) grl_geometry {
   GRL_POINTER(uint8_t) data; /* vertices, AABBs, instances or pointers to them */
   GRL_POINTER(uint8_t) indices;
   GRL_POINTER(uint8_t) transform;
   GRL_POINTER(struct grl_range) indirect_range;
   uint32_t count; /* the most, if indirect */
   uint32_t stride_B;
   uint32_t vertex_format;
   uint32_t index_B; /* 0 without indices */
   uint32_t first_vertex;
   uint32_t index_and_flags; /* as in struct grl_leaf_header */
   uint32_t first_thread;    /* among those that gather the job's leaves */
   uint32_t place;           /* of its primitive 0 among all the job's, and GRL_MAY_SPLIT */
};
GRL_ASSERT_SIZE(grl_geometry, 64);

/* The start of a build's scratch. */
struct GRL_ALIGNED(16) grl_progress {
   struct grl_tree_summary tree;
   uint32_t bounds[6]; /* a struct atomic_box */
   uint32_t primitive_count;
   uint32_t block_count;
   uint32_t pad;
   uint32_t refit_entry_count;
   float detail_width;   /* of the scene without its outliers */
   uint32_t draft_count; /* of the leaves before they are reworked */
   uint32_t piece_count;
   uint32_t has_fine_detail;
};
GRL_ASSERT_SIZE(grl_progress, 64);

/* Of a binary node: the least cost of its subtree in 1, 2, ... slots of a node. */
struct grl_slot_costs {
   float slots[GRL_SLOT_COSTS];
};
GRL_ASSERT_SIZE(grl_slot_costs, 20);

#define GRL_NO_PARENT ((1u << 30) - 1)

/* A binary node that has yet to be joined, which waits in its own place. */
struct GRL_ALIGNED(16) grl_open_node {
   uint32_t left;
   uint32_t right;
   uint32_t open_children;
   uint32_t parent;
};
GRL_ASSERT_SIZE(grl_open_node, sizeof(struct grl_binary_node));

/* The open nodes that have no open child: the builder_items of a job that is to be planned. */
struct grl_ready_nodes {
   uint32_t count;
   uint32_t nodes[1]; /* and more */
};

/* A node that the collapse has yet to write, which waits in its own block. */
struct GRL_ALIGNED(16) grl_pending_node {
   uint32_t grid[6]; /* as in the finished struct grl_node */
   uint32_t refit_entry;
   uint32_t parent_entry;
   uint32_t subtree; /* a child of the binary tree, of whose leaves it gets these: */
   uint32_t first;
   uint32_t count;
   uint32_t depth_and_allowance;
};
GRL_ASSERT_SIZE(grl_pending_node, 48);

/* Above the depth is how many seals each leaf may still pay for, in units of 2^-27. */
#define GRL_ALLOWANCE_SHIFT GRL_BITS_BELOW(GRL_MAX_DEPTH + 1)
#define GRL_WHOLE_SEAL      ((float)(1u << (32 - GRL_ALLOWANCE_SHIFT)))

struct GRL_ALIGNED(8) grl_collapse_root {
   uint32_t job;
   uint32_t block;
};

enum grl_builder {
   GRL_BUILDER_SAH,
   GRL_BUILDER_BEST, /* the SAH builder, with passes before and after it */
   GRL_BUILDER_FAST,
   GRL_BUILDERS,
};

/* grl_layout.h says where each array lies, and for how long. */
struct GRL_ALIGNED(16) grl_job {
   GRL_POINTER(struct grl_header) structure;
   GRL_POINTER(struct grl_progress) progress;
   GRL_TABLE(struct grl_progress) gathered; /* the same, for what is final by then */
   GRL_POINTER(struct grl_leaf) leaves;
   GRL_POINTER(struct grl_binary_node) nodes;
   GRL_POINTER(struct grl_box) node_boxes;
   GRL_POINTER(struct grl_slot_costs) costs;
   GRL_POINTER(uint32_t) leaf_blocks; /* by leaf */
   GRL_POINTER(struct grl_refit_entry) refit_entries;
   GRL_POINTER(uint8_t) builder_items; /* 32 bytes a leaf */
   GRL_POINTER(uint8_t) builder_state;
   GRL_TABLE(struct grl_geometry) geometries;
   uint32_t geometry_count;
   uint32_t max_leaves;
   uint32_t leaf_type;               /* enum grl_block_type */
   uint32_t flags;                   /* enum grl_structure_flag */
   uint32_t builder;                 /* enum grl_builder */
   uint32_t layout;                  /* enum grl_hardware_layout */
   GRL_POINTER(uint16_t) far_deltas; /* by a primitive's place */
   GRL_POINTER(uint32_t) parents;    /* by block, in a TLAS */
   uint32_t gather_threads;
   uint32_t pad[5];
};
GRL_ASSERT_SIZE(grl_job, 160);

/* Of a node, during an update. */
struct GRL_ALIGNED(16) grl_refit_box {
   float lower[3];
   uint32_t mask;
   float upper[3];
   uint32_t pad;
};
GRL_ASSERT_SIZE(grl_refit_box, 32);

struct GRL_ALIGNED(16) grl_update {
   GRL_POINTER(struct grl_header) structure;
   GRL_POINTER(struct grl_header) source;
   GRL_TABLE(struct grl_header) counts; /* the source too, for what an update leaves alone */
   GRL_POINTER(struct grl_refit_box) node_boxes; /* by refit entry */
   GRL_POINTER(struct grl_box) leaf_boxes;       /* by block; quads need none */
   GRL_TABLE(struct grl_geometry) geometries;
   uint64_t structure_B; /* the room there */
   uint32_t geometry_count;
   uint32_t max_primitives;
   uint32_t max_nodes; /* that the scratch has room for */
   uint32_t leaf_type; /* enum grl_block_type */
   uint32_t groups;
   uint32_t pad[5];
};
GRL_ASSERT_SIZE(grl_update, 96);

struct grl_clone {
   GRL_POINTER(struct grl_header) source;
   GRL_POINTER(struct grl_header) destination;
};
GRL_ASSERT_SIZE(grl_clone, 16);

/* Shares a dispatch's groups among items, such as jobs or geometries. */
struct grl_spread {
   GRL_TABLE(uint32_t) first_groups; /* of each item, then the total */
   uint32_t items;
   uint32_t groups;
};
GRL_ASSERT_SIZE(grl_spread, 16);

/* All the builds of one call. */
struct grl_call {
   GRL_TABLE(struct grl_job) jobs;
   GRL_POINTER(uint32_t) root_counts; /* by tier */
   GRL_POINTER(struct grl_collapse_root) roots[GRL_TIERS];
};
GRL_ASSERT_SIZE(grl_call, 48);
