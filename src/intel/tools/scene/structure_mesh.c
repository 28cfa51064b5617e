/* SPDX-License-Identifier: MIT */

#include "structure_mesh.h"

#include <math.h>

#include "base/fail.h"
#include "mesh/mesh_reader.h"

static void
collect_quads(const struct grl_node *node, struct util_dynarray *quads)
{
   const struct grl_node *child = node + node->child_offset_blocks;

   for (unsigned slot = 0; slot < GRL_NODE_WIDTH && node->child[slot]; slot++, child++) {
      if (node->child[slot] >> GRL_CHILD_TYPE_SHIFT == GRL_BLOCK_NODE)
         collect_quads(child, quads);
      else
         *APPEND(quads, struct grl_quad) = *(const struct grl_quad *)child;
   }
}

static struct mesh_part *
part_of(const struct mesh *mesh, const struct grl_quad *quad)
{
   return &mesh->parts[quad->header.geometry_index_and_flags & GRL_LEAF_INDEX_BITS];
}

static void
count_triangles(struct mesh *mesh, const struct util_dynarray *quads)
{
   util_dynarray_foreach(quads, struct grl_quad, quad) {
      const uint32_t last = quad->primitive_index + (quad->delta_and_corners & GRL_QUAD_DELTA_BITS);
      struct mesh_part *part = part_of(mesh, quad);
      part->triangle_count = MAX2(part->triangle_count, last + 1);
   }

   for (uint32_t i = 0; i < mesh->part_count; i++) {
      mesh->parts[i].first_triangle = mesh->triangle_count;
      mesh->parts[i].material = mesh_default_material;
      mesh->triangle_count += mesh->parts[i].triangle_count;
   }
}

static void
add_quad(struct mesh *mesh, const struct grl_quad *quad)
{
   const uint32_t first = part_of(mesh, quad)->first_triangle + quad->primitive_index;
   const uint32_t delta = quad->delta_and_corners & GRL_QUAD_DELTA_BITS;
   const uint32_t corners = quad->delta_and_corners >> GRL_QUAD_CORNERS_SHIFT;

   for (unsigned i = 0; i < 3; i++) {
      mesh->triangles[first][i] = mesh->vertex_count + i;
      if (delta)
         mesh->triangles[first + delta][i] = mesh->vertex_count + ((corners >> 2 * i) & 3);
   }
   memcpy(&mesh->vertices[mesh->vertex_count], quad->vertices, sizeof(quad->vertices));
   mesh->vertex_count += ARRAY_SIZE(quad->vertices);
}

struct mesh
structure_mesh(const struct as_file *file, const char *path, uint32_t max_triangles)
{
   const struct grl_header *header = &file->validation.header;
   if (header->leaf_type == GRL_BLOCK_INSTANCE)
      fail("%s: is a top-level structure, and holds no triangles of its own", path);
   if (header->leaf_type != GRL_BLOCK_QUAD)
      fail("%s: holds AABBs, whose shapes only an application's shaders know", path);
   if (header->primitive_count > max_triangles)
      fail("%s: has more than %u triangles", path, max_triangles);

   struct util_dynarray quads;
   util_dynarray_init(&quads, NULL);
   collect_quads((const struct grl_node *)file->structure + GRL_ROOT_OFFSET_B / GRL_BLOCK_B,
                 &quads);

   struct mesh mesh = {.part_count = MAX2(header->geometry_count, 1), .indexed = true};
   mesh.parts = ALLOCATE(struct mesh_part, mesh.part_count);
   count_triangles(&mesh, &quads);

   /* Triangles start with all corners at vertex 0. */
   mesh.triangles = allocated(calloc(MAX2(mesh.triangle_count, 1), sizeof(*mesh.triangles)));
   mesh.vertices = allocated(calloc(1 + 4 * (size_t)header->leaf_count, sizeof(*mesh.vertices)));
   mesh.vertices[mesh.vertex_count++][0] = NAN;
   util_dynarray_foreach(&quads, struct grl_quad, quad)
      add_quad(&mesh, quad);

   util_dynarray_fini(&quads);
   return mesh;
}
