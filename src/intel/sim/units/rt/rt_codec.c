/* SPDX-License-Identifier: MIT */

/* The sources are Mesa's brw_nir_rt_builder.h and, for the bits of the 64-bit mode that
 * no shader of Mesa's reads, rttrace_internal.h of Intel's Level Zero ray tracing support.
 */

#include "rt_codec.h"

#include <string.h>

#include "base/bits.h"

/* Both modes start a ray so. */
#define RAY_LINE_B offsetof(struct rt_ray, root)

/* And have this in the upper half of a hit's fourth dword. */
struct hit_state {
   uint16_t valid : 1;
   uint16_t leaf_type : 3;
   uint16_t slot : 4;
   uint16_t level : 3;
   uint16_t front_face : 1;
   uint16_t done : 1;
   uint16_t reserved : 3;
};

static struct rt_hit
hit_of_state(struct hit_state state)
{
   return (struct rt_hit){
      .valid = state.valid,
      .leaf_type = state.leaf_type,
      .slot = state.slot,
      .level = state.level,
      .front_face = state.front_face,
   };
}

static struct hit_state
state_of_hit(const struct rt_hit *hit)
{
   return (struct hit_state){hit->valid, hit->leaf_type, hit->slot, hit->level, hit->front_face};
}

struct instance_48 {
   uint32_t shader_index : 24;
   uint32_t mask : 8;
   uint32_t hit_group_offset : 24;
   uint32_t reserved : 8;
   uint64_t start_node : 48;
   uint64_t flags : 8;
   uint64_t comparison : 8;
   struct rt_transform transform;
};
static_assert(sizeof(struct instance_48) == RT_BLOCK_B, "RT_BVH_INSTANCE_LEAF");

struct ray_48 {
   uint8_t line[RAY_LINE_B];
   uint64_t root : 48;
   uint64_t flags : 16;
   uint64_t hit_groups : 48;
   uint64_t hit_group_stride_B : 16;
   uint64_t miss_record : 48;
   uint64_t reserved0 : 8;
   uint64_t shader_index_multiplier : 8;
   uint64_t instance : 48;
   uint64_t mask : 8;
   uint64_t reserved1 : 8;
};
static_assert(sizeof(struct ray_48) == BRW_RT_SIZEOF_RAY, "MemRay");

#define HIT_GROUP_UNIT_B    16
#define HIT_GROUP_HALF_BITS 22

struct hit_48 {
   float t, u, v;
   uint16_t index_delta;
   struct hit_state state;
   uint64_t leaf_blocks : 42;
   uint64_t hit_group_low : HIT_GROUP_HALF_BITS;
   uint64_t instance_blocks : 42;
   uint64_t hit_group_high : HIT_GROUP_HALF_BITS;
};
static_assert(sizeof(struct hit_48) == BRW_RT_SIZEOF_HIT_INFO, "MemHit");

static struct rt_instance
decode_instance_48(const void *block)
{
   const struct instance_48 *leaf = block;
   return (struct rt_instance){
      leaf->start_node, leaf->hit_group_offset, leaf->mask,
      leaf->flags,      leaf->comparison != 0,  leaf->transform,
   };
}

static struct rt_ray
decode_ray_48(const void *memory, UNUSED const struct rt_globals *globals)
{
   struct ray_48 packed;
   memcpy(&packed, memory, sizeof(packed));
   struct rt_ray ray = {
      .root = packed.root,
      .flags = packed.flags,
      .mask = packed.mask,
      .shader_index_multiplier = packed.shader_index_multiplier,
      .hit_group_stride_B = packed.hit_group_stride_B,
      .hit_groups = packed.hit_groups,
      .miss_record = packed.miss_record,
   };
   memcpy(&ray, packed.line, RAY_LINE_B);
   return ray;
}

static void
encode_object_ray_48(void *memory, const struct rt_ray *ray)
{
   struct ray_48 packed;
   memcpy(&packed, memory, sizeof(packed));
   memcpy(packed.line, ray, RAY_LINE_B);
   packed.root = ray->root;
   packed.instance = ray->instance;
   packed.flags = ray->flags;
   memcpy(memory, &packed, sizeof(packed));
}

static struct rt_hit
decode_hit_48(const void *memory, UNUSED const struct rt_globals *globals)
{
   struct hit_48 packed;
   memcpy(&packed, memory, sizeof(packed));
   struct rt_hit hit = hit_of_state(packed.state);
   hit.t = packed.t;
   hit.u = packed.u;
   hit.v = packed.v;
   hit.index_delta = packed.index_delta;
   hit.leaf = (uint64_t)packed.leaf_blocks * RT_BLOCK_B;
   hit.instance = (uint64_t)packed.instance_blocks * RT_BLOCK_B;
   hit.hit_group = ((uint64_t)packed.hit_group_high << HIT_GROUP_HALF_BITS | packed.hit_group_low) *
                   HIT_GROUP_UNIT_B;
   return hit;
}

static void
encode_hit_48(void *memory, const struct rt_hit *hit, UNUSED const struct rt_globals *globals)
{
   const uint64_t group_units = hit->hit_group / HIT_GROUP_UNIT_B;
   const struct hit_48 packed = {
      .t = hit->t,
      .u = hit->u,
      .v = hit->v,
      .index_delta = hit->index_delta,
      .state = state_of_hit(hit),
      .leaf_blocks = hit->leaf / RT_BLOCK_B,
      .hit_group_low = group_units,
      .instance_blocks = hit->instance / RT_BLOCK_B,
      .hit_group_high = group_units >> HIT_GROUP_HALF_BITS,
   };
   memcpy(memory, &packed, sizeof(packed));
}

