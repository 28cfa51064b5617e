/* SPDX-License-Identifier: MIT */

/* What the ray unit reads and writes alike in either mode; rt_codec.h has the rest.
 * The source is Mesa's gen125_rt.xml.
 */

#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "dev/intel_device_info.h"
#include "util/u_math.h"

#include "compiler/brw_rt.h"

#define RT_BLOCK_B          64
#define RT_CHILDREN         6
#define RT_PROCEDURAL_SLOTS 13

/* The hardware's restart trail holds this many levels of internal nodes. */
#define RT_MAX_DEPTH 29

struct rt_node {
   float origin[3];
   int32_t first_child_blocks;
   uint8_t type;
   uint8_t reserved;
   int8_t exponent[3];
   uint8_t mask;
   struct {
      uint8_t size_blocks : 2;
      uint8_t type_or_slot : 4; /* the type in a node of type INTERNAL */
      uint8_t reserved : 2;
   } child[RT_CHILDREN];
   struct {
      uint8_t lower[RT_CHILDREN], upper[RT_CHILDREN];
   } axis[3];
};
static_assert(sizeof(struct rt_node) == RT_BLOCK_B, "RT_BVH_INTERNAL_NODE");

struct rt_leaf_header {
   uint32_t shader_index : 24;
   uint32_t mask : 8;
   uint32_t geometry_index : 29;
   uint32_t no_opacity_culling : 1; /* in a procedural leaf */
   uint32_t opaque : 1;
   uint32_t software : 1;
};

struct rt_quad {
   struct rt_leaf_header header;
   uint32_t primitive_index;
   uint32_t index_delta : 16;
   uint32_t second_corners : 6;
   uint32_t last : 1;
   uint32_t reserved : 9;
   float vertex[4][3];
};
static_assert(sizeof(struct rt_quad) == RT_BLOCK_B, "RT_BVH_QUAD_LEAF");

struct rt_procedural {
   struct rt_leaf_header header;
   uint32_t slots_in_use : 4;
   uint32_t reserved : 15;
   uint32_t last_slots : RT_PROCEDURAL_SLOTS;
   uint32_t primitive_index[RT_PROCEDURAL_SLOTS];
};
static_assert(sizeof(struct rt_procedural) == RT_BLOCK_B, "RT_BVH_PROCEDURAL_LEAF");

/* Where a walk of one tree stands. The hardware's own layout is private to it. */
struct rt_trail {
   uint8_t child[RT_MAX_DEPTH];
   uint16_t primitives_done; /* in the leaf that the children lead to */
};
static_assert(sizeof(struct rt_trail) == BRW_RT_SIZEOF_TRAV_STACK, "TravStack");

/* All the state of a ray. Shaders may move it between two messages. */
struct rt_stack {
   uint64_t committed[BRW_RT_SIZEOF_HIT_INFO / 8], potential[BRW_RT_SIZEOF_HIT_INFO / 8];
   uint64_t ray[BRW_RT_MAX_BVH_LEVELS][BRW_RT_SIZEOF_RAY / 8];
   struct rt_trail trail[BRW_RT_MAX_BVH_LEVELS];
};
static_assert(sizeof(struct rt_stack) == BRW_RT_SIZEOF_HW_STACK, "the ray's stack");

struct rt_shader_record {
   uint32_t local_arguments_qwords : 3;
   uint32_t reserved0 : 1;
   uint32_t simd8 : 1;
   uint32_t reserved1 : 1;
   uint32_t kernel_blocks : 26; /* from the instruction base; 0 for no shader */
   uint32_t reserved2 : 28;
   uint32_t registers_code : 4;
};
static_assert(sizeof(struct rt_shader_record) == 8, "BINDLESS_SHADER_RECORD");

struct rt_hit_group {
   struct rt_shader_record closest_hit;
   struct rt_shader_record candidate; /* any hit, or intersection */
};

/* The rest is for shaders alone. */
struct rt_globals {
   uint64_t stack_base;
   struct rt_shader_record call_stack_handler;
   uint32_t async_stack_blocks;
   uint32_t stacks_per_dss : 16;
   uint32_t reserved0 : 16;
   uint32_t levels : 3;
   uint32_t hit_group_stride_B : 13; /* only the 64-bit mode reads strides and tables */
   uint32_t miss_stride_B : 13;
   uint32_t reserved1 : 3;
   uint32_t accept_equal_t : 1;
   uint32_t reserved2 : 31;
   uint64_t hit_groups, miss_records;
};
static_assert(sizeof(struct rt_globals) == 48, "RT_DISPATCH_GLOBALS");
