/* SPDX-License-Identifier: MIT */

#include "sources.h"

#include <zlib.h>

#include "base/fail.h"
#include "base/files.h"

void
add_source(struct sources *sources, const char *path)
{
   if (!has_extension(path, ".grl"))
      fail("%s: not a .grl file", path);

   const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
   const unsigned number =
      1 + crc32(0, (const Bytef *)name, strlen(name)) % BITFIELD_MASK(GRL_MARK_FILE_BITS);
   struct source_file *file = &sources->files[number];
   if (file->name)
      fail("%s: a dump cannot tell this file from %s, so give only one", path, file->name);

   size_t size_B;
   file->name = name;
   file->text = read_file(path, &size_B);
   for (char *rest = file->text; rest;)
      *APPEND(&file->lines, const char *) = strsep(&rest, "\n");
}

void
free_sources(struct sources *sources)
{
   for (size_t i = 0; i < ARRAY_SIZE(sources->files); i++) {
      free(sources->files[i].text);
      util_dynarray_fini(&sources->files[i].lines);
   }
}

struct grl_source_line
find_source_line(const struct sources *sources, uint32_t mark)
{
   const struct source_file *file = &sources->files[mark >> GRL_MARK_LINE_BITS];
   struct grl_source_line found = {file->name, mark & BITFIELD_MASK(GRL_MARK_LINE_BITS), ""};

   if (!file->name)
      grl_find_source_line(mark, &found);
   else if (found.line - 1 < util_dynarray_num_elements(&file->lines, const char *))
      found.text = *util_dynarray_element(&file->lines, const char *, found.line - 1);
   return found;
}

void
print_source_line(FILE *out, const struct sources *sources, uint32_t mark)
{
   const struct grl_source_line found = find_source_line(sources, mark);
   const char *text = found.text + strspn(found.text, " \t");

   if (found.file)
      fprintf(out, "%s:%u: %.*s", found.file, found.line, (int)strcspn(text, "\r"), text);
   else
      fprintf(out, "line %u of an unknown .grl file: name it after the dump", found.line);
}
