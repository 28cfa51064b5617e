/* SPDX-License-Identifier: MIT */

/* Collects what a reader gives. */

#include "base/fail.h"
#include "mesh_reader.h"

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

void
mesh_check_limit(const struct mesh_reader *reader, uint64_t count, uint32_t limit, const char *what)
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
   mesh_check_limit(reader, reader->instances.size / sizeof(*instance), MESH_MAX_INSTANCES,
                    "instances");
}

void
mesh_add_vertex(struct mesh_reader *reader, const float position[3])
{
   reader->shape->vertex_count++;
   mesh_check_limit(reader, reader->shape->vertex_count, MESH_MAX_ELEMENTS, "vertices");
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
   shape->triangle_count += count - 2;
   mesh_check_limit(reader, shape->triangle_count, MESH_MAX_ELEMENTS, "triangles");

   uint32_t *face = allocated(util_dynarray_grow(&shape->faces, uint32_t, 1 + count));
   face[0] = count;
   memcpy(face + 1, reader->corners.data, count * sizeof(*face));
}
