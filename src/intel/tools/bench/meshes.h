/* SPDX-License-Identifier: MIT */

/* Makes larger and smaller meshes out of one. */

#pragma once

#include "mesh/mesh.h"

/* Of its vertices along one axis, leaving out NaNs. */
void mesh_span(const struct mesh *mesh, unsigned axis, float *lower, float *upper);

/* The length of that span, or 1 if it is not finite. */
float mesh_extent(const struct mesh *mesh, unsigned axis);

/* Each triangle becomes four, which share the midpoints of edges with their neighbours. */
struct mesh subdivided_mesh(const struct mesh *mesh);

/* So many triangles that are nearest to one, in the mesh's order, with vertices of their own. */
struct mesh mesh_piece(const struct mesh *mesh, uint32_t centre, uint32_t count);

/* Copies that stand side by side, side x side of them. */
struct mesh grid_of_meshes(const struct mesh *mesh, uint32_t side);
