/* SPDX-License-Identifier: MIT */

/* The inputs that builders are timed on. */

#pragma once

#include <vulkan/vulkan_core.h>

#include "meshes.h"

struct workload {
   const char *name;

   /* Its parts are built as one geometry. */
   const struct mesh *mesh;

   /* If not 0, one call builds this many structures, of consecutive triangles. */
   uint32_t slice_count;
   uint32_t slice_triangles;

   /* If not 0, the work is a TLAS of this many copies of the mesh, strewn at random. */
   uint32_t instance_count;

   /* If not NULL, the work is a frame of the mesh's pieces, whose bottom levels get its flags. */
   const struct frame *frame;
   bool has_call_each;

   /* Nothing that a frame starts from is then built. */
   bool is_only_recorded;

   /* The work's flags are then the bottom levels' too, and AABBs are left out. */
   bool is_for_rays;

   /* In place of a mesh: one top level of a capture, or else all its live bottom levels. */
   struct capture *capture;
   struct captured *top;
};

/* In all the structures of its mesh. */
uint32_t workload_primitives(const struct workload *workload);

/* The side of the cube, with a corner at the origin, that so many instances are strewn in. */
float instances_span(const struct mesh *mesh, uint32_t count);

/* The caller frees these. For an update to have something to do, all vertices
 * or instances are moved by one distance.
 */
float *moved_vertices(const struct mesh *mesh);
VkAccelerationStructureInstanceKHR *workload_instances(const struct workload *workload,
                                                       uint64_t structure, bool moved);
