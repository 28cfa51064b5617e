/* SPDX-License-Identifier: MIT */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The Stanford bunny, as Debian's glmark2-data has it. */
#define BUNNY_PATH "/usr/share/glmark2/models/bunny.obj"

struct mesh_material {
   float diffuse[3];
   float specular[3];
   float emission[3];
   float shininess; /* Phong's exponent */
};

extern const struct mesh_material mesh_default_material;

/* One geometry: a run of the mesh's triangles. */
struct mesh_part {
   uint32_t first_triangle;
   uint32_t triangle_count;
   struct mesh_material material;
};

/* Triangles are in the file's order and in world space. None is dropped, not
 * for a NaN and not for having no area.
 */
struct mesh {
   float (*vertices)[3];
   uint32_t (*triangles)[3];
   struct mesh_part *parts;
   uint32_t vertex_count;
   uint32_t triangle_count;
   uint32_t part_count;

   /* False if no two triangles share a vertex, as in STL. Triangle i is
    * then vertices 3i to 3i + 2, and is best built without indices, so that
    * triangles pair by position.
    */
   bool indexed;

   /* A warning about the first material that was not found, or NULL. Only pictures need it. */
   char *missing_material;
};

struct mesh_instance {
   uint32_t mesh;
   float transform[3][4]; /* to world space, by rows, as in VkTransformMatrixKHR */
};

/* Each mesh is in its own space, and has a triangle and an instance. */
struct mesh_scene {
   struct mesh *meshes;
   struct mesh_instance *instances;
   uint32_t mesh_count, instance_count;
};

/* These fail with the path and the cause, unless the file has a triangle. */
struct mesh mesh_load(const char *path);
struct mesh_scene mesh_scene_load(const char *path);

/* Cuts each polygon as it was cut in the earlier mesh, wherever its corners are now. */
struct mesh mesh_load_like(const char *path, const struct mesh *earlier);

/* An empty mesh with indices, and zeroed room for so much. */
struct mesh mesh_allocate(size_t vertex_count, size_t triangle_count, size_t part_count);

bool mesh_triangle_is_finite(const struct mesh *mesh, uint32_t triangle);

void mesh_finish(struct mesh *mesh);
void mesh_scene_finish(struct mesh_scene *scene);
