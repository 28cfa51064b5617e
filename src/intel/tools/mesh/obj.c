/* SPDX-License-Identifier: MIT */

#include <ctype.h>

#include "base/fail.h"
#include "mesh_reader.h"

static void
read_vertex(struct mesh_reader *reader, struct statements *file)
{
   float position[3];

   for (unsigned axis = 0; axis < 3; axis++) {
      const char *word = next_operand(file);
      if (!word)
         refuse(file, "a vertex has %u of 3 coordinates; is the file truncated?", axis);
      position[axis] = (float)parse_number(file, word, ANY_NUMBER);
   }
   mesh_add_vertex(reader, position);
}

static void
read_face(struct mesh_reader *reader, struct statements *file)
{
   const long long vertices = reader->shape->vertex_count;
   unsigned count = 0;

   for (char *word, *end; (word = next_operand(file)); count++) {
      const long long number = strtoll(word, &end, 10);

      if (end == word || (*end && *end != '/'))
         refuse(file, "'%.40s' is not a vertex number", word);
      if (number == 0 || number > vertices || number < -vertices)
         refuse(file, "a face uses vertex %lld, but %lld come before it, numbered from 1", number,
                vertices);
      mesh_add_corner(reader, (double)(number + (number > 0 ? -1 : vertices)), 0, (double)vertices);
   }
   if (count < 3)
      refuse(file, "a face has only %u corners; is the file truncated?", count);
   mesh_end_face(reader);
}

void
mesh_read_obj(struct mesh_reader *reader)
{
   struct statements *file = &reader->file;

   if (strlen(reader->content) != reader->size_B)
      refuse(file, "is not an OBJ file in ASCII or UTF-8: it has a zero byte");

   reader->materials = allocated(_mesa_string_hash_table_create(reader));
   for (file->joins_lines = true; next_statement(file);) {
      if (keyword_is(file, "v"))
         read_vertex(reader, file);
      else if (keyword_is(file, "f"))
         read_face(reader, file);
      else if (keyword_is(file, "o") || keyword_is(file, "g"))
         reader->new_part = true;
      else if (keyword_is(file, "usemtl"))
         mtl_use(reader);
      else if (keyword_is(file, "mtllib"))
         mtl_read_libraries(reader);
      else if (strchr("vVfF", file->keyword[0]) && !isalpha(file->keyword[1] & 0xff))
         refuse(file, "a space or a tab must follow '%c'", file->keyword[0]);
   }
}
