/* SPDX-License-Identifier: MIT */

#include "structure_mesh.h"

#include <math.h>

#include "base/fail.h"
#include "tree.h"

static void
count_quad(void *context, const struct tree_child *child, UNUSED unsigned depth)
{
   struct mesh *mesh = context;
   if (child->type != GRL_BLOCK_QUAD)
      return;

   struct tree_triangle triangles[2];
   const unsigned count = tree_triangles(child->block, triangles);
   struct mesh_part *part = &mesh->parts[tree_geometry(child->block)];
   part->triangle_count = MAX2(part->triangle_count, triangles[count - 1].primitive + 1);
}

static void
count_triangles(struct mesh *mesh, const void *structure)
{
   tree_walk(structure, count_quad, mesh);
   for (uint32_t i = 0; i < mesh->part_count; i++) {
      mesh->parts[i].first_triangle = mesh->triangle_count;
      mesh->parts[i].material = mesh_default_material;
      mesh->triangle_count += mesh->parts[i].triangle_count;
   }
}

/* A triangle with several leaves is whole in each, so any of them gives it. */
static void
add_quad(void *context, const struct tree_child *child, UNUSED unsigned depth)
{
   struct mesh *mesh = context;
   const struct grl_quad *quad = child->block;
   if (child->type != GRL_BLOCK_QUAD)
      return;

   struct tree_triangle triangles[2];
   const unsigned count = tree_triangles(quad, triangles);
   const uint32_t first = mesh->parts[tree_geometry(quad)].first_triangle;
   if (mesh->triangles[first + triangles[0].primitive][0] &&
       mesh->triangles[first + triangles[count - 1].primitive][0])
      return;

   for (unsigned i = 0; i < 3 * count; i++) {
      mesh->triangles[first + triangles[i / 3].primitive][i % 3] =
         mesh->vertex_count + triangles[i / 3].corners[i % 3];
   }
   memcpy(&mesh->vertices[mesh->vertex_count], quad->vertices, sizeof(quad->vertices));
   mesh->vertex_count += ARRAY_SIZE(quad->vertices);
}

struct mesh
tree_mesh(const void *structure, const char *path, uint32_t max_triangles)
{
   const struct grl_header *header = structure;
   if (header->primitive_count > max_triangles)
      fail("%s: has more than %u triangles", path, max_triangles);

   const uint32_t part_count = MAX2(header->geometry_count, 1);
   const size_t triangle_count = header->leaf_type == GRL_BLOCK_QUAD ? header->primitive_count : 0;
   struct mesh mesh = mesh_allocate(1 + 4 * (size_t)header->leaf_count, triangle_count, part_count);
   mesh.part_count = part_count;
   count_triangles(&mesh, structure);

   /* Triangles start with all corners at vertex 0. */
   mesh.vertices[mesh.vertex_count++][0] = NAN;
   tree_walk(structure, add_quad, &mesh);
   return mesh;
}

struct mesh
structure_mesh(const struct as_file *file, const char *path, uint32_t max_triangles)
{
   const struct grl_header *header = &file->validation.header;
   if (header->leaf_type == GRL_BLOCK_INSTANCE)
      fail("%s: is a top-level structure, and holds no triangles of its own", path);
   if (header->leaf_type != GRL_BLOCK_QUAD)
      fail("%s: holds AABBs, whose shapes only an application's shaders know", path);
   return tree_mesh(file->structure, path, max_triangles);
}
