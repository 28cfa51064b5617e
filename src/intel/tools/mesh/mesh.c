/* SPDX-License-Identifier: MIT */

#include "mesh.h"

#include <math.h>

#include "base/fail.h"

const struct mesh_material mesh_default_material = {.diffuse = {0.6f, 0.6f, 0.6f}};

struct mesh
mesh_allocate(size_t vertex_count, size_t triangle_count, size_t part_count)
{
   return (struct mesh){
      .vertices = (void *)ALLOCATE(float, 3 * vertex_count),
      .triangles = (void *)ALLOCATE(uint32_t, 3 * triangle_count),
      .parts = ALLOCATE(struct mesh_part, part_count),
      .indexed = true,
   };
}

bool
mesh_triangle_is_finite(const struct mesh *mesh, uint32_t triangle)
{
   for (unsigned corner = 0; corner < 3; corner++) {
      const float *position = mesh->vertices[mesh->triangles[triangle][corner]];
      if (!isfinite(position[0]) || !isfinite(position[1]) || !isfinite(position[2]))
         return false;
   }
   return true;
}

void
mesh_finish(struct mesh *mesh)
{
   free(mesh->vertices);
   free(mesh->triangles);
   free(mesh->parts);
   ralloc_free(mesh->missing_material);
}

void
mesh_scene_finish(struct mesh_scene *scene)
{
   for (uint32_t i = 0; i < scene->mesh_count; i++)
      mesh_finish(&scene->meshes[i]);
   free(scene->meshes);
   free(scene->instances);
}
