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
   uint index_and_flags;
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
   input.index_and_flags = geometry->index_and_flags;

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

/* One of so many geometries. The only one is the same for all lanes, and so is loaded once. */
INLINE struct input
open_geometry(geometry_ref geometries, uint count, uint index)
{
   struct input input;
   if (count == 1)
      input = open_input(geometries);
   else
      input = open_input(&geometries[index]);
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
   uint3 indices = 3 * triangle + (uint3)(0, 1, 2);
   if (input.index_B == 4)
      indices = vload3(0, (const global uint *)input.indices + indices.x);
   else if (input.index_B == 2)
      indices = convert_uint3(vload3(0, (const global ushort *)input.indices + indices.x));
   return indices;
}

/* In integers, since DG2 has no doubles. Rounds to the nearest, and flushes a denormal. */
INLINE float
narrow_double(uint2 words)
{
   const uint exponent = words.y >> 20 & 0x7ff, bias = 1023 - 127;
   const uint cut = (words.y - (bias << 20)) << 3 | words.x >> 29;
   const uint rounded = cut + ((words.x << 3) + (cut & 1) > 0x80000000);
   const bool nan = exponent == 0x7ff && (words.y << 12 | words.x) != 0;
   const uint bits = exponent <= bias ? 0 : exponent < bias + 255 ? rounded : 0x7f800000;
   return nan ? NAN : as_float(bits | (words.y & 0x80000000));
}

INLINE float
decode_component(const global void *vertex, uint type, uint axis)
{
   float value;
   if (type == GRL_COMPONENT_FLOAT32) {
      value = ((const global float *)vertex)[axis];
   } else if (type == GRL_COMPONENT_FLOAT64) {
      value = narrow_double(vload2(axis, (const global uint *)vertex));
   } else if (type == GRL_COMPONENT_FLOAT16) {
      value = vload_half(axis, (const global half *)vertex);
   } else if (type == GRL_COMPONENT_SNORM16 || type == GRL_COMPONENT_UNORM16) {
      const ushort bits = ((const global ushort *)vertex)[axis];
      value = type == GRL_COMPONENT_UNORM16 ? bits / 65535.0f : fmax((short)bits / 32767.0f, -1.0f);
   } else if (type == GRL_COMPONENT_SNORM8 || type == GRL_COMPONENT_UNORM8) {
      const uchar bits = ((const global uchar *)vertex)[axis];
      value = type == GRL_COMPONENT_UNORM8 ? bits / 255.0f : fmax((char)bits / 127.0f, -1.0f);
   } else {
      value = (*(const global uint *)vertex >> (10 * axis) & 1023) / 1023.0f;
   }
   return value;
}

INLINE float
transform_row(float4 row, float3 point)
{
   return fma(row.x, point.x, fma(row.y, point.y, fma(row.z, point.z, row.w)));
}

INLINE float3
decode_vertex(struct input input, uint index)
{
   const global void *vertex = input_element(input, input.first_vertex + index);
   const uint axes = input.vertex_format & GRL_VERTEX_2D ? 2 : 3;
   float3 position = 0.0f;
   for (uint axis = axes; axis-- > 0;) {
      const float value = decode_component(vertex, input.vertex_format & ~GRL_VERTEX_2D, axis);
      position = (float3)(value, position.xy);
   }

   const global float4 *rows = (const global float4 *)input.transform;
   if (rows) {
      position = (float3)(transform_row(rows[0], position), transform_row(rows[1], position),
                          transform_row(rows[2], position));
   }
   return position;
}

/* The usual case, which needs no decoding. */
INLINE bool
has_plain_vertices(struct input input)
{
   return input.vertex_format == GRL_COMPONENT_FLOAT32 && !input.transform;
}

INLINE float3
plain_vertex(struct input input, uint index)
{
   return vload3(0, (const global float *)input_element(input, input.first_vertex + index));
}

/* Empty for an inactive AABB: Vulkan's has a NaN as its least x. One that is inside out along any
 * axis is the point at its centre, as in DXR.
 */
INLINE struct box
load_aabb(struct input input, uint index)
{
   const global float *corners = input_element(input, index);
   const float3 a = vload3(0, corners), b = vload3(1, corners);
   struct box box = clamped_box(fmin(a, b), fmax(a, b));
   if (any(a > b))
      box.lower = box.upper = 0.5f * box.lower + 0.5f * box.upper;
   return isnan(a.x) ? empty_box() : box;
}
