/* SPDX-License-Identifier: MIT */

#pragma once

#include "as_file.h"
#include "mesh/mesh.h"

/* The triangles of a valid structure, a part for each geometry and each in its
 * primitive's place. Those that it does not store are NaN. Fails unless it is a
 * structure of at most max_triangles triangles.
 */
struct mesh structure_mesh(const struct as_file *file, const char *path, uint32_t max_triangles);

/* The same, but a structure of other leaves gives parts without triangles. */
struct mesh tree_mesh(const void *structure, const char *path, uint32_t max_triangles);
