/* SPDX-License-Identifier: MIT */

/* Writes valid structures as binary glTF. A structure is a mesh with a primitive for each geometry;
 * the leaves of one without triangles are boxes. Boxes are lines, in a node for each depth.
 */

#pragma once

#include "instanced.h"

struct gltf_counts {
   uint64_t meshes, instances, triangles, boxes, size_B;
};

struct gltf_counts gltf_write_structure(const char *path, const void *structure, const char *name,
                                        unsigned box_depth);

/* With a name for each bottom. The boxes are the top level's. */
struct gltf_counts gltf_write_scene(const char *path, const struct instanced *scene,
                                    const char *const *names, unsigned box_depth);
