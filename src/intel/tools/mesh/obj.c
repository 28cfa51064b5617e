/* SPDX-License-Identifier: MIT */

/* Wavefront OBJ. assimp gives each corner of a face a vertex of its own, and
 * welding them again would also join vertices that merely coincide, which an
 * update may part.
 */

#include <ctype.h>
#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <strings.h>

#include "fail.h"
#include "files.h"
#include "mesh_reader.h"
#include "util/hash_table.h"
#include "util/os_file.h"
#include "util/ralloc.h"

#define BLANKS " \t\v\f"

/* An OBJ or MTL file, which is cut up as it is read. */
struct statements {
   const char *path;
   char *rest;
   unsigned line, next_line;

   const char *keyword;
   char *operands;
};

struct obj {
   struct mesh_reader *reader;
   struct statements file;
   struct hash_table *materials;
   struct util_dynarray corners;
};

static struct statements
open_statements(const char *path, char *text)
{
   return (struct statements){.path = path, .rest = skip_byte_order_mark(text), .next_line = 1};
}

/* Without its comment, and joined to the next if it ends in a backslash. */
static char *
cut_line(struct statements *file)
{
   char *line = file->rest;

   file->line = file->next_line;
   for (;;) {
      char *end = file->rest + strcspn(file->rest, "#\r\n");
      char *newline = end + strcspn(end, "\r\n");

      file->rest = newline + (strncmp(newline, "\r\n", 2) == 0 ? 2 : *newline != '\0');
      file->next_line++;
      if (end == line || end[-1] != '\\') {
         *end = '\0';
         return line;
      }
      memset(end - 1, ' ', file->rest - end + 1);
   }
}

static char *
next_word(struct statements *file)
{
   return strtok_r(NULL, BLANKS, &file->operands);
}

static bool
next_statement(struct statements *file)
{
   while (*file->rest) {
      file->keyword = strtok_r(cut_line(file), BLANKS, &file->operands);
      if (file->keyword)
         return true;
   }
   return false;
}

static bool
keyword_is(const struct statements *file, const char *keyword)
{
   return strcasecmp(file->keyword, keyword) == 0;
}

/* The rest of the statement: a name may have spaces in it. */
static const char *
read_name(struct statements *file)
{
   char *name = file->operands + strspn(file->operands, BLANKS);

   for (char *end = name + strlen(name); end > name && strchr(BLANKS, end[-1]); end--)
      end[-1] = '\0';
   return name;
}

/* One number stands for all. A build needs no material, so a bad one is no error. */
static void
read_property(struct statements *file, float *values, unsigned count)
{
   float given[3];
   unsigned found = 0;

   for (const char *word; found < count && (word = next_word(file)); found++) {
      char *end;
      given[found] = strtof(word, &end);
      if (*end) {
         warnx("%s:%u: '%.40s' is not a number, so this %s is ignored", file->path, file->line,
               word, file->keyword);
         return;
      }
   }
   for (unsigned i = 0; found && i < count; i++)
      values[i] = given[i < found ? i : 0];
}

/* Meshes often travel without their library, and only pictures need it. */
static void
read_material_library(struct obj *obj)
{
   const char *directory = dirname(ralloc_strdup(obj->materials, obj->file.path));
   const char *path = ralloc_asprintf(obj->materials, "%s/%s", directory, read_name(&obj->file));
   char *text = os_read_file(path, NULL);
   if (!text)
      return;

   struct statements file = open_statements(path, text);
   struct mesh_material unnamed = mesh_default_material, *material = &unnamed;

   while (next_statement(&file)) {
      if (keyword_is(&file, "newmtl")) {
         material = allocated(ralloc(obj->materials, struct mesh_material));
         *material = mesh_default_material;
         _mesa_hash_table_insert(obj->materials, ralloc_strdup(material, read_name(&file)),
                                 material);
      } else if (keyword_is(&file, "Kd")) {
         read_property(&file, material->diffuse, 3);
      } else if (keyword_is(&file, "Ks")) {
         read_property(&file, material->specular, 3);
      } else if (keyword_is(&file, "Ke")) {
         read_property(&file, material->emission, 3);
      } else if (keyword_is(&file, "Ns")) {
         read_property(&file, &material->shininess, 1);
      }
   }
   free(text);
}

static void
use_material(struct obj *obj)
{
   const struct hash_entry *entry = _mesa_hash_table_search(obj->materials, read_name(&obj->file));

   obj->reader->material = entry ? *(struct mesh_material *)entry->data : mesh_default_material;
   obj->reader->new_part = true;
}

static void
read_vertex(struct obj *obj)
{
   struct statements *file = &obj->file;
   float position[3];

   for (unsigned axis = 0; axis < 3; axis++) {
      const char *word = next_word(file);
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
   for (const char *word; (word = next_word(file));) {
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
      .materials =
         allocated(_mesa_hash_table_create(NULL, _mesa_hash_string, _mesa_key_string_equal)),
   };

   while (next_statement(&obj.file)) {
      if (keyword_is(&obj.file, "v"))
         read_vertex(&obj);
      else if (keyword_is(&obj.file, "f"))
         read_face(&obj);
      else if (keyword_is(&obj.file, "o") || keyword_is(&obj.file, "g"))
         reader->new_part = true;
      else if (keyword_is(&obj.file, "usemtl"))
         use_material(&obj);
      else if (keyword_is(&obj.file, "mtllib"))
         read_material_library(&obj);
      else
         check_blank_after_keyword(&obj.file);
   }

   util_dynarray_fini(&obj.corners);
   ralloc_free(obj.materials);
}
