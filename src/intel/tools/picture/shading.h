/* SPDX-License-Identifier: MIT */

/* A mesh's materials as closures, and its emissive triangles as lamps. */

#pragma once

#include "mesh/mesh.h"
#include "render.h"

struct shading {
   struct render_material *materials; /* one for each part */
   uint32_t closure_count;            /* of the richest */

   struct render_lamp *lamps;
   uint32_t lamp_count;
   double lamp_power; /* area times the sum of the colour, over all lamps */
};

struct shading shading_create(const struct mesh *mesh);
void shading_finish(struct shading *shading);
