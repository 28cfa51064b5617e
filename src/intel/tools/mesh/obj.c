/* SPDX-License-Identifier: MIT */

/* Wavefront OBJ. assimp gives each corner of a face a vertex of its own, and
 * welding them again would also join vertices that merely coincide, which an
 * update may part.
 */

#include <ctype.h>

#include "base/fail.h"
#include "mtl.h"
#include "util/ralloc.h"

struct obj {
   struct mesh_reader *reader;
   struct statements file;
   struct util_dynarray corners;
};

static void
read_vertex(struct obj *obj)
{
   struct statements *file = &obj->file;
   float position[3];

   for (unsigned axis = 0; axis < 3; axis++) {
      const char *word = next_operand(file);
      if (!word)
         fail("%s:%u: a vertex has %u of 3 coordinates; is the file truncated?", file->path,
              file->line, axis);

      char *end;
      position[axis] = strtof(word, &end);
      if (*end)
         fail("%s:%u: '%.40s' is not a number", file->path, file->line, word);
   }
   mesh_add_vertex(obj->reader, position);
}

static void
read_face(struct obj *obj)
{
   struct statements *file = &obj->file;
   const long long vertex_count = mesh_vertex_count(obj->reader);

   util_dynarray_clear(&obj->corners);
   for (const char *word; (word = next_operand(file));) {
      char *end;
      const long long number = strtoll(word, &end, 10);

      if (end == word || (*end && *end != '/'))
         fail("%s:%u: '%.40s' is not a vertex number", file->path, file->line, word);
      if (number == 0 || number > vertex_count || number < -vertex_count) {
         fail("%s:%u: a face uses vertex %lld, but %lld come before it, numbered from 1",
              file->path, file->line, number, vertex_count);
      }
      *APPEND(&obj->corners, uint32_t) = number > 0 ? number - 1 : vertex_count + number;
   }

   const uint32_t count = util_dynarray_num_elements(&obj->corners, uint32_t);
   if (count < 3)
      fail("%s:%u: a face has only %u corners; is the file truncated?", file->path, file->line,
           count);
   mesh_add_face(obj->reader, obj->corners.data, count);
}

/* Other unknown statements are skipped, but this one is a vertex or a face. */
static void
check_blank_after_keyword(const struct statements *file)
{
   if (strchr("vVfF", file->keyword[0]) && !isalpha((unsigned char)file->keyword[1]))
      fail("%s:%u: a space or a tab must follow '%c'", file->path, file->line, file->keyword[0]);
}

void
mesh_read_obj(struct mesh_reader *reader, char *text, size_t size_B)
{
   if (strlen(text) != size_B)
      fail("%s: is not an OBJ file in ASCII or UTF-8: it has a zero byte", reader->path);

   struct obj obj = {
      .reader = reader,
      .file = open_statements(reader->path, text),
   };
   struct mtl *mtl = mtl_create();

   while (next_statement(&obj.file)) {
      if (keyword_is(&obj.file, "v"))
         read_vertex(&obj);
      else if (keyword_is(&obj.file, "f"))
         read_face(&obj);
      else if (keyword_is(&obj.file, "o") || keyword_is(&obj.file, "g"))
         reader->new_part = true;
      else if (keyword_is(&obj.file, "usemtl"))
         mtl_use(mtl, &obj.file, reader);
      else if (keyword_is(&obj.file, "mtllib"))
         mtl_read_libraries(mtl, &obj.file);
      else
         check_blank_after_keyword(&obj.file);
   }

   util_dynarray_fini(&obj.corners);
   ralloc_free(mtl);
}
