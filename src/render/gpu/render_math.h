/* SPDX-License-Identifier: MIT */

#pragma once

#include "portable.h"
#include "render_rays.h"

INLINE float
max3(float3 v)
{
   return fmax(fmax(v.x, v.y), v.z);
}

INLINE float
min3(float3 v)
{
   return fmin(fmin(v.x, v.y), v.z);
}

INLINE float
sum3(float3 v)
{
   return v.x + v.y + v.z;
}

/* a * b - c * d by Kahan's method, whose sign is exact. */
INLINE float
difference_of_products(float a, float b, float c, float d)
{
   const float rounded = c * d;
   return fma(a, b, -rounded) + fma(-c, d, rounded);
}

INLINE float3
accurate_cross(float3 a, float3 b)
{
   return (float3)(difference_of_products(a.y, b.z, a.z, b.y),
                   difference_of_products(a.z, b.x, a.x, b.z),
                   difference_of_products(a.x, b.y, a.y, b.x));
}

/* Scaled first, since the squares of a tiny or huge vector are out of range. */
INLINE float3
unit(float3 v)
{
   v /= max3(fabs(v));
   return v * native_rsqrt(dot(v, v));
}

/* Biased by 127, from 1 to 254. */
INLINE float
power_of_two(uint exponent)
{
   return as_float(exponent << 23);
}

INLINE uint
highest_bit(uint bits)
{
   return 31 - clz(bits);
}

INLINE uint
thread_id(void)
{
   return (uint)get_global_id(0);
}

/* A place of its own at the end of a list for each lane that wants one. */
INLINE uint
lanes_append(global uint *length, bool wanted)
{
   const uint votes = lanes_ballot(wanted);
   uint first = 0;
   if (votes && lane_id() == 0)
      first = atomic_add(length, popcount(votes));
   return lanes_read(first, 0) + lanes_rank(votes);
}

struct triangle {
   float3 a, b, c;
};

INLINE struct triangle
load_triangle(global const struct render_vertex *vertices, uint number)
{
   global const float4 *corners = (global const float4 *)vertices + 3 * (ulong)number;
   return (struct triangle){corners[0].xyz, corners[1].xyz, corners[2].xyz};
}