const struct rt_codec rt_codec_48_bit = {
   UINT16_MAX,           decode_instance_48, decode_ray_48,
   encode_object_ray_48, decode_hit_48,      encode_hit_48,
};

struct instance_64 {
   uint32_t hit_group_offset : 24;
   uint32_t mask : 8;
   uint32_t flags : 8;
   uint32_t comparison : 8;
   uint32_t subtype : 13;
   uint32_t opacity : 2; /* of procedural instances */
   uint32_t ignores_multiplier : 1;
   uint64_t start_node;
   struct rt_transform transform;
};
static_assert(sizeof(struct instance_64) == RT_BLOCK_B, "RT_BVH_INSTANCE_LEAF");

struct ray_64 {
   uint8_t line[RAY_LINE_B];
   uint64_t root, instance;
   uint16_t flags;
   uint8_t mask, comparison;
   uint32_t hit_group_index;
   uint32_t miss_index : 16;
   uint32_t shader_index_multiplier : 4;
   uint32_t reserved : 12;
   float time;
};
static_assert(sizeof(struct ray_64) == BRW_RT_SIZEOF_RAY, "MemRay");

#define FRACTION_ONE 0xffffff

/* The hit group's index is in four parts, the lowest first. */
struct hit_64 {
   float t;
   uint32_t u : 24;
   uint32_t hit_group0 : 8;
   uint32_t v : 24;
   uint32_t hit_group1 : 8;
   uint16_t index_delta : 5;
   uint16_t reserved : 11;
   struct hit_state state;
   uint64_t hit_group2 : 6;
   uint64_t leaf_blocks : 58;
   uint64_t hit_group3 : 6;
   uint64_t instance_blocks : 58;
};
static_assert(sizeof(struct hit_64) == BRW_RT_SIZEOF_HIT_INFO, "MemHit");

static struct rt_instance
decode_instance_64(const void *block)
{
   const struct instance_64 *leaf = block;
   return (struct rt_instance){
      leaf->start_node & ADDRESS_MASK,
      leaf->hit_group_offset,
      leaf->mask,
      leaf->flags,
      leaf->comparison || leaf->subtype || leaf->ignores_multiplier,
      leaf->transform,
   };
}

static uint64_t
hit_group_address(const struct rt_globals *globals, uint32_t index)
{
   return globals->hit_groups + (uint64_t)index * globals->hit_group_stride_B;
}

static struct rt_ray
decode_ray_64(const void *memory, const struct rt_globals *globals)
{
   struct ray_64 packed;
   memcpy(&packed, memory, sizeof(packed));
   struct rt_ray ray = {
      .root = packed.root & ADDRESS_MASK,
      .flags = packed.flags,
      .mask = packed.mask,
      .shader_index_multiplier = packed.shader_index_multiplier,
      .hit_group_stride_B = globals->hit_group_stride_B,
      .hit_groups = hit_group_address(globals, packed.hit_group_index),
      .miss_record = globals->miss_records + (uint64_t)packed.miss_index * globals->miss_stride_B,
   };
   memcpy(&ray, packed.line, RAY_LINE_B);
   return ray;
}

static void
encode_object_ray_64(void *memory, const struct rt_ray *ray)
{
   struct ray_64 packed;
   memcpy(&packed, memory, sizeof(packed));
   memcpy(packed.line, ray, RAY_LINE_B);
   packed.root = ray->root;
   packed.instance = ray->instance;
   packed.flags = ray->flags;
   memcpy(memory, &packed, sizeof(packed));
}

static struct rt_hit
decode_hit_64(const void *memory, const struct rt_globals *globals)
{
   struct hit_64 packed;
   memcpy(&packed, memory, sizeof(packed));
   struct rt_hit hit = hit_of_state(packed.state);
   hit.t = packed.t;
   hit.u = (float)((double)packed.u / FRACTION_ONE);
   hit.v = (float)((double)packed.v / FRACTION_ONE);
   hit.index_delta = packed.index_delta;
   hit.leaf = (uint64_t)packed.leaf_blocks * RT_BLOCK_B;
   hit.instance = (uint64_t)packed.instance_blocks * RT_BLOCK_B;
   hit.hit_group = hit_group_address(globals, packed.hit_group0 | packed.hit_group1 << 8 |
                                                 packed.hit_group2 << 16 | packed.hit_group3 << 22);
   return hit;
}

/* Exact for whatever was decoded, since a procedural hit keeps its kind there. */
static uint32_t
to_fraction(float value)
{
   return (uint32_t)rint((double)CLAMP(value, 0, 1) * FRACTION_ONE);
}

static void
encode_hit_64(void *memory, const struct rt_hit *hit, const struct rt_globals *globals)
{
   const uint32_t group = hit->valid && globals->hit_group_stride_B
                             ? (hit->hit_group - globals->hit_groups) / globals->hit_group_stride_B
                             : 0;
   const struct hit_64 packed = {
      .t = hit->t,
      .u = to_fraction(hit->u),
      .v = to_fraction(hit->v),
      .index_delta = hit->index_delta,
      .state = state_of_hit(hit),
      .leaf_blocks = hit->leaf / RT_BLOCK_B,
      .instance_blocks = hit->instance / RT_BLOCK_B,
      .hit_group0 = group,
      .hit_group1 = group >> 8,
      .hit_group2 = group >> 16,
      .hit_group3 = group >> 22,
   };
   memcpy(memory, &packed, sizeof(packed));
}

const struct rt_codec rt_codec_64_bit = {
   31, decode_instance_64, decode_ray_64, encode_object_ray_64, decode_hit_64, encode_hit_64,
};
