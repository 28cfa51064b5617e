/* SPDX-License-Identifier: MIT */

/* A mesh on a device, ready for rays. */

#pragma once

#include "mesh_build.h"
#include "render.h"

struct scene {
   const struct device *device;
   const struct mesh *mesh;
   struct render_tracer tracer;

   struct runner_buffer vertices; /* see scene_vertices() */
   struct runner_buffer tree, first_triangles, tracer_scratch;
};

/* Takes over the structure of a finished build. */
struct scene scene_from_build(struct mesh_build *build);

struct scene scene_build(const struct device *device, const struct mesh *mesh,
                         enum render_format format, VkBuildAccelerationStructureFlagsKHR flags);

struct scene_options {
   enum render_format format;
   VkBuildAccelerationStructureFlagsKHR flags; /* of whatever has to be built */
};

/* Of a mesh file or a .as file. It sets the mesh. */
struct scene scene_load(const struct device *device, const char *path, struct scene_options options,
                        struct mesh *mesh);

void scene_finish(struct scene *scene);

/* Uploads the triangles' corners on first use. A triangle's material is its part's index. */
uint64_t scene_vertices(struct scene *scene);
