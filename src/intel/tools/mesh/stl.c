/* SPDX-License-Identifier: MIT */

#include "mesh_reader.h"

/* The header ends with the number of facets. */
#define HEADER_B 84
#define FACET_B  50

static uint32_t
stated_facets(const struct mesh_reader *reader)
{
   uint32_t count = 0;
   if (reader->size_B >= HEADER_B)
      memcpy(&count, reader->content + HEADER_B - sizeof(count), sizeof(count));
   return count;
}

static size_t
facet_offset_B(size_t facet)
{
   return HEADER_B + facet * FACET_B;
}

bool
mesh_is_binary_stl(const struct mesh_reader *reader)
{
   const uint32_t count = stated_facets(reader);
   return count && reader->size_B == facet_offset_B(count);
}

static void
add_corner(struct mesh_reader *reader, const float position[3])
{
   mesh_add_vertex(reader, position);
   mesh_add_corner(reader, 0, reader->shape->vertex_count - 1, 1);
}

static void
read_binary(struct mesh_reader *reader)
{
   const uint32_t count = stated_facets(reader);
   const size_t size_B = reader->size_B, stated_B = facet_offset_B(count);

   if (size_B != stated_B && strcasestr(reader->content, "facet normal"))
      refuse(&reader->file, "is a text STL file with a zero byte");
   if (size_B != stated_B)
      refuse(&reader->file, "is %s: it has %zu bytes for %u facets",
             size_B < stated_B ? "truncated" : "too long", size_B, count);

   for (uint32_t i = 0; i < count; i++) {
      float normal_and_corners[4][3];
      memcpy(normal_and_corners, reader->content + facet_offset_B(i), sizeof(float[4][3]));
      for (unsigned corner = 1; corner <= 3; corner++)
         add_corner(reader, normal_and_corners[corner]);
      mesh_end_face(reader);
   }
}

/* Only vertices and what ends a facet count, wherever the lines break. Each solid is a part. */
static void
read_text(struct mesh_reader *reader, struct statements *file)
{
   bool whole = false;

   while (next_record(file)) {
      while (next_keyword(file)) {
         const bool solid = starts_with(file->keyword, "solid");
         const bool end = starts_with(file->keyword, "endsolid");

         if (keyword_is(file, "vertex")) {
            float position[3];
            for (unsigned axis = 0; axis < 3; axis++)
               position[axis] = (float)read_number(file, ANY_NUMBER);
            add_corner(reader, position);
            whole = false;
         } else if (end || keyword_is(file, "endloop") || keyword_is(file, "facet")) {
            const size_t count = reader->corners.size / sizeof(uint32_t);
            if (count < 3 && (count || keyword_is(file, "endloop")))
               refuse(file, "a facet has %zu of 3 vertices", count);
            mesh_end_face(reader);
         }

         /* A name follows, and in a file without line ends the facets too. */
         if (solid || end) {
            whole = end;
            reader->new_part = true;
            if (!strcasestr(file->operands, "endfacet"))
               file->operands += strlen(file->operands);
         }
      }
   }
   if (!whole)
      refuse(file, "is truncated: it does not end with 'endsolid'");
}

/* A binary file may start with "solid" too, but is never free of zeros. */
void
mesh_read_stl(struct mesh_reader *reader)
{
   if (strlen(reader->content) < reader->size_B)
      read_binary(reader);
   else
      read_text(reader, &reader->file);
}
