/* SPDX-License-Identifier: MIT */

/* A mesh's bottom-level structure on a device: one opaque geometry a part. */

#pragma once

#include "own_builder.h"
#include "structure/as_file.h"

struct mesh_build {
   struct own_builder builder;
   const struct mesh *mesh;
   struct call *call;
   struct validation validation; /* of the last run */
};

/* Uploads the mesh, and allocates its structure. */
struct mesh_build *mesh_build_create(const struct device *device, const struct mesh *mesh,
                                     VkBuildAccelerationStructureFlagsKHR flags);
void mesh_build_destroy(struct mesh_build *build);

/* Creates and runs a build, and fails unless the result is valid. */
struct mesh_build *build_mesh(const struct device *device, const struct mesh *mesh,
                              VkBuildAccelerationStructureFlagsKHR flags);

/* Refits a stored structure to the mesh. False if validation.error has a fault to tell. */
bool mesh_build_update(struct mesh_build *build, const struct as_file *stored);

/* Has the device serialize a valid result, and writes that as a .as file. */
void mesh_build_save(const struct mesh_build *build, const char *path);
