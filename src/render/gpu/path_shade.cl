/* SPDX-License-Identifier: MIT */

/* What happens where a path's ray ends. */

#include "path_closures.h"

/* From here on, Russian roulette ends paths that carry little. */
#define CERTAIN_BOUNCES 2

/* Adds the sky to paths that left the scene, and sends the others on. */
KERNEL(RENDER_GROUP)
add_background(frame_pointer frame, uint length)
{
   const uint path = dequeue(frame, RENDER_QUEUE_RAY, length);
   bool on_surface = false;
   if (path != NO_PATH && frame->mode != RENDER_MODE_HEAT) {
      on_surface = frame->hits[path].triangle != RENDER_MISS;
      if (!on_surface)
         add_radiance(frame, path, load3(frame->throughput[path].rgb) * load3(frame->sky));
   }
   enqueue_if(frame, RENDER_QUEUE_SURFACE, path, on_surface);
   enqueue_if(frame, RENDER_QUEUE_DONE, path, !on_surface);
}

INLINE float3
times_rows(float3 x, float3 y, float3 z, float3 v)
{
   return (float3)(dot(x, v), dot(y, v), dot(z, v));
}

/* Rays meet an instance's triangle with the rounding of both spaces, so the margins grow. */
INLINE void
move_to_world(struct triangle *triangle, float3 *margins,
              global const struct render_transform *transform)
{
   global const float4 *rows = (global const float4 *)transform;
   const float4 x = rows[0], y = rows[1], z = rows[2];
   const float3 translation = (float3)(x.w, y.w, z.w);

   triangle->a = times_rows(x.xyz, y.xyz, z.xyz, triangle->a) + translation;
   triangle->b = times_rows(x.xyz, y.xyz, z.xyz, triangle->b) + translation;
   triangle->c = times_rows(x.xyz, y.xyz, z.xyz, triangle->c) + translation;
   *margins =
      rounding_margins(*triangle) + times_rows(fabs(x.xyz), fabs(y.xyz), fabs(z.xyz), *margins);
}

/* Hue, saturation and brightness step by irrational strides, so that near numbers look unlike. */
INLINE float3
instance_colour(uint instance)
{
   const float3 steps =
      convert_float3(instance * (uint3)(0x9e3779b9, 0x6a09e667, 0xbb67ae85) >> 8) * 0x1p-24f;
   const float3 hue = 0.5f + 0.5f * native_cos(2 * M_PI_F * (steps.x - (float3)(0, 1, 2) / 3));
   return (1 - 0.4f * steps.z) * (1 - (0.95f - 0.55f * steps.y) * (1 - hue));
}

KERNEL(RENDER_GROUP)
evaluate_shader(frame_pointer frame, uint length)
{
   const uint path = queued_path(frame, RENDER_QUEUE_SURFACE, length);
   if (path == NO_PATH)
      return;

   const struct render_hit hit = frame->hits[path];
   struct triangle triangle = load_triangle(frame->vertices, hit.triangle);
   float3 margins = rounding_margins(triangle);
   uint instance = 0;
   if (frame->transforms) {
      instance = frame->hit_instances[path];
      move_to_world(&triangle, &margins, &frame->transforms[instance]);
   }
   float3 normal = triangle_normal(triangle);
   normal = dot(normal, load3(frame->rays[path].direction)) > 0 ? -normal : normal;

   /* Most of the colour needs no open sky, or a room's instances would all be black. */
   if (frame->colours_instances) {
      const float3 colour = instance_colour(instance);
      const float facing = fabs(dot(normal, load3(frame->rays[path].direction)));
      add_radiance(frame, path, colour * (0.35f + 0.35f * facing));
      vstore3(colour * 0.3f, 0, frame->throughput[path].rgb);
   }

   global const struct render_material *material = triangle_material(frame, hit.triangle);
   const uint closure_count = frame->mode == RENDER_MODE_PATH ? material->closure_count : 0;

   global struct render_surface *surface = &frame->surfaces[path];
   vstore3(lifted_point(triangle, margins, hit.u, hit.v, normal), 0, surface->position);
   vstore3(normal, 0, surface->normal);
   surface->closure_count = closure_count;
   for (uint i = 0; i < closure_count; i++)
      *path_closure(frame, path, i) = material->closures[i];
}

/* False if the path ends. */
INLINE bool
bounce(frame_pointer frame, uint path)
{
   struct render_path state = frame->paths[path];
   if (state.bounces >= frame->max_bounces)
      return false;

   const struct surface surface = load_surface(frame, path);
   const float2 chances = draw(state, DRAW_LOBE_AND_SURVIVAL);
   const float3 direction =
      sample_reflection(frame, path, surface, chances.x, draw(state, DRAW_DIRECTION));
   const struct reflection reflection = evaluate_reflection(frame, path, surface, direction);
   if (!(reflection.density > 0))
      return false;

   const float3 throughput =
      load3(frame->throughput[path].rgb) * reflection.value / reflection.density;
   const float survival = state.bounces < CERTAIN_BOUNCES ? 1 : fmin(max3(throughput), 1);
   if (chances.y >= survival)
      return false;

   state.bounces++;
   state.density = reflection.density;
   frame->paths[path] = state;
   vstore3(throughput / survival, 0, frame->throughput[path].rgb);
   store_ray(&frame->rays[path], surface.position, direction, FLT_MAX);
   return true;
}

KERNEL(RENDER_GROUP)
next_bounce(frame_pointer frame, uint length)
{
   const uint path = dequeue(frame, RENDER_QUEUE_SURFACE, length);
   const bool goes_on = path != NO_PATH && bounce(frame, path);
   enqueue_if(frame, RENDER_QUEUE_RAY, path, goes_on);
   enqueue_if(frame, RENDER_QUEUE_DONE, path, !goes_on);
}
