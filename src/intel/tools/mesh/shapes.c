/* SPDX-License-Identifier: MIT */

/* Collects what a reader gives, and assembles meshes from it. */

#include "base/fail.h"
#include "base/files.h"
#include "mesh_reader.h"
#include "polygon/polygon.h"

const struct mesh_material mesh_default_material = {.diffuse = {0.6f, 0.6f, 0.6f}};
const float mesh_identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};

struct mesh_reader *
mesh_reader_create(const char *path, char *content, size_t size_B)
{
   struct mesh_reader *reader = allocated(ralloc(NULL, struct mesh_reader));
   const struct util_dynarray empty = {.mem_ctx = reader};
   const struct statements file = {path, skip_byte_order_mark(content), .next_line = 1};

   *reader = (struct mesh_reader){file, content, size_B, empty, empty, empty};
   mesh_add_shape(reader);
   return reader;
}

uint32_t
mesh_add_shape(struct mesh_reader *reader)
{
   const struct util_dynarray empty = {.mem_ctx = reader};

   reader->shape = APPEND(&reader->shapes, struct shape);
   *reader->shape = (struct shape){empty, empty, empty};
   reader->new_part = true;
   reader->material = mesh_default_material;
   return reader->shape - (struct shape *)reader->shapes.data;
}

static void
check_limit(const struct mesh_reader *reader, uint64_t count, uint32_t limit, const char *what)
{
   if (count > limit)
      fail("%s: has more than %u %s", reader->file.path, limit, what);
}

void
mesh_add_instance(struct mesh_reader *reader, uint32_t shape, const float rows[12])
{
   if (!util_dynarray_element(&reader->shapes, struct shape, shape)->triangle_count)
      return;

   struct mesh_instance *instance = APPEND(&reader->instances, struct mesh_instance);
   instance->mesh = shape;
   memcpy(instance->transform, rows, sizeof(instance->transform));
   check_limit(reader, reader->instances.size / sizeof(*instance), MESH_MAX_INSTANCES, "instances");
}

void
mesh_add_vertex(struct mesh_reader *reader, const float position[3])
{
   check_limit(reader, ++reader->shape->vertex_count, MESH_MAX_ELEMENTS, "vertices");
   memcpy(allocated(util_dynarray_grow(&reader->shape->vertices, float, 3)), position,
          3 * sizeof(float));
}

void
mesh_add_corner(struct mesh_reader *reader, double index, uint32_t first, double count)
{
   if (!(index >= 0 && index < MIN2(count, MESH_MAX_ELEMENTS)) || index != (uint32_t)index)
      refuse(&reader->file, "a face uses vertex %.15g, which is out of range: there are %.0f",
             index, count);
   *APPEND(&reader->corners, uint32_t) = first + (uint32_t)index;
}

void
mesh_end_face(struct mesh_reader *reader)
{
   const uint32_t count = util_dynarray_num_elements(&reader->corners, uint32_t);
   struct shape *shape = reader->shape;

   util_dynarray_clear(&reader->corners);
   if (count < 3)
      return;
   if (reader->new_part)
      *APPEND(&shape->parts, struct mesh_part) = (struct mesh_part){.material = reader->material};
   reader->new_part = false;
   util_dynarray_top_ptr(&shape->parts, struct mesh_part)->triangle_count += count - 2;
   check_limit(reader, shape->triangle_count += count - 2, MESH_MAX_ELEMENTS, "triangles");

   uint32_t *face = allocated(util_dynarray_grow(&shape->faces, uint32_t, 1 + count));
   face[0] = count;
   memcpy(face + 1, reader->corners.data, count * sizeof(*face));
}

static void
expand_unless_indexed(struct mesh *mesh)
{
   uint32_t *corners = (uint32_t *)mesh->triangles;
   bool *used = ALLOCATE(bool, mesh->vertex_count);

   for (uint32_t i = 0; !mesh->indexed && i < 3 * mesh->triangle_count; used[corners[i++]] = true)
      mesh->indexed = used[corners[i]];
   free(used);
   if (mesh->indexed)
      return;

   float(*shared)[3] = mesh->vertices;
   mesh->vertex_count = 3 * mesh->triangle_count;
   mesh->vertices = (void *)ALLOCATE(float, 3 * (size_t)mesh->vertex_count);
   for (uint32_t i = 0; i < mesh->vertex_count; corners[i] = i, i++)
      memcpy(mesh->vertices[i], shared[corners[i]], sizeof(*shared));
   free(shared);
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
   check_limit(reader, vertices, MESH_MAX_ELEMENTS, "vertices");
   check_limit(reader, triangles, MESH_MAX_ELEMENTS, "triangles");

   struct mesh mesh = {
      .vertices = (void *)ALLOCATE(float, 3 * vertices),
      .triangles = (void *)ALLOCATE(uint32_t, 3 * triangles),
      .parts = ALLOCATE(struct mesh_part, parts),
      .missing_material = ralloc_strdup(NULL, reader->missing_material),
   };
   for (uint32_t i = 0; i < count; i++) {
      const struct shape *shape = &shapes[instances[i].mesh];
      const uint32_t first_vertex = mesh.vertex_count, *face = shape->faces.data;

      place_vertices(&mesh, shape, instances[i].transform);
      util_dynarray_foreach(&shape->parts, struct mesh_part, part) {
         const uint32_t first = mesh.triangle_count;
         mesh.parts[mesh.part_count++] =
            (struct mesh_part){first, part->triangle_count, part->material};

         for (; mesh.triangle_count < first + part->triangle_count; face += 1 + face[0]) {
            uint32_t *corners = (uint32_t *)&mesh.triangles[mesh.triangle_count];
            for (uint32_t j = 0; j < face[0]; j++)
               corners[j] = first_vertex + face[1 + j];
            if (face[0] > 3)
               cut_polygon(reader->file.path, &mesh, face[0], earlier);
            mesh.triangle_count += face[0] - 2;
         }
      }
   }
   expand_unless_indexed(&mesh);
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
