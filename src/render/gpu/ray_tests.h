/* SPDX-License-Identifier: MIT */

/* One ray against quantised boxes and against triangles. */

#pragma once

#include "render_math.h"

/* Each format uses some of these, and the compiler drops the rest. */
struct ray {
   float3 origin;
   float3 direction;
   float3 inverse;
   float t_min;

   /* The direction's largest axis, and the shear that turns the ray onto it. */
   uint axis;
   float2 shear;

   /* The closest so far; t starts as the ray's end. */
   struct render_hit hit;
   uint fetched_B;

   /* In a scene: whose space the ray is in, and whose triangle it has hit. */
   uint instance;
   uint first_geometry;
   uint hit_instance;
};

/* Rotates the components until that of the axis is z. */
INLINE float3
turn(float3 v, uint axis)
{
   return select(select(v, v.zxy, (int3)(-(axis == 1))), v.yzx, (int3)(-(axis == 0)));
}

INLINE void
aim_ray(struct ray *ray, float3 origin, float3 direction)
{
   const float3 size = fabs(direction);
   const float largest = max3(size);

   ray->origin = origin;
   ray->direction = direction;

   /* A zero of either sign becomes a tilt far below the padding of any box. */
   const float tilt = fmax(largest * 0x1p-64f, FLT_MIN);
   ray->inverse = 1.0f / (size < tilt ? (float3)(tilt) : direction);

   ray->axis = size.x == largest ? 0 : size.y == largest ? 1 : 2;
   ray->shear = turn(direction, ray->axis).xy * turn(ray->inverse, ray->axis).z;
}

/* False if the ray can hit nothing. */
INLINE bool
begin_ray(struct ray *ray, global const struct render_ray *given)
{
   const float4 from = ((global const float4 *)given)[0];
   const float4 along = ((global const float4 *)given)[1];

   aim_ray(ray, from.xyz, along.xyz);
   ray->t_min = from.w;
   ray->hit = (struct render_hit){fmin(along.w, FLT_MAX), 0, 0, RENDER_MISS};
   ray->fetched_B = 0;
   ray->instance = ray->hit_instance = RENDER_NO_INSTANCE;
   ray->first_geometry = 0;

   return all(isfinite(from.xyz) & isfinite(along.xyz)) && max3(fabs(along.xyz)) > 0 &&
          from.w <= along.w;
}

/* Along one axis of a node's grid, the ray meets plane q at (q + BYTE_BIAS) * step + start. */
struct slab {
   float step;
   float near_start;
   float far_start;
};

/* The starts lie apart by what rounding can add up to here and in the triangle
 * test, so that no box is missed whose triangle would be hit. After an overflow
 * they are infinite or NaN, and the axis rejects nothing.
 */
INLINE struct slab
make_slab(float grid_origin, float cell, float ray_origin, float inverse)
{
   const float step = cell * inverse;
   const float start = (grid_origin - ray_origin) * inverse;
   float error = fma(fabs(start), 0x1p-20f, fabs(step) * 0x1p-12f);
   float biased = start;
   if (BYTE_BIAS) {
      biased = fma(step, -BYTE_BIAS, start);
      error = fma(fabs(biased), 0x1p-23f, error);
   }
   return (struct slab){step, biased - error, biased + error};
}

/* A byte for each of up to four children: the plane by which the ray enters, and leaves. */
struct planes {
   uint near;
   uint far;
};

INLINE struct planes
order_planes(uint lower, uint upper, float inverse)
{
   return inverse < 0 ? (struct planes){upper, lower} : (struct planes){lower, upper};
}

/* Narrows a range of t to where the ray is between a child's two planes. */
INLINE float2
clip(float2 range, struct slab slab, struct planes planes, uint child)
{
   const float near = fma(biased_byte(planes.near, child), slab.step, slab.near_start);
   const float far = fma(biased_byte(planes.far, child), slab.step, slab.far_start);
   return (float2)(fmax(range.x, near), fmin(range.y, far));
}

/* The test of Woop, Benthin and Wald (2013), on the vertices' turned coordinates.
 * Neighbours see the same sheared vertices and exact signs, so none leaks.
 */
INLINE void
hit_watertight(struct ray *ray, float3 x, float3 y, float3 z, uint number)
{
   const float3 origin = turn(ray->origin, ray->axis);
   x -= origin.x;
   y -= origin.y;
   z -= origin.z;

   float3 weights =
      accurate_cross(fma(z, (float3)(-ray->shear.x), x), fma(z, (float3)(-ray->shear.y), y));
   const float area = sum3(weights);
   if ((min3(weights) < 0 && max3(weights) > 0) || area == 0)
      return;

   const float reciprocal = native_recip(area);
   weights *= reciprocal;
   float depth = dot(weights, z);

   /* Close to the triangle that is mostly the shear's rounding, which grows with
    * the triangle's width. The same determinant without the shear is free of it.
    */
   const float close = max3(fabs(z)) * 0x1p-14f;
   if (fabs(depth) < close)
      depth = clamp(dot(accurate_cross(x, y) * reciprocal, z), -close, close);
   const float t = depth * turn(ray->inverse, ray->axis).z;

   /* The lower number wins a tie, whatever the order of the tests. */
   if (t >= ray->t_min && (t < ray->hit.t || (t == ray->hit.t && number < ray->hit.triangle))) {
      ray->hit = (struct render_hit){t, weights.y, weights.z, number};
      ray->hit_instance = ray->instance;
   }
}

INLINE float
along_row(float4 row, float3 v, float start)
{
   return fma(row.x, v.x, fma(row.y, v.y, fma(row.z, v.z, start)));
}

INLINE void
hit_woop(struct ray *ray, float4 to_u, float4 to_v, float4 to_height, global const uint *number)
{
   const float t =
      -along_row(to_height, ray->origin, to_height.w) / along_row(to_height, ray->direction, 0);
   const float3 point = fma(ray->direction, (float3)(t), ray->origin);
   const float u = along_row(to_u, point, to_u.w);
   const float v = along_row(to_v, point, to_v.w);
   if (t >= ray->t_min && t <= ray->hit.t && u >= 0 && v >= 0 && u + v <= 1)
      ray->hit = (struct render_hit){t, u, v, *number};
}

/* What a visit to a node leaves to do. A group is a first index and some bits;
 * those of a group of nodes reach into the top byte, and an empty group has none.
 */
struct groups {
   uint2 nodes;
   uint2 leaves;
};

INLINE bool
has_nodes(uint2 group)
{
   return group.y >= 1u << CWBVH_FIRST_NODE_BIT;
}
