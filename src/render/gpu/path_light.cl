/* SPDX-License-Identifier: MIT */

/* The light that reaches a surface. A lamp is found both by bouncing into it and
 * by aiming at it; the power heuristic shares its light between the two.
 */

#include "path_closures.h"

INLINE float
power_heuristic(float density, float other_density)
{
   const float ratio = other_density / density;
   return 1 / (1 + ratio * ratio);
}

/* Of light samples that go to a point of a lamp, by solid angle. */
INLINE float
lamp_density(frame_pointer frame, float3 radiance, float distance, float cosine)
{
   return frame->lamp_density * sum3(radiance) * distance * distance / fabs(cosine);
}

KERNEL(RENDER_GROUP)
add_emission(frame_pointer frame, uint length)
{
   const uint path = queued_path(frame, RENDER_QUEUE_SURFACE, length);
   if (path == NO_PATH)
      return;

   global const struct render_surface *surface = &frame->surfaces[path];
   float3 radiance =
      emission(path_closure(frame, path, 0), surface->closure_count, frame->path_count);
   if (sum3(radiance) == 0)
      return;

   if (frame->paths[path].bounces) {
      const float cosine = dot(load3(surface->normal), load3(frame->rays[path].direction));
      radiance *= power_heuristic(frame->paths[path].density,
                                  lamp_density(frame, radiance, frame->hits[path].t, cosine));
   }
   add_radiance(frame, path, load3(frame->throughput[path].rgb) * radiance);
}

INLINE uint
choose_lamp(frame_pointer frame, float random)
{
   uint first = 0, last = frame->lamp_count - 1;
   while (first < last) {
      const uint middle = (first + last) / 2;
      if (frame->lamps[middle].share_so_far > random)
         last = middle;
      else
         first = middle + 1;
   }
   return frame->lamps[first].triangle;
}

struct light_sample {
   float3 direction;
   float distance;
   float3 radiance;
   float density;
};

/* Lamps shine from both sides. */
INLINE struct light_sample
sample_lamp(frame_pointer frame, float3 from, float choice, float2 random)
{
   const uint number = choose_lamp(frame, choice);
   global const struct render_material *material = triangle_material(frame, number);
   const struct triangle triangle = load_triangle(frame->vertices, number);
   float3 normal = triangle_normal(triangle);
   normal = dot(normal, from - triangle.a) < 0 ? -normal : normal;

   random = random.x + random.y > 1 ? 1 - random : random;

   /* A ray from afar meets the lamp with the rounding of every axis. */
   const float lift = max3(rounding_margins(triangle));
   const float3 offset = triangle_point(triangle, random.x, random.y) + normal * lift - from;

   struct light_sample light;
   light.direction = unit(offset);
   light.distance = dot(offset, light.direction) * (1 - 0x1p-16f);
   light.radiance = emission(material->closures, material->closure_count, 1);
   light.density =
      lamp_density(frame, light.radiance, light.distance, dot(normal, light.direction));
   return light;
}

/* False if no light can arrive that way. */
INLINE bool
aim_at_light(frame_pointer frame, uint path)
{
   const struct render_path state = frame->paths[path];
   const float2 choices = draw(state, DRAW_LIGHT);
   const bool sun = choices.x < frame->sun_share;
   if (!sun && !frame->lamp_count)
      return false;

   const struct surface surface = load_surface(frame, path);
   struct light_sample light = {load3(frame->towards_sun), FLT_MAX, load3(frame->sun),
                                frame->sun_share};
   if (!sun)
      light = sample_lamp(frame, surface.position, choices.y, draw(state, DRAW_LAMP_POINT));

   /* No bounce finds the sun, and none follows the last surface. */
   const struct reflection reflection = evaluate_reflection(frame, path, surface, light.direction);
   const float rival_density = sun || state.bounces >= frame->max_bounces ? 0 : reflection.density;
   const float3 unshadowed = load3(frame->throughput[path].rgb) * reflection.value *
                             light.radiance *
                             (power_heuristic(light.density, rival_density) / light.density);

   vstore3(unshadowed, 0, frame->unshadowed[path].rgb);
   store_ray(&frame->shadow_rays[path], surface.position, light.direction, light.distance);
   return sum3(unshadowed) > 0;
}

KERNEL(RENDER_GROUP)
sample_direct_light(frame_pointer frame, uint length)
{
   const uint path = queued_path(frame, RENDER_QUEUE_SURFACE, length);
   enqueue_if(frame, RENDER_QUEUE_DIRECT_SHADOW, path,
              path != NO_PATH && aim_at_light(frame, path));
}

KERNEL(RENDER_GROUP)
sample_occlusion(frame_pointer frame, uint length)
{
   const uint path = queued_path(frame, RENDER_QUEUE_SURFACE, length);
   if (path != NO_PATH) {
      const struct surface surface = load_surface(frame, path);
      const float3 direction =
         sample_lobe(surface.normal, 1, draw(frame->paths[path], DRAW_DIRECTION));
      frame->unshadowed[path] = frame->throughput[path];
      store_ray(&frame->shadow_rays[path], surface.position, direction, frame->ao_distance);
   }
   enqueue_if(frame, RENDER_QUEUE_AO_SHADOW, path, true);
}
