/* SPDX-License-Identifier: MIT */

#include "statements.h"

#include <string.h>
#include <strings.h>

#include "base/files.h"

struct statements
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

char *
next_operand(struct statements *file)
{
   return strtok_r(NULL, BLANKS, &file->operands);
}

bool
next_statement(struct statements *file)
{
   while (*file->rest) {
      file->keyword = strtok_r(cut_line(file), BLANKS, &file->operands);
      if (file->keyword)
         return true;
   }
   return false;
}

bool
keyword_is(const struct statements *file, const char *keyword)
{
   return strcasecmp(file->keyword, keyword) == 0;
}

char *
read_name(struct statements *file)
{
   char *name = file->operands + strspn(file->operands, BLANKS);

   for (char *end = name + strlen(name); end > name && strchr(BLANKS, end[-1]); end--)
      end[-1] = '\0';
   return name;
}
