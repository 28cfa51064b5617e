/* SPDX-License-Identifier: MIT */

/* What the readers of mesh formats share. */

#pragma once

#include "mesh.h"
#include "util/u_dynarray.h"

struct mesh_reader {
   const char *path;
   struct util_dynarray vertices;  /* struct mesh_vertex */
   struct util_dynarray triangles; /* struct mesh_triangle */
   struct util_dynarray parts;     /* struct mesh_part */

   /* The next face starts a part with this material. */
   bool new_part;
   struct mesh_material material;

   char *missing_material; /* as in struct mesh */
};

struct mesh_vertex {
   float position[3];
};

struct mesh_triangle {
   uint32_t corners[3];
};

extern const struct mesh_material mesh_default_material;

uint32_t mesh_vertex_count(const struct mesh_reader *reader);
void mesh_add_vertex(struct mesh_reader *reader, const float position[3]);

/* At least three corners, which are vertices already added. Reorders them. */
void mesh_add_face(struct mesh_reader *reader, uint32_t *corners, uint32_t count);

/* Writes count - 2 triangles. Reorders the corners. Returns false for a concave
 * face of more than MESH_MAX_CONCAVE_CORNERS.
 */
#define MESH_MAX_CONCAVE_CORNERS 4096
bool triangulate(const struct mesh_vertex *vertices, uint32_t *corners, uint32_t count,
                 struct mesh_triangle *triangles);

/* These take the file's content, which ends in a NUL. */
void mesh_read_obj(struct mesh_reader *reader, char *text, size_t size_B);
void mesh_read_with_assimp(struct mesh_reader *reader, char *content, size_t size_B);

/* Returns "ply", "off" or "stl" for the text form of these, and otherwise NULL. */
const char *mesh_check_records(const char *path, char *content, size_t size_B);
