/* SPDX-License-Identifier: MIT */

/* In these formats assimp makes up, or leaves out, what a truncated file lacks. */

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "fail.h"
#include "mesh_reader.h"

static const char *
next_line(const char *line)
{
   line += strcspn(line, "\r\n");
   return line + strspn(line, " \t\r\n");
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

   while (!strchr("\r\n", *line)) {
      line += strcspn(line, " \t\r\n");
      line += strspn(line, " \t");
      count++;
   }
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

static void
check_ply(const char *path, const char *content, size_t size_B)
{
   const char *line = content;
   uint64_t promised = 0;
   bool ascii = false, ends_with_face = false;

   for (; !starts_with(line, "end_header"); line = next_line(line)) {
      char word[16];
      int length = 0;

      if (!*line)
         fail("%s: is truncated: its header does not end", path);

      if (starts_with(line, "format")) {
         ascii = starts_with(line + 6 + strspn(line + 6, " \t"), "ascii");
      } else if (starts_with(line, "element") && sscanf(line + 7, "%15s%n", word, &length) == 1) {
         promised += MIN2(strtoull(line + 7 + length, NULL, 10), UINT32_MAX);
         ends_with_face = strcmp(word, "face") == 0;
      }
   }

   /* assimp notices the end of binary data, but allocates by the header first. */
   if (ascii)
      check_records(path, next_line(line), promised, ends_with_face);
   else if (promised > size_B - (line - content))
      fail("%s: is truncated: its header names %" PRIu64 " records", path, promised);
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
   /* The binary form may start with "solid" too, but is never free of zeros. */
   if (strlen(content) == size_B && !strcasestr(content, "endsolid"))
      fail("%s: is truncated: it has no 'endsolid'", path);
}

void
mesh_check_complete(const char *path, const char *content, size_t size_B)
{
   if (starts_with(content, "ply") && isspace((unsigned char)content[3]))
      check_ply(path, content, size_B);
   else if (starts_with(content, "OFF") && isspace((unsigned char)content[3]))
      check_off(path, content);
   else if (starts_with(content, "solid"))
      check_stl(path, content, size_B);
}
