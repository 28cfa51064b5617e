/* SPDX-License-Identifier: MIT */

/* A stored acceleration structure. docs/format.md describes it.
 *
 *    header | blocks, the root first | leaf table | refit table
 *
 * The blocks are the hardware's (genxml/gen125_rt.xml); the rest is ours. There
 * are no gaps, so a structure is compact as built.
 */

#pragma once

#include "grl_shared.h"

#define GRL_FORMAT_VERSION 1
#define GRL_MAGIC          0x204c5247 /* "GRL " */

#define GRL_BLOCK_B       64
#define GRL_ROOT_OFFSET_B 256
#define GRL_NODE_WIDTH    6

/* Levels of inner nodes that the traversal unit's restart trail can hold. */
#define GRL_MAX_DEPTH 27

/* Xe3's 64-bit mode has five bits for the distance between paired triangles. */
#define GRL_MAX_PAIR_DELTA 31

/* The most leaves that hold one triangle. */
#define GRL_MAX_PIECES 256

/* Boxes are cut to this magnitude, and a node's grid spans no more than this.
 * Along an axis on which a node is wider, its grid covers half of this to
 * either side of zero, and what lies beyond may be missed.
 */
#define GRL_MAX_EXTENT 1.6e38f

enum grl_block_type {
   GRL_BLOCK_NODE = 0,
   GRL_BLOCK_INSTANCE = 1,
   GRL_BLOCK_PROCEDURAL = 3,
   GRL_BLOCK_QUAD = 4,
};

/* How the traversal unit reads leaves. The driver's setting decides, not the chip. */
enum grl_hardware_layout {
   GRL_LAYOUT_XE,
   GRL_LAYOUT_XE3_64_BIT,
   GRL_LAYOUTS,
};

/* Empty when lower > upper. */
struct GRL_ALIGNED(8) grl_box {
   float lower[3];
   float upper[3];
};
GRL_ASSERT_SIZE(grl_box, 24);

enum grl_structure_flag {
   /* Has both tables, and keeps leaves for inactive primitives. */
   GRL_STRUCTURE_UPDATABLE = 1,
   /* One triangle a quad: position fetch reads only a quad's first. */
   GRL_STRUCTURE_UNPAIRED = 2,
   /* Some quads are in several leaves, whose boxes cover them only together. */
   GRL_STRUCTURE_SPLIT = 4,
};

/* Zeros follow it, up to the root. */
struct grl_header {
   uint64_t root_offset_B; /* all that shaders read of the header */
   struct grl_box bounds;
   uint32_t magic;
   uint32_t version;
   uint64_t size_B;
   uint32_t leaf_type; /* enum grl_block_type */
   uint32_t flags;     /* enum grl_structure_flag */
   uint32_t geometry_count;
   uint32_t primitive_count; /* as given, inactive ones too */
   uint32_t instance_count;  /* 0 in a BLAS */
   uint32_t leaf_count;
   uint32_t node_count;  /* also the entries of the refit table, if any */
   uint32_t block_count; /* nodes and leaves; block 0 is the root */
   uint32_t layout;      /* enum grl_hardware_layout */
   uint32_t pad;
};
GRL_ASSERT_SIZE(grl_header, 88);

#define GRL_CHILD_TYPE_SHIFT 2
#define GRL_INVALID_LOWER    0x80

/* Always of the mixed kind, with one leaf block or one node a child. A child
 * with nothing active in it has all planes 0.
 */
struct GRL_ALIGNED(16) grl_node {
   float origin[3];
   int32_t child_offset_blocks;
   uint8_t type;
   uint8_t reserved;
   int8_t exponent[3];
   uint8_t mask;
   uint8_t child[GRL_NODE_WIDTH];        /* blocks | type << GRL_CHILD_TYPE_SHIFT */
   uint8_t planes[3][2][GRL_NODE_WIDTH]; /* axis, lower or upper, child */
};
GRL_ASSERT_SIZE(grl_node, 64);

#define GRL_LEAF_INDEX_BITS 0xffffffu
#define GRL_LEAF_MASK_SHIFT 24
#define GRL_LEAF_OPAQUE     (1u << 30)

/* An inactive primitive's leaf has mask 0. */
struct grl_leaf_header {
   uint32_t shader_index_and_mask;
   uint32_t geometry_index_and_flags;
};

#define GRL_QUAD_DELTA_BITS    0xffffu
#define GRL_QUAD_CORNERS_SHIFT 16
#define GRL_QUAD_LAST          (1u << 22)

/* The first triangle is vertices 0, 1, 2; the second has the vertices that the
 * three 2-bit corners name. An inactive triangle has two equal corners.
 */
struct GRL_ALIGNED(16) grl_quad {
   struct grl_leaf_header header;
   uint32_t primitive_index;
   uint32_t delta_and_corners;
   float vertices[4][3];
};
GRL_ASSERT_SIZE(grl_quad, 64);

/* One slot in use, and every slot ends its list. */
#define GRL_PROCEDURAL_ONE_SLOT 0xfff80001u

struct GRL_ALIGNED(16) grl_procedural {
   struct grl_leaf_header header;
   uint32_t slots;
   uint32_t primitive_index[13];
};
GRL_ASSERT_SIZE(grl_procedural, 64);

#define GRL_INSTANCE_FLAGS_SHIFT 48
#define GRL_ADDRESS_BITS         0xffffffffffffUL

/* Matrices are stored by column. Every instance has a leaf; one that cannot be
 * hit (null, of an empty structure, or with a singular matrix) has mask 0.
 */
struct GRL_ALIGNED(16) grl_instance {
   uint32_t shader_index_and_mask;
   uint32_t binding_table_offset;
   uint64_t start_node_and_flags;
   float world_to_object[3][3];
   float object_to_world_translation[3];
   uint64_t structure;
   uint32_t custom_index;
   uint32_t instance_index;
   float object_to_world[3][3];
   float world_to_object_translation[3];
};
GRL_ASSERT_SIZE(grl_instance, 128);

/* What GRL_LAYOUT_XE3_64_BIT has in place of an instance's first three fields. */
struct GRL_ALIGNED(16) grl_instance_xe3 {
   uint32_t binding_table_offset_and_mask;
   uint32_t flags;
   uint64_t start_node;
};
GRL_ASSERT_SIZE(grl_instance_xe3, 16);

#define GRL_INNER_CHILDREN_SHIFT 8

/* A TLAS, and any updatable structure, has a leaf table: the block of each leaf,
 * as a uint32_t. Instances are in the application's order. Zeros pad it to a
 * whole block, as they do the refit table, whose entry 0 is the root.
 */
struct GRL_ALIGNED(16) grl_refit_entry {
   uint32_t block;
   uint32_t parent;            /* an entry; 0 for the root */
   uint32_t first_inner_child; /* an entry; the others follow it */
   uint32_t arrivals; /* inner children << GRL_INNER_CHILDREN_SHIFT; updates count below that */
};
GRL_ASSERT_SIZE(grl_refit_entry, 16);

#define GRL_UUID_B 16

/* Vulkan's. The BLAS addresses follow it, then the structure. */
struct grl_serialized_header {
   uint8_t driver_uuid[GRL_UUID_B];
   uint8_t format_uuid[GRL_UUID_B];
   uint64_t serialized_size_B;
   uint64_t structure_size_B;
   uint64_t instance_count;
};
GRL_ASSERT_SIZE(grl_serialized_header, 56);
