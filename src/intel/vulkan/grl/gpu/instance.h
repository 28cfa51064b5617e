/* SPDX-License-Identifier: MIT */

/* Turns a VkAccelerationStructureInstanceKHR into a box and a leaf. */

#pragma once

#include "input.h"
#include "placed_box.h"

#define VULKAN_INSTANCE_FLAGS 0xf

struct GRL_ALIGNED(16) vulkan_instance {
   float4 rows[3];
   uint custom_index_and_mask;
   uint binding_table_offset_and_flags;
   ulong structure;
};
GRL_ASSERT_SIZE(vulkan_instance, 64);

typedef const global struct vulkan_instance *instance_ref;

INLINE instance_ref
find_instance(struct input input, uint index)
{
   const global void *element = input_element(input, index);
   return input.stride_B == sizeof(ulong) ? (instance_ref) * (const global ulong *)element
                                          : element;
}

INLINE uint
instance_mask(instance_ref instance)
{
   return instance->custom_index_and_mask >> 24;
}

INLINE const global struct grl_header *
instanced_structure(instance_ref instance)
{
   return (const global struct grl_header *)instance->structure;
}

struct matrix {
   float3 columns[3];
};

/* Not finite if the matrix is singular. Rows are scaled to about 1 first, so
 * that a very large or small scale does not take the determinant out of range.
 */
INLINE struct matrix
inverse_of(float3 x, float3 y, float3 z)
{
   float3 rows[3] = {x, y, z};
   float scales[3];
   for (uint i = 0; i < 3; i++) {
      scales[i] = power_of_two(-clamp(exponent_of(largest(fabs(rows[i]))), -126, 126));
      rows[i] *= scales[i];
   }

   const float reciprocal = 1.0f / dot(rows[0], cross(rows[1], rows[2]));
   struct matrix inverse;
   for (uint i = 0; i < 3; i++)
      inverse.columns[i] = cross(rows[(i + 1) % 3], rows[(i + 2) % 3]) * reciprocal * scales[i];
   return inverse;
}

INLINE float3
instance_translation(instance_ref instance)
{
   return (float3)(instance->rows[0].w, instance->rows[1].w, instance->rows[2].w);
}

INLINE bool
is_invertible(struct matrix inverse, float3 translation)
{
   return is_finite(inverse.columns[0]) && is_finite(inverse.columns[1]) &&
          is_finite(inverse.columns[2]) && is_finite(translation);
}

/* A hidden instance's structure may be gone, so it is never read. */
INLINE bool
can_be_hit(instance_ref instance, bool invertible)
{
   return invertible && instance->structure != 0 && instance_mask(instance) != 0 &&
          !box_is_empty(load_box(&instanced_structure(instance)->bounds));
}

/* By way of local memory, so that no box is held through the loops over the top levels. */
INLINE void
keep_placed_box(local struct grl_box *to, instance_ref instance, bool hittable,
                struct box otherwise)
{
   float margin = 0.0f;
   if (hittable) {
      const global struct grl_header *structure = instanced_structure(instance);
      otherwise = transformed_box(instance->rows, load_box(&structure->bounds));
      margin = margin_of_top_levels(structure, instance->rows);
   }
   keep_box(to, otherwise);
   if (margin > 0.0f) {
      volatile local ulong *rows_address = (volatile local ulong *)to;
      *rows_address = (ulong)instance->rows;
      keep_box(to, placed_top_levels(instanced_structure(instance), rows_address, margin));
   }
}

/* The part of an instance's leaf that differs between the hardware's layouts. */
struct instance_head {
   ulong start_node; /* 0 if no ray can hit the instance */
   uint mask;
   uint binding_table_offset;
   uint flags;
};

INLINE ulong
start_node(ulong structure)
{
   return (structure + GRL_ROOT_OFFSET_B) & GRL_ADDRESS_BITS;
}

INLINE void
store_instance_head(global struct grl_instance *leaf, struct instance_head head, uint layout)
{
   const uint mask = head.start_node ? head.mask << GRL_LEAF_MASK_SHIFT : 0;
   uint4 words = (uint4)(mask, head.binding_table_offset, as_uint2(head.start_node));
   if (layout == GRL_LAYOUT_XE3_64_BIT)
      words.xy = (uint2)(mask | head.binding_table_offset, head.flags);
   else
      words.w |= head.flags << (GRL_INSTANCE_FLAGS_SHIFT - 32);
   *(global uint4 *)leaf = words;
}

INLINE struct instance_head
load_instance_head(const global struct grl_instance *leaf, uint layout)
{
   const uint4 words = *(const global uint4 *)leaf;
   const bool xe3 = layout == GRL_LAYOUT_XE3_64_BIT;
   struct instance_head head;
   head.start_node = as_ulong(words.zw) & GRL_ADDRESS_BITS;
   head.mask = words.x >> GRL_LEAF_MASK_SHIFT;
   head.binding_table_offset = (xe3 ? words.x : words.y) & GRL_LEAF_INDEX_BITS;
   head.flags = xe3 ? words.y : words.w >> (GRL_INSTANCE_FLAGS_SHIFT - 32);
   return head;
}

/* Returns whether the matrix has an inverse. */
INLINE bool
write_matrices(global struct grl_instance *leaf, instance_ref instance)
{
   /* What needs no inverse goes first, since registers are scarce. */
   const float4 x = instance->rows[0], y = instance->rows[1], z = instance->rows[2];
   global float4 *forward = (global float4 *)leaf->object_to_world;
   forward[0] = (float4)(x.x, y.x, z.x, x.y);
   forward[1] = (float4)(y.y, z.y, x.z, y.z);

   struct matrix inverse = inverse_of(x.xyz, y.xyz, z.xyz);
   const float3 translation = (float3)(x.w, y.w, z.w);
   const bool invertible = is_invertible(inverse, translation);
   float3 inverse_translation = 0.0f;
   for (uint i = 0; i < 3; i++) {
      inverse.columns[i] = invertible ? inverse.columns[i] : 0.0f;
      inverse_translation -= inverse.columns[i] * component(translation, i);
   }
   store_four_vectors(leaf->world_to_object, inverse.columns[0], inverse.columns[1],
                      inverse.columns[2], translation);
   forward[2] = (float4)(z.z, invertible ? inverse_translation : 0.0f);
   return invertible;
}

/* Returns whether a ray can hit it. */
INLINE bool
write_instance(global struct grl_instance *leaf, instance_ref instance, uint index, uint layout)
{
   const bool hittable = can_be_hit(instance, write_matrices(leaf, instance));
   const uint index_and_mask = instance->custom_index_and_mask;
   const uint offset_and_flags = instance->binding_table_offset_and_flags;
   const ulong structure = instance->structure;

   struct instance_head head;
   head.start_node = hittable ? start_node(structure) : 0;
   head.mask = index_and_mask >> 24;
   head.binding_table_offset = offset_and_flags & GRL_LEAF_INDEX_BITS;
   head.flags = offset_and_flags >> 24 & VULKAN_INSTANCE_FLAGS;
   store_instance_head(leaf, head, layout);
   *(global uint4 *)&leaf->structure =
      (uint4)(as_uint2(structure), index_and_mask & GRL_LEAF_INDEX_BITS, index);
   return hittable;
}
