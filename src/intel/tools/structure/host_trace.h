/* SPDX-License-Identifier: MIT */

/* Traces the Xe format on the CPU, in double precision and without cracks. It
 * takes the nearest child first, and only structures that have passed the validator.
 */

#pragma once

#include <stdbool.h>

#include "validate/host_memory.h"

struct host_ray {
   double origin[3], direction[3];
   double t_min, t_max;
   uint8_t mask;
};

struct host_hit {
   bool found;
   bool procedural;
   uint32_t instance; /* 0 if a bottom-level structure was traced */
   uint32_t geometry, primitive;
   double t, u, v;
   double normal[3]; /* of a triangle, in the ray's space and of any length */
};

struct host_tracer {
   /* Has the structure, and those that it instances. */
   const struct host_memory *memory;

   /* Whether a candidate counts. For an AABB it also sets t; the ray is in
    * object space. Without it, all triangles count and no AABB does.
    */
   bool (*accept)(void *context, const struct host_ray *ray, struct host_hit *candidate);
   void *context;

   uint64_t blocks_fetched; /* adds up over rays */
};

/* The closest hit. */
struct host_hit host_trace(struct host_tracer *tracer, uint64_t structure,
                           const struct host_ray *ray);
