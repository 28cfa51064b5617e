/* SPDX-License-Identifier: MIT */

/* Checks a file's records against its header. In these formats assimp makes up what
 * is missing, drops what is extra and misreads numbers, all without a word.
 */

#include <ctype.h>
#include <inttypes.h>

#include "base/fail.h"
#include "base/files.h"
#include "lines.h"
#include "mesh_reader.h"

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

/* For an integer assimp reads as far as there are digits, and 0 for all after that. */
enum number_form {
   ANY_NUMBER,
   INTEGER,
   UNSIGNED_INTEGER,
};

static enum number_form
ply_number_form(const char *type)
{
   if (starts_with(type, "float") || starts_with(type, "double"))
      return ANY_NUMBER;
   return starts_with(type, "u") ? UNSIGNED_INTEGER : INTEGER;
}

static bool
is_coordinate(const char *name)
{
   return strspn(name, "xyzXYZ") == 1 && isspace((unsigned char)name[1]);
}

#define MAX_PLY_PROPERTIES 256

struct ply_element {
   uint64_t count;
   unsigned property_count;
   struct {
      uint8_t length_B; /* 0 unless it is a list */
      uint8_t value_B;
      enum number_form form; /* of its values; any, for a column that we do not use */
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
      const char *value_type = list ? next_word(next_word(type)) : type;
      const unsigned i = element->property_count++;

      element->properties[i].length_B = list ? ply_size_B(next_word(type)) : 0;
      element->properties[i].value_B = MAX2(ply_size_B(value_type), 1);
      element->properties[i].form =
         list || is_coordinate(next_word(type)) ? ply_number_form(value_type) : ANY_NUMBER;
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

static bool
is_number(const char *word, enum number_form form)
{
   if (form == ANY_NUMBER) {
      word += strspn(word, "+-.");
      return isdigit((unsigned char)*word) || starts_with(word, "nan") || starts_with(word, "inf");
   }

   word += form == INTEGER && (*word == '+' || *word == '-');
   const char *end = word + strspn(word, "0123456789");
   return end > word && (isblank((unsigned char)*end) || is_line_end(end));
}

static void
check_number(const char *path, const char *content, const char *word, enum number_form form)
{
   static const char *const form_names[] = {
      [ANY_NUMBER] = "a number",
      [INTEGER] = "an integer",
      [UNSIGNED_INTEGER] = "an unsigned integer",
   };

   if (is_line_end(word))
      fail("%s:%u: is truncated: the line has too few numbers", path, line_number(content, word));
   if (!is_number(word, form)) {
      fail("%s:%u: '%.*s' is not %s", path, line_number(content, word),
           (int)MIN2(strcspn(word, " \t\r\n"), 40), word,
           form_names[is_number(word, ANY_NUMBER) ? form : ANY_NUMBER]);
   }
}

static void
check_record(const char *path, const char *content, const struct ply_element *element,
             const char *line)
{
   const char *word = line;

   for (unsigned i = 0; i < element->property_count; i++) {
      uint64_t length = 1;
      if (element->properties[i].length_B) {
         check_number(path, content, word, UNSIGNED_INTEGER);
         length = strtoull(word, NULL, 10);
         word = next_word(word);
      }
      for (uint64_t j = 0; j < length; j++, word = next_word(word))
         check_number(path, content, word, element->properties[i].form);
   }
}

/* A record is a line. Returns the line after the element's last. */
static const char *
skip_text_element(const char *path, const char *content, const struct ply_element *element,
                  const char *line)
{
   for (uint64_t i = 0; i < element->count; i++, line = next_line(line)) {
      if (!*line)
         fail("%s: is truncated: it ends before record %" PRIu64 " of %" PRIu64, path, i + 1,
              element->count);
      check_record(path, content, element, line);
   }
   return line;
}

static void
check_no_more_lines(const char *path, const char *content, const char *line)
{
   if (is_number(line, ANY_NUMBER))
      fail("%s:%u: has more records than its header counts", path, line_number(content, line));
}

/* Some programs pad the file, or end it like a line. */
static void
check_no_more_bytes(const char *path, const char *data, const char *end)
{
   for (; data < end; data++) {
      if (*data && !isspace((unsigned char)*data))
         fail("%s: has more records than its header counts", path);
   }
}

/* Returns whether it is text. */
static bool
check_ply(const char *path, const char *content, const char *end)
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

