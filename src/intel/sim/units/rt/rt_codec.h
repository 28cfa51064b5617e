/* SPDX-License-Identifier: MIT */

/* Instances, rays and hits as the traversal has them, and the two ways in which they
 * lie in memory.
 */

#pragma once

#include "rt_layout.h"

enum rt_instance_flags {
   RT_INSTANCE_NO_FACING_CULL = 1,
   RT_INSTANCE_FLIP_FACING = 2,
   RT_INSTANCE_FORCE_OPAQUE = 4,
   RT_INSTANCE_FORCE_NON_OPAQUE = 8,
};

struct rt_transform {
   float world_to_object[3][3]; /* by column */
   float translation[3];        /* of object to world */
};

struct rt_instance {
   uint64_t start_node;
   uint32_t hit_group_offset;
   uint8_t mask, flags;
   bool has_extension; /* a comparison with the ray, or a subtype */
   struct rt_transform transform;
};

struct rt_ray {
   float origin[3], direction[3];
   float t_min, t_max;
   uint64_t root, instance;
   uint16_t flags;
   uint8_t mask;

   uint8_t shader_index_multiplier;
   uint32_t hit_group_stride_B;
   uint64_t hit_groups, miss_record;
};

struct rt_hit {
   float t, u, v;
   uint16_t index_delta;
   uint8_t leaf_type, slot, level;
   bool valid;
   bool front_face; /* for a procedural leaf: opaque */
   uint64_t leaf, instance;
   uint64_t hit_group; /* the address of a struct rt_hit_group */
};

struct rt_codec {
   unsigned max_index_delta;

   /* From its first block. The second is for shaders alone. */
   struct rt_instance (*decode_instance)(const void *block);

   struct rt_ray (*decode_ray)(const void *memory, const struct rt_globals *globals);

   /* Over a copy of the world's ray: its line, root, instance and flags. */
   void (*encode_object_ray)(void *memory, const struct rt_ray *ray);

   /* An encoded hit is not done. */
   struct rt_hit (*decode_hit)(const void *memory, const struct rt_globals *globals);
   void (*encode_hit)(void *memory, const struct rt_hit *hit, const struct rt_globals *globals);
};

/* The second is for Xe3, where 3DSTATE_BTD asks for it. */
extern const struct rt_codec rt_codec_48_bit, rt_codec_64_bit;
