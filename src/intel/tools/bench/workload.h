/* SPDX-License-Identifier: MIT */

/* The inputs that builders are timed on. */

#pragma once

#include <vulkan/vulkan_core.h>

#include "base/vector.h"
#include "mesh/mesh.h"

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

/* From 0 to under 1, by xorshift128+. */
float random_fraction(uint64_t state[2]);

/* In the unit cube, and on the unit sphere. */
struct vector random_point(uint64_t state[2]);
struct vector random_direction(uint64_t state[2]);

/* Of its vertices along one axis, leaving out NaNs. */
void mesh_span(const struct mesh *mesh, unsigned axis, float *lower, float *upper);

/* The side of the cube, with a corner at the origin, that so many instances are strewn in. */
float instances_span(const struct mesh *mesh, uint32_t count);

/* The caller frees these. For an update to have something to do, all vertices
 * or instances are moved by one distance.
 */
float *moved_vertices(const struct mesh *mesh);
VkAccelerationStructureInstanceKHR *workload_instances(const struct workload *workload,
                                                       uint64_t structure, bool moved);

/* Each triangle becomes four, which share the midpoints of edges with their neighbours. */
struct mesh subdivided_mesh(const struct mesh *mesh);

/* So many triangles that are nearest to one, in the mesh's order, with vertices of their own. */
struct mesh mesh_piece(const struct mesh *mesh, uint32_t centre, uint32_t count);

/* Copies that stand side by side, side x side of them. */
struct mesh grid_of_meshes(const struct mesh *mesh, uint32_t side);
