/* SPDX-License-Identifier: MIT */

/* A ray's steps into and out of the instances of a scene. */

#pragma once

#include "ray_tests.h"

/* Before a visit to a block of the top level. If that is an instance, the ray enters it, and its
 * structure's root is returned. Otherwise the ray returns to the world if it had left it.
 *
 * The stack never holds a ray: what lies under an instance's entries belongs to the top level.
 */
INLINE uint
enter_top_block(struct ray *ray, global const struct render_ray *given,
                global const struct render_instance *blocks, uint block)
{
   global const float4 *words = (global const float4 *)&blocks[block];
   const float4 x = words[1];
   const bool is_instance = (as_uint(x.x) & 0xff) == GRL_BLOCK_INSTANCE;

   if (is_instance || ray->instance != RENDER_NO_INSTANCE) {
      float3 origin = ((global const float4 *)given)[0].xyz;
      float3 direction = ((global const float4 *)given)[1].xyz;
      ray->instance = RENDER_NO_INSTANCE;

      if (is_instance) {
         const float4 head = words[0], y = words[2], z = words[3];
         origin -= head.xyz;
         origin = (float3)(dot(x.yzw, origin), dot(y.yzw, origin), dot(z.yzw, origin));
         direction = (float3)(dot(x.yzw, direction), dot(y.yzw, direction), dot(z.yzw, direction));
         ray->instance = as_uint(y.x);
         ray->first_geometry = as_uint(z.x);
         ray->fetched_B += GRL_BLOCK_B;
         block = as_uint(head.w);
      }
      aim_ray(ray, origin, direction);
   }
   return block;
}
