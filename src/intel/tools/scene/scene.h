/* SPDX-License-Identifier: MIT */

/* A mesh, or instances of meshes, on a device, ready for rays. */

#pragma once

#include "mesh_build.h"
#include "render.h"
#include "structure/instanced.h"

struct scene {
   const struct device *device;
   const struct mesh *mesh;
   struct render_tracer tracer;

   struct runner_buffer vertices; /* see scene_vertices() */
   struct runner_buffer tree, first_triangles, tracer_scratch;

   /* With instances, as in struct two_levels: the mesh then has each structure's triangles once. */
   uint32_t *first_parts; /* NULL without them */
   struct runner_buffer transforms;
   struct mesh outline;
};

/* Takes over the structure of a finished build. */
struct scene scene_of_build(struct mesh_build *build);

/* Builds a tree of that format. */
struct scene scene_of_mesh(const struct device *device, const struct mesh *mesh,
                           enum render_format format, VkBuildAccelerationStructureFlagsKHR flags);

struct scene_options {
   enum render_format format;
   VkBuildAccelerationStructureFlagsKHR flags; /* of whatever has to be built */
};

/* Both set the mesh. Messages name the device's subject. */
struct scene scene_of_structure(const struct device *device, const struct as_file *file,
                                struct scene_options options, struct mesh *mesh);
struct scene scene_of_instances(const struct device *device, const struct instanced *instanced,
                                uint8_t ray_mask, struct mesh *mesh);

/* Room for the instance that each ray hits, or no buffer if the scene has no instances. */
struct runner_buffer scene_hit_instances(const struct scene *scene, uint64_t ray_count);

struct scene_primitive {
   uint32_t geometry, primitive;
};

/* Of a hit. The instance is ignored if the scene has none. */
struct scene_primitive scene_find_primitive(const struct scene *scene, uint32_t triangle,
                                            uint32_t instance);

/* What a camera frames. */
const struct mesh *scene_outline(const struct scene *scene);

void scene_finish(struct scene *scene);

/* Uploads the triangles' corners on first use. A triangle's material is its part's index. */
uint64_t scene_vertices(struct scene *scene);
