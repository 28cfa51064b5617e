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

KERNEL(RENDER_GROUP)
evaluate_shader(frame_pointer frame, uint length)
{
   const uint path = queued_path(frame, RENDER_QUEUE_SURFACE, length);
   if (path == NO_PATH)
      return;

   const struct render_hit hit = frame->hits[path];
   const struct triangle triangle = load_triangle(frame->vertices, hit.triangle);
   float3 normal = triangle_normal(triangle);
   normal = dot(normal, load3(frame->rays[path].direction)) > 0 ? -normal : normal;

   global const struct render_material *material = triangle_material(frame, hit.triangle);
   const uint closure_count = frame->mode == RENDER_MODE_PATH ? material->closure_count : 0;

   global struct render_surface *surface = &frame->surfaces[path];
   vstore3(lifted_point(triangle, hit.u, hit.v, normal), 0, surface->position);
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
