/* SPDX-License-Identifier: MIT */

/* A file's meshes and instances on a device: a bottom-level structure a mesh, and a top level. */

#pragma once

#include "own_builder.h"

struct scene_build {
   struct own_builder builder;
   struct call *bottoms, *top;
   struct validation validation; /* of the top level */
};

/* Fails unless all are valid. */
struct scene_build *build_scene(const struct device *device, const struct mesh_scene *meshes,
                                VkBuildAccelerationStructureFlagsKHR flags);
void scene_build_destroy(struct scene_build *build);

/* Into an empty folder, as a driver would capture it but for the room that compaction frees. */
void scene_build_save(const struct scene_build *build, const char *folder);
