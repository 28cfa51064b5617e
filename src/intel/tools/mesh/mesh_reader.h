/* SPDX-License-Identifier: MIT */

/* What the readers of mesh formats share. They give shapes, and instances of those. */

#pragma once

#include "base/statements.h"
#include "base/text.h"
#include "mesh.h"
#include "util/hash_table.h"
#include "util/u_dynarray.h"

/* A util_dynarray counts its bytes in 32 bits. */
#define MESH_MAX_ELEMENTS   150000000u
#define MESH_MAX_INSTANCES  (1u << 24)
#define MESH_MAX_NODE_DEPTH 1000

/* A mesh whose faces are not yet cut into triangles. */
struct shape {
   struct util_dynarray vertices; /* float[3] */
   struct util_dynarray faces;    /* uint32_t: for each, the number of corners, then those */
   struct util_dynarray parts;    /* struct mesh_part */
   uint32_t vertex_count, triangle_count;
};

/* The ralloc parent of all that reading needs. */
struct mesh_reader {
   struct statements file; /* its rest starts as the content, after a byte order mark */
   char *content;          /* a NUL follows it */
   size_t size_B;

   struct util_dynarray shapes;    /* struct shape */
   struct util_dynarray instances; /* struct mesh_instance, of a shape */
   struct util_dynarray corners;   /* uint32_t: of the face being read */
   struct shape *shape;            /* the last, which is being read */

   /* The next face starts a part with this material. */
   bool new_part;
   struct mesh_material material;
   struct hash_table *materials; /* an OBJ file's, by name */
   const char *missing_library;
   char *missing_material; /* as in struct mesh */
};

extern const float mesh_identity[12];

struct mesh_reader *mesh_reader_create(const char *path, char *content, size_t size_B);
uint32_t mesh_add_shape(struct mesh_reader *reader);
void mesh_add_instance(struct mesh_reader *reader, uint32_t shape, const float rows[12]);
void mesh_add_vertex(struct mesh_reader *reader, const float position[3]);

/* Refuses an index that is not one of count vertices, which start at the shape's vertex first. */
void mesh_add_corner(struct mesh_reader *reader, double index, uint32_t first, double count);

/* Of the corners added since the last. A point or a line is left out. */
void mesh_end_face(struct mesh_reader *reader);

/* Fails if the file has more than so many of what is named. */
void mesh_check_limit(const struct mesh_reader *reader, uint64_t count, uint32_t limit,
                      const char *what);

/* The instances in world space. earlier is NULL, or as in mesh_load_like(). */
struct mesh mesh_assemble(const struct mesh_reader *reader, const struct mesh_instance *instances,
                          uint32_t count, const struct mesh *earlier);

void mesh_read_obj(struct mesh_reader *reader);
void mesh_read_off(struct mesh_reader *reader);
void mesh_read_ply(struct mesh_reader *reader);
void mesh_read_stl(struct mesh_reader *reader);

/* By its size alone, since its header may say anything. */
bool mesh_is_binary_stl(const struct mesh_reader *reader);

/* These run libraries that trust their input. False if it is not glTF 2. */
bool mesh_read_gltf(struct mesh_reader *reader);
void mesh_read_with_assimp(struct mesh_reader *reader);

/* NULL on an error. Both results last until the next call. */
const struct aiScene *assimp_import(const struct mesh_reader *reader, bool from_content,
                                    const char **error);

/* OBJ's mtllib and usemtl. Meshes often travel without materials, so nothing here is an error. */
void mtl_read_libraries(struct mesh_reader *reader);
void mtl_use(struct mesh_reader *reader);
