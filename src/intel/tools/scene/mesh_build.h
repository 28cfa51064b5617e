/* SPDX-License-Identifier: MIT */

/* A mesh's bottom-level structure on a device: one opaque geometry a part. */

#pragma once

#include "device.h"
#include "mesh/mesh.h"
#include "structure/as_file.h"

struct mesh_build {
   const struct device *device;
   const struct mesh *mesh;

   struct runner_buffer vertices, indices, structure, scratch;
   VkAccelerationStructureGeometryKHR *geometries;
   VkAccelerationStructureBuildRangeInfoKHR *ranges;
   VkAccelerationStructureBuildGeometryInfoKHR info;
   struct grl_sizes sizes;
   struct grl_build build; /* grl_get_binary_tree() takes it */

   /* Of the last run. */
   struct runner_result result;
   struct validation validation;
};

/* Uploads the mesh, and allocates for a build or for an update in place. */
struct mesh_build *mesh_build_create(const struct device *device, const struct mesh *mesh,
                                     VkBuildAccelerationStructureFlagsKHR flags,
                                     VkBuildAccelerationStructureModeKHR mode);
void mesh_build_destroy(struct mesh_build *build);

/* Whether the result is valid; if not, validation.error says why. */
bool mesh_build_run(struct mesh_build *build);

/* Creates and runs a build, and fails unless the result is valid. */
struct mesh_build *build_mesh(const struct device *device, const struct mesh *mesh,
                              VkBuildAccelerationStructureFlagsKHR flags);

/* Has the device serialize a valid result, and writes that as a .as file. */
void mesh_build_save(const struct mesh_build *build, const char *path);

/* Has the device deserialize a file into the given address. */
void device_deserialize(const struct device *device, const struct as_file *file, uint64_t address);
