/* SPDX-License-Identifier: MIT */

/* Boxes. Their coordinates never exceed GRL_MAX_EXTENT, so sums and differences
 * are finite, and an empty box needs no special case: its center and area are 0.
 */

#pragma once

#include "grl_binary_tree.h"
#include "portable.h"

struct box {
   float3 lower;
   float3 upper;
};

INLINE struct box
box_of(float3 lower, float3 upper)
{
   struct box box;
   box.lower = lower;
   box.upper = upper;
   return box;
}

INLINE struct box
point_box(float3 point)
{
   return box_of(point, point);
}

INLINE struct box
empty_box(void)
{
   return box_of((float3)(GRL_MAX_EXTENT), (float3)(-GRL_MAX_EXTENT));
}

INLINE bool
box_is_empty(struct box box)
{
   return box.lower.x > box.upper.x;
}

INLINE struct box
clamped_box(float3 lower, float3 upper)
{
   return box_of(clamp(lower, -GRL_MAX_EXTENT, GRL_MAX_EXTENT),
                 clamp(upper, -GRL_MAX_EXTENT, GRL_MAX_EXTENT));
}

INLINE struct box
box_union(struct box a, struct box b)
{
   return box_of(fmin(a.lower, b.lower), fmax(a.upper, b.upper));
}

INLINE struct box
box_intersection(struct box a, struct box b)
{
   return box_of(fmax(a.lower, b.lower), fmin(a.upper, b.upper));
}

INLINE float3
box_center(struct box box)
{
   return 0.5f * (box.lower + box.upper);
}

INLINE float3
box_extent(struct box box)
{
   return fmax(box.upper - box.lower, 0.0f);
}

INLINE float
half_area(float3 extent)
{
   return extent.x * (extent.y + extent.z) + extent.y * extent.z;
}

INLINE float
area_of(struct box box)
{
   return half_area(box_extent(box));
}

INLINE float
largest(float3 v)
{
   return fmax(fmax(v.x, v.y), v.z);
}

INLINE uint
largest_axis(float3 v)
{
   return v.x == largest(v) ? 0 : v.y == largest(v) ? 1 : 2;
}

INLINE float
width_of(struct box box)
{
   return largest(box_extent(box));
}

/* How far it reaches from the origin, along any axis. */
INLINE float
reach_of(struct box box)
{
   return largest(fmax(-box.lower, box.upper));
}

INLINE float
component(float3 v, uint axis)
{
   return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

INLINE bool
is_finite(float3 v)
{
   return all(fabs(v) <= FLT_MAX);
}

INLINE float
reciprocal_or_zero(float length)
{
   return length >= FLT_MIN ? native_recip(length) : 0.0f;
}

/* The e of value = m * 2^e with m in [0.5, 1), for a positive value. */
INLINE int
exponent_of(float value)
{
   return (as_int(value) >> 23) - 126;
}

INLINE float
power_of_two(int exponent)
{
   return as_float((exponent + 127) << 23);
}

INLINE struct box
load_box(const global struct grl_box *box)
{
   const global float2 *pairs = (const global float2 *)box;
   const float2 middle = pairs[1];
   return box_of((float3)(pairs[0], middle.x), (float3)(middle.y, pairs[2]));
}

INLINE void
store_box(global struct grl_box *to, struct box box)
{
   global float2 *pairs = (global float2 *)to;
   pairs[0] = box.lower.xy;
   pairs[1] = (float2)(box.lower.z, box.upper.x);
   pairs[2] = box.upper.yz;
}

/* The same two, for local memory. */
INLINE void
keep_box(local struct grl_box *to, struct box box)
{
   local float2 *pairs = (local float2 *)to;
   pairs[0] = box.lower.xy;
   pairs[1] = (float2)(box.lower.z, box.upper.x);
   pairs[2] = box.upper.yz;
}

INLINE struct box
kept_box(local struct grl_box *from)
{
   local float2 *pairs = (local float2 *)from;
   return box_of((float3)(pairs[0], pairs[1].x), (float3)(pairs[1].y, pairs[2]));
}

/* Twelve floats, aligned to 16 bytes. */
INLINE void
store_four_vectors(global void *to, float3 a, float3 b, float3 c, float3 d)
{
   ((global float4 *)to)[0] = (float4)(a, b.x);
   ((global float4 *)to)[1] = (float4)(b.yz, c.xy);
   ((global float4 *)to)[2] = (float4)(c.z, d);
}

/* The upper corner is negated, so that atomic_min() alone grows the box. */
struct atomic_box {
   ordered sides[6];
};

INLINE struct atomic_box
to_atomic_box(struct box box)
{
   struct atomic_box atomic;
   atomic.sides[0] = to_ordered(box.lower.x);
   atomic.sides[1] = to_ordered(box.lower.y);
   atomic.sides[2] = to_ordered(box.lower.z);
   atomic.sides[3] = to_ordered(-box.upper.x);
   atomic.sides[4] = to_ordered(-box.upper.y);
   atomic.sides[5] = to_ordered(-box.upper.z);
   return atomic;
}

INLINE void
grow_box(local struct atomic_box *box, struct atomic_box by)
{
   for (uint i = 0; i < 6; i++)
      atomic_min(&box->sides[i], by.sides[i]);
}

INLINE struct box
from_atomic_box(struct atomic_box atomic)
{
   return box_of((float3)(from_ordered(atomic.sides[0]), from_ordered(atomic.sides[1]),
                          from_ordered(atomic.sides[2])),
                 -(float3)(from_ordered(atomic.sides[3]), from_ordered(atomic.sides[4]),
                           from_ordered(atomic.sides[5])));
}
