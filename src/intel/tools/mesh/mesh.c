/* SPDX-License-Identifier: MIT */

#include "base/fail.h"
#include "base/files.h"
#include "mesh_reader.h"
#include "util/bitset.h"
#include "util/ralloc.h"

/* A util_dynarray counts its bytes in 32 bits, and grows by doubling. */
#define MAX_ELEMENTS 150000000u

const struct mesh_material mesh_default_material = {.diffuse = {0.6f, 0.6f, 0.6f}};

uint32_t
mesh_vertex_count(const struct mesh_reader *reader)
{
   return util_dynarray_num_elements(&reader->vertices, struct mesh_vertex);
}

static uint32_t
triangle_count(const struct mesh_reader *reader)
{
   return util_dynarray_num_elements(&reader->triangles, struct mesh_triangle);
}

void
mesh_add_vertex(struct mesh_reader *reader, const float position[3])
{
   if (mesh_vertex_count(reader) == MAX_ELEMENTS)
      fail("%s: has more than %u vertices", reader->path, MAX_ELEMENTS);
   memcpy(APPEND(&reader->vertices, struct mesh_vertex), position, sizeof(struct mesh_vertex));
}

void
mesh_add_face(struct mesh_reader *reader, uint32_t *corners, uint32_t count)
{
   const uint32_t first = triangle_count(reader);
   if (count - 2 > MAX_ELEMENTS - first)
      fail("%s: has more than %u triangles", reader->path, MAX_ELEMENTS);

   if (reader->new_part) {
      *APPEND(&reader->parts, struct mesh_part) =
         (struct mesh_part){.first_triangle = first, .material = reader->material};
      reader->new_part = false;
   }
   util_dynarray_top_ptr(&reader->parts, struct mesh_part)->triangle_count += count - 2;

   struct mesh_triangle *triangles =
      allocated(util_dynarray_grow(&reader->triangles, struct mesh_triangle, count - 2));
   if (!triangulate(reader->vertices.data, corners, count, triangles)) {
      fail("%s: a concave face has %u corners; the limit is %u", reader->path, count,
           MESH_MAX_CONCAVE_CORNERS);
   }
}

static uint32_t
count_used_vertices(const struct mesh *mesh)
{
   BITSET_WORD *used = ALLOCATE(BITSET_WORD, BITSET_WORDS(mesh->vertex_count));
   uint32_t count = 0;

   for (uint32_t i = 0; i < mesh->triangle_count; i++) {
      for (unsigned corner = 0; corner < 3; corner++) {
         count += !BITSET_TEST(used, mesh->triangles[i][corner]);
         BITSET_SET(used, mesh->triangles[i][corner]);
      }
   }
   free(used);
   return count;
}

static void
expand_vertices(struct mesh *mesh)
{
   struct mesh_vertex *vertices = ALLOCATE(struct mesh_vertex, (size_t)mesh->triangle_count * 3);

   mesh->vertex_count = 0;
   for (uint32_t i = 0; i < mesh->triangle_count; i++) {
      for (unsigned corner = 0; corner < 3; corner++) {
         uint32_t *index = &mesh->triangles[i][corner];
         memcpy(&vertices[mesh->vertex_count], mesh->vertices[*index], sizeof(*vertices));
         *index = mesh->vertex_count++;
      }
   }
   free(mesh->vertices);
   mesh->vertices = (void *)vertices;
}

struct mesh
mesh_load(const char *path)
{
   struct mesh_reader reader = {.path = path, .new_part = true, .material = mesh_default_material};
   size_t size_B;
   char *content = read_file(path, &size_B);

   if (size_B == 0)
      fail("%s: is empty", path);

   if (has_extension(path, ".obj"))
      mesh_read_obj(&reader, content, size_B);
   else
      mesh_read_with_assimp(&reader, content, size_B);
   free(content);

   struct mesh mesh = {
      .vertices = reader.vertices.data,
      .triangles = reader.triangles.data,
      .parts = reader.parts.data,
      .vertex_count = mesh_vertex_count(&reader),
      .triangle_count = triangle_count(&reader),
      .part_count = util_dynarray_num_elements(&reader.parts, struct mesh_part),
      .missing_material = reader.missing_material,
   };
   if (mesh.triangle_count == 0)
      fail("%s: has no triangles", path);

   mesh.indexed = count_used_vertices(&mesh) < mesh.triangle_count * 3;
   if (!mesh.indexed)
      expand_vertices(&mesh);
   return mesh;
}

void
mesh_finish(struct mesh *mesh)
{
   free(mesh->vertices);
   free(mesh->triangles);
   free(mesh->parts);
   ralloc_free(mesh->missing_material);
}
