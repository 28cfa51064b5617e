/* SPDX-License-Identifier: MIT */

/* Places instances of shapes in one mesh, and cuts their faces into triangles. */

#include "base/fail.h"
#include "mesh_reader.h"
#include "polygon/polygon.h"

static bool
shares_a_vertex(const struct mesh *mesh)
{
   const uint32_t *corners = (const uint32_t *)mesh->triangles;
   bool *used = ALLOCATE(bool, mesh->vertex_count);
   bool shares = false;

   for (uint32_t i = 0; !shares && i < 3 * mesh->triangle_count; i++) {
      shares = used[corners[i]];
      used[corners[i]] = true;
   }
   free(used);
   return shares;
}

/* Puts the vertices in the order of the corners, so that a build needs no indices. */
static void
drop_indices(struct mesh *mesh)
{
   uint32_t *corners = (uint32_t *)mesh->triangles;
   float(*numbered)[3] = mesh->vertices;

   mesh->indexed = false;
   mesh->vertex_count = 3 * mesh->triangle_count;
   mesh->vertices = (void *)ALLOCATE(float, 3 * (size_t)mesh->vertex_count);
   for (uint32_t i = 0; i < mesh->vertex_count; i++) {
      memcpy(mesh->vertices[i], numbered[corners[i]], sizeof(*numbered));
      corners[i] = i;
   }
   free(numbered);
}

/* Its corners wait where its triangles will be. */
static void
cut_polygon(const char *path, struct mesh *mesh, uint32_t count, const struct mesh *earlier)
{
   const uint32_t first = mesh->triangle_count;
   const struct polygon polygon = {mesh->vertices, (uint32_t *)&mesh->triangles[first], count};

   if (earlier && first + count - 2 <= earlier->triangle_count &&
       polygon_cut_like(&polygon, earlier->vertices, &earlier->triangles[first],
                        &mesh->triangles[first]))
      return;
   if (!polygon_cut(&polygon, &mesh->triangles[first]))
      fail("%s: a concave face has %u corners; the limit is %u", path, count,
           POLYGON_MAX_CONCAVE_CORNERS);
}

/* The identity is not applied: it would spread a NaN or an infinity over the other axes. */
static void
place_vertices(struct mesh *mesh, const struct shape *shape, const float m[3][4])
{
   const float(*from)[3] = shape->vertices.data;
   bool moved = false;

   for (unsigned i = 0; i < ARRAY_SIZE(mesh_identity); i++)
      moved |= m[i / 4][i % 4] != mesh_identity[i];
   for (uint32_t i = 0; i < shape->vertex_count; i++, mesh->vertex_count++) {
      for (unsigned row = 0; row < 3; row++) {
         const float *v = from[i], *r = m[row];
         mesh->vertices[mesh->vertex_count][row] =
            moved ? r[0] * v[0] + r[1] * v[1] + r[2] * v[2] + r[3] : v[row];
      }
   }
}

static void
place_shape(const char *path, struct mesh *mesh, const struct shape *shape,
            const float transform[3][4], const struct mesh *earlier)
{
   const uint32_t first_vertex = mesh->vertex_count, *face = shape->faces.data;

   place_vertices(mesh, shape, transform);
   util_dynarray_foreach(&shape->parts, struct mesh_part, part) {
      const uint32_t first = mesh->triangle_count;
      mesh->parts[mesh->part_count++] =
         (struct mesh_part){first, part->triangle_count, part->material};

      while (mesh->triangle_count < first + part->triangle_count) {
         const uint32_t corner_count = *face++;
         uint32_t *corners = (uint32_t *)&mesh->triangles[mesh->triangle_count];

         for (uint32_t i = 0; i < corner_count; i++)
            corners[i] = first_vertex + *face++;
         if (corner_count > 3)
            cut_polygon(path, mesh, corner_count, earlier);
         mesh->triangle_count += corner_count - 2;
      }
   }
}

struct mesh
mesh_assemble(const struct mesh_reader *reader, const struct mesh_instance *instances,
              uint32_t count, const struct mesh *earlier)
{
   const struct shape *shapes = reader->shapes.data;
   uint64_t vertices = 0, triangles = 0, parts = 0;

   for (uint32_t i = 0; i < count; i++) {
      vertices += shapes[instances[i].mesh].vertex_count;
      triangles += shapes[instances[i].mesh].triangle_count;
      parts += shapes[instances[i].mesh].parts.size / sizeof(struct mesh_part);
   }
   mesh_check_limit(reader, vertices, MESH_MAX_ELEMENTS, "vertices");
   mesh_check_limit(reader, triangles, MESH_MAX_ELEMENTS, "triangles");

   struct mesh mesh = mesh_allocate(vertices, triangles, parts);
   mesh.missing_material = ralloc_strdup(NULL, reader->missing_material);
   for (uint32_t i = 0; i < count; i++)
      place_shape(reader->file.path, &mesh, &shapes[instances[i].mesh], instances[i].transform,
                  earlier);
   if (!shares_a_vertex(&mesh))
      drop_indices(&mesh);
   return mesh;
}
