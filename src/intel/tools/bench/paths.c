/* SPDX-License-Identifier: MIT */

#include "paths.h"

#include "util/rand_xor.h"

#include "random.h"
#include "structure/host_trace.h"
#include "structure/tree.h"

#define PATHS        8192
#define MAX_SEGMENTS 4

/* Of the scene's diagonal: what a bounce skips, so as not to hit the surface that it leaves. */
#define LIFT 1e-7

double
diffuse_path_blocks(const struct host_memory *memory, uint64_t structure)
{
   const struct tree_box bounds = tree_bounds(host_memory_at(memory, structure).data);
   const struct vector lower = vector_load_doubles(bounds.lower);
   const struct vector size = vector_between(lower, vector_load_doubles(bounds.upper));
   struct host_tracer tracer = {memory};
   uint64_t state[2], segments = 0;

   s_rand_xorshift128plus(state, false);
   for (unsigned path = 0; path < PATHS; path++) {
      /* All is drawn first, so that a tie in one path does not change the others. */
      struct vector draws[MAX_SEGMENTS];
      for (unsigned i = 0; i < MAX_SEGMENTS; i++)
         draws[i] = random_direction(state);
      const struct vector p = random_point(state);

      struct vector origin = {lower.x + p.x * size.x, lower.y + p.y * size.y,
                              lower.z + p.z * size.z};
      struct vector normal = {0};
      struct host_ray ray = {.t_max = INFINITY, .mask = 0xff};

      for (unsigned i = 0; i < MAX_SEGMENTS; i++) {
         /* A point on the unit sphere that touches a surface is distributed by the cosine. */
         const struct vector direction = vector_unit(vector_add(normal, draws[i], 1));
         vector_store_doubles(ray.origin, origin);
         vector_store_doubles(ray.direction, direction);
         segments++;

         const struct host_hit hit = host_trace(&tracer, structure, &ray);
         if (!hit.found)
            break;
         normal = vector_unit(vector_load_doubles(hit.normal));
         normal = vector_scale(normal, vector_dot(normal, direction) > 0 ? -1 : 1);
         origin = vector_add(origin, direction, hit.t);
         ray.t_min = LIFT * vector_length(size);
      }
   }
   return (double)tracer.blocks_fetched / segments;
}
