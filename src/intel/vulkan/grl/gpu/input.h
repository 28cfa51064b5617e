/* SPDX-License-Identifier: MIT */

/* Reads the application's triangles and AABBs, assuming no more alignment than
 * that of a component.
 */

#pragma once

#include "box.h"
#include "grl_job.h"

typedef GRL_TABLE(struct grl_geometry) geometry_ref;

/* A geometry with its range applied. */
struct input {
   const global uchar *data;
   const global uchar *indices;
   const global uchar *transform;
   uint count;
   uint stride_B;
   uint vertex_format;
   uint index_B;
   uint first_vertex;
};

INLINE struct input
open_input(geometry_ref geometry)
{
   struct input input;
   input.data = geometry->data;
   input.indices = geometry->indices;
   input.transform = geometry->transform;
   input.count = geometry->count;
   input.stride_B = geometry->stride_B;
   input.vertex_format = geometry->vertex_format;
   input.index_B = geometry->index_B;
   input.first_vertex = geometry->first_vertex;

   const global struct grl_range *range = geometry->indirect_range;
   if (range) {
      input.count = min(input.count, range->count);
      input.first_vertex = range->first_vertex;
      if (input.index_B)
         input.indices += range->primitive_offset_B;
      else
         input.data += range->primitive_offset_B;
      if (input.transform)
         input.transform += range->transform_offset_B;
   }
   return input;
}

INLINE const global void *
input_element(struct input input, uint index)
{
   return input.data + (ulong)index * input.stride_B;
}

INLINE uint3
triangle_indices(struct input input, uint triangle)
{
   if (input.index_B == 4)
      return vload3(0, (const global uint *)input.indices + 3 * triangle);
   if (input.index_B == 2)
      return convert_uint3(vload3(0, (const global ushort *)input.indices + 3 * triangle));
   return 3 * triangle + (uint3)(0, 1, 2);
}

INLINE float
decode_component(const global void *vertex, uint type, uint axis)
{
   switch (type) {
   case GRL_COMPONENT_FLOAT32:
      return ((const global float *)vertex)[axis];
   case GRL_COMPONENT_FLOAT16:
      return vload_half(axis, (const global half *)vertex);
   case GRL_COMPONENT_SNORM16:
      return fmax(((const global short *)vertex)[axis] / 32767.0f, -1.0f);
   case GRL_COMPONENT_UNORM16:
      return ((const global ushort *)vertex)[axis] / 65535.0f;
   case GRL_COMPONENT_SNORM8:
      return fmax(((const global char *)vertex)[axis] / 127.0f, -1.0f);
   case GRL_COMPONENT_UNORM8:
      return ((const global uchar *)vertex)[axis] / 255.0f;
   default:
      return (*(const global uint *)vertex >> (10 * axis) & 1023) / 1023.0f;
   }
}

INLINE float3
decode_vertex(const global void *vertex, uint format)
{
   const uint type = format & ~GRL_VERTEX_2D;
   float3 position = 0.0f;
   for (uint axis = 0; axis < (format & GRL_VERTEX_2D ? 2 : 3); axis++) {
      const float value = decode_component(vertex, type, axis);
      position = (float3)(axis == 0 ? value : position.x, axis == 1 ? value : position.y,
                          axis == 2 ? value : position.z);
   }
   return position;
}

INLINE float
transform_row(float4 row, float3 point)
{
   return fma(row.x, point.x, fma(row.y, point.y, fma(row.z, point.z, row.w)));
}

INLINE float3
load_vertex(struct input input, uint index)
{
   const global void *vertex = input_element(input, input.first_vertex + index);
   const global float4 *rows = (const global float4 *)input.transform;
   if (input.vertex_format == GRL_COMPONENT_FLOAT32 && !rows)
      return vload3(0, (const global float *)vertex);

   const float3 position = decode_vertex(vertex, input.vertex_format);
   if (!rows)
      return position;
   return (float3)(transform_row(rows[0], position), transform_row(rows[1], position),
                   transform_row(rows[2], position));
}

/* Empty for an inactive AABB: Vulkan's has a NaN as its least x. */
INLINE struct box
load_aabb(struct input input, uint index)
{
   const global float *corners = input_element(input, index);
   const float3 a = vload3(0, corners), b = vload3(1, corners);
   return isnan(a.x) ? empty_box() : clamped_box(fmin(a, b), fmax(a, b));
}
