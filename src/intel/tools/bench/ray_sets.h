/* SPDX-License-Identifier: MIT */

/* The rays that tracers are timed on. */

#pragma once

#include "mesh/mesh.h"
#include "render.h"

enum ray_set {
   /* From a camera that shows the whole mesh, tile by tile. */
   RAYS_PRIMARY,
   /* From a random point within its bounds, in a random direction. */
   RAYS_INCOHERENT,
   RAY_SET_COUNT,
};

extern const char *const ray_set_names[RAY_SET_COUNT];

/* side x side rays, which the caller frees. */
struct render_ray *make_rays(const struct mesh *mesh, enum ray_set set, uint32_t side);