   const bool ascii = starts_with(format, "ascii");
   const bool big_endian = starts_with(format, "binary_big_endian");
   if (ascii) {
      data = next_line(data);
   } else {
      data += strcspn(data, "\n");
      data += *data == '\n';
   }

   while (line && starts_with(line, "element")) {
      struct ply_element element;
      read_ply_element(path, &line, &element);
      data = ascii ? skip_text_element(path, content, &element, data)
                   : skip_binary_element(path, &element, big_endian, data, end);
   }

   if (ascii)
      check_no_more_lines(path, content, data);
   else
      check_no_more_bytes(path, data, end);
   return ascii;
}

/* NULL if it is no OFF file. Letters before the keyword add columns to the vertices. */
static const char *
find_off_counts(const char *content)
{
   const char *keyword = first_line(content);

   keyword += strspn(keyword, "STCN");
   if (!starts_with(keyword, "OFF"))
      return NULL;

   const char *counts = first_line(keyword + strlen("OFF"));
   return isdigit((unsigned char)*counts) ? counts : NULL;
}

static void
check_off(const char *path, const char *content, const char *counts)
{
   const struct ply_element vertices = {.count = strtoull(counts, NULL, 10), .property_count = 3};
   const struct ply_element faces = {
      .count = strtoull(next_word(counts), NULL, 10),
      .property_count = 1,
      .properties = {{.length_B = 1, .form = UNSIGNED_INTEGER}},
   };
   const char *first_face = skip_text_element(path, content, &vertices, next_line(counts));
   const char *rest = skip_text_element(path, content, &faces, first_face);

   /* Edges may follow, if the header counts any. */
   const char *edge_count = next_word(next_word(counts));
   if (is_line_end(edge_count) || strtoull(edge_count, NULL, 10) == 0)
      check_no_more_lines(path, content, rest);
}

static void
check_last_line(const char *path, const char *content, const char *keyword)
{
   const char *last = content;

   for (const char *line = first_line(content); *line; line = next_line(line))
      last = line;
   if (!starts_with(last, keyword))
      fail("%s: is truncated: it does not end with '%s'", path, keyword);
}

static void
check_binary_stl(const char *path, const char *content, size_t size_B)
{
   const uint64_t header_B = 84, facet_B = 50;
   uint32_t count = 0;

   if (size_B >= header_B)
      memcpy(&count, content + header_B - sizeof(count), sizeof(count));
   if (size_B < header_B + count * facet_B)
      fail("%s: is truncated: %zu bytes cannot hold its %u facets", path, size_B, count);
   if (size_B > header_B + count * facet_B)
      fail("%s: is too long: %zu bytes hold more than its %u facets", path, size_B, count);
}

const char *
mesh_check_records(const char *path, char *content, size_t size_B)
{
   const char *text = skip_byte_order_mark(content), *line = first_line(text);
   const char *off_counts = find_off_counts(text);

   /* A binary STL may start with "solid" too, but is never free of zeros. */
   const bool binary = strlen(content) < size_B;

   if (starts_with(line, "ply") && isspace((unsigned char)line[3]))
      return check_ply(path, text, content + size_B) ? "ply" : NULL;
   if (off_counts) {
      check_off(path, text, off_counts);
      return "off";
   }
   if (has_extension(path, ".stl") && binary) {
      check_binary_stl(path, content, size_B);
   } else if (has_extension(path, ".stl") && starts_with(line, "solid")) {
      check_last_line(path, text, "endsolid");
      return "stl";
   } else if (has_extension(path, ".dxf") && !binary) {
      check_last_line(path, text, "EOF");
   }
   return NULL;
}
