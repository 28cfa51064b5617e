/* SPDX-License-Identifier: MIT */

/* In these formats assimp makes up, or leaves out, what a truncated file lacks. */

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "fail.h"
#include "files.h"
#include "mesh_reader.h"

static const char *
next_line(const char *line)
{
   line += strcspn(line, "\r\n");
   return line + strspn(line, " \t\r\n");
}

static const char *
next_word(const char *word)
{
   word += strcspn(word, " \t\r\n");
   return word + strspn(word, " \t");
}

static bool
starts_with(const char *text, const char *prefix)
{
   return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static uint64_t
count_words(const char *line)
{
   uint64_t count = 0;

   for (; !strchr("\r\n", *line); line = next_word(line))
      count++;
   return count;
}

/* A record is a line. The last is taken for a face: a count, then that many indices. */
static void
check_records(const char *path, const char *line, uint64_t promised, bool ends_with_face)
{
   const char *last = NULL;
   uint64_t found = 0;

   for (; *line && found < promised; line = next_line(line)) {
      if (*line != '#') {
         last = line;
         found++;
      }
   }
   if (last && ends_with_face && found == promised && count_words(last) <= strtoull(last, NULL, 10))
      found--;

   if (found < promised) {
      fail("%s: is truncated: it has %" PRIu64 " of the %" PRIu64 " records that its header names",
           path, found, promised);
   }
}

/* Of a PLY type, in its old spelling or its new. */
static unsigned
ply_size_B(const char *type)
{
   const char *bits = type + strcspn(type, "1368 \t\r\n");

   if (isdigit((unsigned char)*bits))
      return strtoul(bits, NULL, 10) / 8;
   type += *type == 'u';
   return *type == 'c' ? 1 : *type == 's' ? 2 : *type == 'd' ? 8 : 4;
}

#define MAX_PLY_PROPERTIES 256

struct ply_element {
   uint64_t count;
   unsigned property_count;
   struct {
      uint8_t length_B; /* 0 unless it is a list */
      uint8_t value_B;
   } properties[MAX_PLY_PROPERTIES];
};

/* Moves the line on to the next element, or to the header's end. */
static void
read_ply_element(const char *path, const char **line, struct ply_element *element)
{
   element->count = MIN2(strtoull(next_word(next_word(*line)), NULL, 10), UINT32_MAX);
   element->property_count = 0;

   for (*line = next_line(*line);
        !starts_with(*line, "element") && !starts_with(*line, "end_header");
        *line = next_line(*line)) {
      if (!starts_with(*line, "property"))
         continue;
      if (element->property_count == MAX_PLY_PROPERTIES)
         fail("%s: an element has more than %u properties", path, MAX_PLY_PROPERTIES);

      const char *type = next_word(*line);
      const bool list = starts_with(type, "list");
      const unsigned i = element->property_count++;

      element->properties[i].length_B = list ? ply_size_B(next_word(type)) : 0;
      element->properties[i].value_B =
         MAX2(ply_size_B(list ? next_word(next_word(type)) : type), 1);
   }
}

/* Returns the end of the element's records. */
static const char *
skip_binary_element(const char *path, const struct ply_element *element, bool big_endian,
                    const char *data, const char *end)
{
   for (uint64_t i = 0; i < element->count * element->property_count; i++) {
      const unsigned length_B = element->properties[i % element->property_count].length_B;
      const unsigned value_B = element->properties[i % element->property_count].value_B;
      uint32_t length = length_B == 0;

      for (unsigned byte = 0; byte < length_B && length_B <= end - data; byte++)
         length = length << 8 | (uint8_t)data[big_endian ? byte : length_B - 1 - byte];

      if (length_B + (int64_t)length * value_B > end - data) {
         fail("%s: is truncated: it ends in record %" PRIu64 " of %" PRIu64, path,
              i / element->property_count + 1, element->count);
      }
      data += length_B + (size_t)length * value_B;
   }
   return data;
}

static void
check_ply(const char *path, const char *content, size_t size_B)
{
   const char *format = "ascii", *line = NULL, *data = content;

   for (; !starts_with(data, "end_header"); data = next_line(data)) {
      if (!*data)
         fail("%s: is truncated: its header does not end", path);
      if (starts_with(data, "format"))
         format = next_word(data);
      if (starts_with(data, "element") && !line)
         line = data;
   }
   data += strcspn(data, "\n");
   data += *data == '\n';

   const bool ascii = starts_with(format, "ascii");
   const bool big_endian = starts_with(format, "binary_big_endian");
   struct ply_element element = {0};
   uint64_t promised = 0;

   while (line && starts_with(line, "element")) {
      read_ply_element(path, &line, &element);
      promised += element.count;
      if (!ascii)
         data = skip_binary_element(path, &element, big_endian, data, content + size_B);
   }
   if (ascii)
      check_records(path, data + strspn(data, " \t\r\n"), promised, element.properties[0].length_B);
}

static void
check_off(const char *path, const char *content)
{
   const char *line = content + strlen("OFF");
   char *end;

   for (line += strspn(line, " \t\r\n"); *line == '#';)
      line = next_line(line);

   const uint64_t vertices = strtoull(line, &end, 10), faces = strtoull(end, NULL, 10);
   check_records(path, next_line(line), MIN2(vertices, UINT32_MAX) + MIN2(faces, UINT32_MAX),
                 faces > 0);
}

static void
check_stl(const char *path, const char *content, size_t size_B)
{
   const uint64_t header_B = 84, facet_B = 50;
   uint32_t count = 0;

   /* The binary form may start with "solid" too, but is never free of zeros. */
   if (strlen(content) == size_B) {
      if (starts_with(content, "solid") && !strcasestr(content, "endsolid"))
         fail("%s: is truncated: it has no 'endsolid'", path);
      return;
   }

   if (size_B >= header_B)
      memcpy(&count, content + header_B - sizeof(count), sizeof(count));
   if (size_B < header_B + count * facet_B)
      fail("%s: is truncated: %zu bytes cannot hold its %u facets", path, size_B, count);
}

void
mesh_check_complete(const char *path, const char *content, size_t size_B)
{
   if (starts_with(content, "ply") && isspace((unsigned char)content[3]))
      check_ply(path, content, size_B);
   else if (starts_with(content, "OFF") && isspace((unsigned char)content[3]))
      check_off(path, content);
   else if (has_extension(path, ".stl"))
      check_stl(path, content, size_B);
}
