/* SPDX-License-Identifier: MIT */

#include "statements.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "fail.h"
#include "text.h"

void
refuse(const struct statements *file, const char *format, ...)
{
   char cause[400];
   va_list args;

   va_start(args, format);
   vsnprintf(cause, sizeof(cause), format, args);
   va_end(args);
   fail("%s%s%.0u: %.*s", file->path, file->line ? ":" : "", file->line,
        (int)strcspn(cause, "\r\n"), cause);
}

/* Without its comment. MSVC's 1.#QNAN starts none. */
static char *
cut_line(struct statements *file)
{
   char *line = file->rest;

   for (file->line = file->next_line++;; file->next_line++) {
      char *end = file->rest + strcspn(file->rest, "#\r\n");
      while (*end == '#' && end - line >= 2 && starts_with(end - 2, "1.") && isalpha(end[1] & 0xff))
         end += 1 + strcspn(end + 1, "#\r\n");
      char *newline = end + strcspn(end, "\r\n");

      file->rest = newline + (starts_with(newline, "\r\n") ? 2 : *newline != '\0');
      if (!file->joins_lines || end == line || end[-1] != '\\') {
         *end = '\0';
         return line + strspn(line, BLANKS);
      }
      memset(end - 1, ' ', file->rest - end + 1);
   }
}

bool
next_record(struct statements *file)
{
   while (*file->rest) {
      file->operands = cut_line(file);
      if (*file->operands && !starts_with(file->operands, "comment"))
         return true;
   }
   return false;
}

char *
next_operand(struct statements *file)
{
   return strtok_r(NULL, BLANKS, &file->operands);
}

bool
next_keyword(struct statements *file)
{
   file->keyword = next_operand(file);
   return file->keyword;
}

bool
next_statement(struct statements *file)
{
   return next_record(file) && next_keyword(file);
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

const char *
required_operand(struct statements *file)
{
   const char *word = next_operand(file);
   if (!word)
      refuse(file, "is truncated: the line has too few numbers");
   return word;
}

double
parse_number(const struct statements *file, const char *word, enum number_form form)
{
   char *end;
   const double number = form == ANY_NUMBER ? strtof(word, &end) : strtod(word, &end);

   if (form == ANY_NUMBER && starts_with(end, "#INF"))
      return number * INFINITY;
   if (form == ANY_NUMBER &&
       (starts_with(end, "#IND") || starts_with(end, "#QNAN") || starts_with(end, "#SNAN")))
      return NAN;
   if (*end)
      refuse(file, "'%.40s' is not a number", word);
   if (form != ANY_NUMBER && word[strspn(word, form == INTEGER ? "+-0123456789" : "+0123456789")])
      refuse(file, "'%.40s' is not an %sinteger", word, form == INTEGER ? "" : "unsigned ");
   return number;
}

double
read_number(struct statements *file, enum number_form form)
{
   char *word = (char *)required_operand(file), *comma = strchr(word, ',');

   if (file->decimal_commas && form == ANY_NUMBER && comma && !strpbrk(comma + 1, ",.") &&
       !strchr(word, '.'))
      *comma = '.';
   return parse_number(file, word, form);
}

void
require_record(struct statements *file, double index, double count)
{
   if (!next_record(file))
      refuse(file, "is truncated: it ends before record %.0f of %.0f", index + 1, count);
}

void
require_no_more_records(struct statements *file, unsigned allowed_words)
{
   if (!next_record(file) || !strchr("+-.0123456789", *file->operands))
      return;
   for (unsigned words = 1; next_operand(file); words++) {
      if (words > allowed_words)
         refuse(file, "has more records than its header counts");
   }
}
