/* SPDX-License-Identifier: MIT */

#include "ray_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fail.h"
#include "base/files.h"
#include "base/statements.h"
#include "base/text.h"

struct line {
   const struct statements *file;
   const char *rest;
   bool after_comma;
   bool comma_may_be_decimal;
};

/* With the blanks and the one comma that may follow it. */
static float
read_field(struct line *line)
{
   const int length = strcspn(line->rest, BLANKS ",");
   if (length == 0)
      refuse(line->file, "a number is missing before a comma");

   char *end;
   const float value = strtof(line->rest, &end);
   if (end != line->rest + length)
      refuse(line->file, "'%.*s' is not a number", MIN2(length, 40), line->rest);

   end += strspn(end, BLANKS);
   line->after_comma = *end == ',';
   line->comma_may_be_decimal |= line->after_comma && isdigit((unsigned char)end[1]);
   end += line->after_comma;
   line->rest = end + strspn(end, BLANKS);
   return value;
}

static struct render_ray
read_ray(struct line *line)
{
   float v[8] = {[7] = INFINITY};
   size_t count = 0;
   bool has_blank_in_vector = false;

   for (; *line->rest; count++) {
      v[MIN2(count, 7)] = read_field(line);
      has_blank_in_vector |= !line->after_comma && *line->rest && count < 6 && count % 3 != 2;
   }

   /* "0,5 0,5 0 0 0 1" would pass for eight numbers. */
   if (line->comma_may_be_decimal && has_blank_in_vector) {
      refuse(line->file, "commas part only some of the numbers; write decimals with a point");
   }

   if (count != 6 && count != 8) {
      refuse(line->file,
             "a ray is 6 or 8 numbers, ox oy oz dx dy dz [tmin tmax], but this line has %zu",
             count);
   }
   return (struct render_ray){{v[0], v[1], v[2]}, v[6], {v[3], v[4], v[5]}, v[7]};
}

struct ray_file
ray_file_load(const char *path)
{
   size_t size_B;
   char *text = read_file(path, &size_B);
   if (strlen(text) != size_B)
      fail("%s: is not text in ASCII or UTF-8: it has a zero byte", path);

   struct util_dynarray rays;
   util_dynarray_init(&rays, NULL);

   struct statements file = {path, skip_byte_order_mark(text), .next_line = 1};
   while (next_record(&file)) {
      struct line line = {&file, file.operands};
      if (!line.rest[strspn(line.rest, BLANKS ",")])
         continue;

      if (util_dynarray_num_elements(&rays, struct render_ray) == RAY_FILE_MAX_RAYS)
         fail("%s: has more than %u rays", path, RAY_FILE_MAX_RAYS);
      *APPEND(&rays, struct render_ray) = read_ray(&line);
   }

   free(text);
   return (struct ray_file){rays.data, util_dynarray_num_elements(&rays, struct render_ray)};
}
