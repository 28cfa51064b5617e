/* SPDX-License-Identifier: MIT */

#include <err.h>
#include <libgen.h>
#include <sys/stat.h>

#include "base/fail.h"
#include "base/files.h"
#include "mesh_reader.h"
#include "util/os_file.h"

/* One number stands for all. A build needs no material, so a bad one is no error. */
static void
read_property(struct statements *file, float *values, unsigned count)
{
   float given[3];
   unsigned found = 0;

   for (const char *word; found < count && (word = next_operand(file)); found++) {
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

static bool
read_library(struct mesh_reader *reader, const char *directory, const char *name)
{
   const char *path = *name == '/' ? name : ralloc_asprintf(reader, "%s/%s", directory, name);
   struct stat status;
   char *text = !stat(path, &status) && S_ISREG(status.st_mode) ? os_read_file(path, NULL) : NULL;
   if (!text)
      return false;
   check_not_an_output(path);

   struct statements file = {path, skip_byte_order_mark(text), .next_line = 1, .joins_lines = true};
   struct mesh_material unnamed = mesh_default_material, *material = &unnamed;

   while (next_statement(&file)) {
      if (keyword_is(&file, "newmtl")) {
         material = allocated(ralloc(reader, struct mesh_material));
         *material = mesh_default_material;
         _mesa_hash_table_insert(reader->materials, ralloc_strdup(material, read_name(&file)),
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
   return true;
}

/* Exporters write the path that the library had on their machine. */
static bool
read_beside_mesh(struct mesh_reader *reader, const char *directory, const char *name)
{
   return strchr(name, '/') && read_library(reader, directory, strrchr(name, '/') + 1);
}

/* One name, which may have spaces in it, or else a list. */
void
mtl_read_libraries(struct mesh_reader *reader)
{
   const char *directory = dirname(ralloc_strdup(reader, reader->file.path));
   char *names = read_name(&reader->file);

   for (char *backslash = names; (backslash = strchr(backslash, '\\'));)
      *backslash = '/';
   if (read_library(reader, directory, names))
      return;

   const char *whole = ralloc_strdup(reader, names);
   const char *separators = strchr(names, '"') ? "\"" : BLANKS;
   bool found_all = true;
   for (const char *name; (name = strtok_r(NULL, separators, &names));) {
      if (name[strspn(name, BLANKS)])
         found_all &=
            read_library(reader, directory, name) || read_beside_mesh(reader, directory, name);
   }
   if (!found_all && !read_beside_mesh(reader, directory, whole))
      reader->missing_library = whole;
}

void
mtl_use(struct mesh_reader *reader)
{
   struct statements *obj = &reader->file;
   const char *name = read_name(obj);
   const struct hash_entry *entry = _mesa_hash_table_search(reader->materials, name);
   char **warning = &reader->missing_material;

   if (!entry && !*warning) {
      *warning = ralloc_asprintf(reader, "%s:%u: the material '%.80s' is unknown, so it is grey",
                                 obj->path, obj->line, name);
      if (reader->missing_library)
         ralloc_asprintf_append(warning, ": cannot read the library %.200s",
                                reader->missing_library);
   }
   reader->material = entry ? *(struct mesh_material *)entry->data : mesh_default_material;
   reader->new_part = true;
}
