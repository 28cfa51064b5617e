/* SPDX-License-Identifier: MIT */

#include "as_file.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/fail.h"
#include "base/files.h"
#include "grl.h"

const uint8_t as_file_driver_uuid[GRL_UUID_B] = "grl command line";

static bool PRINTFLIKE(2, 3) reject(struct as_file *file, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   vsnprintf(file->validation.error, sizeof(file->validation.error), format, args);
   va_end(args);
   return false;
}

bool
as_file_unwrap(void *serialized, size_t size_B, struct as_file *file)
{
   struct grl_serialized_header header;

   *file = (struct as_file){.serialized = serialized, .size_B = size_B};
   if (size_B < sizeof(header))
      return reject(file, "it is %s", size_B ? "shorter than a header" : "empty");

   memcpy(&header, serialized, sizeof(header));
   enum grl_hardware_layout layout = 0;
   while (layout < GRL_LAYOUTS &&
          memcmp(header.format_uuid, grl_get_format_uuid(layout), GRL_UUID_B) != 0)
      layout++;
   if (layout == GRL_LAYOUTS)
      return reject(file, "it is not a .as file, or is of an unknown format version");

   if (header.serialized_size_B != size_B) {
      return reject(file, "it %s: it has %zu bytes, and its header says %" PRIu64,
                    size_B < header.serialized_size_B ? "is truncated" : "is too long", size_B,
                    header.serialized_size_B);
   }

   const uint64_t rest_B = size_B - sizeof(header);
   if (header.instance_count > rest_B / sizeof(uint64_t) ||
       header.structure_size_B != rest_B - header.instance_count * sizeof(uint64_t))
      return reject(file, "the sizes in its header do not add up");

   file->structure_B = header.structure_size_B;
   file->structure = ALLOCATE(uint8_t, file->structure_B);
   memcpy(file->structure, (uint8_t *)serialized + size_B - file->structure_B, file->structure_B);
   return true;
}

bool
as_file_parse(void *serialized, size_t size_B, struct as_file *file)
{
   if (!as_file_unwrap(serialized, size_B, file) ||
       !validate_structure(file->structure, file->structure_B, NULL, &file->validation))
      return false;

   const struct grl_serialized_header *outer = serialized;
   const struct grl_header *inner = &file->validation.header;
   if (inner->size_B != outer->structure_size_B || inner->instance_count != outer->instance_count ||
       memcmp(outer->format_uuid, grl_get_format_uuid(inner->layout), GRL_UUID_B) != 0)
      return reject(file, "its header and its structure's disagree");
   return true;
}

struct as_file
as_file_load(const char *path)
{
   struct as_file file;
   size_t size_B;
   char *content = read_file(path, &size_B);

   if (!as_file_parse(content, size_B, &file))
      fail("%s: not a valid structure: %s", path, file.validation.error);
   return file;
}

void
as_file_finish(struct as_file *file)
{
   free(file->serialized);
   free(file->structure);
}
