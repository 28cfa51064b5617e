/* SPDX-License-Identifier: MIT */

#include "lines.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/fail.h"

#define WORD_ENDS " \t\r\n#"

/* DOS ends a file with this. */
#define CONTROL_Z "\x1a"

const char *
first_line(const char *text)
{
   for (;; text += strcspn(text, "\r\n")) {
      text += strspn(text, " \t\r\n" CONTROL_Z);
      if (*text != '#' && !starts_with(text, "comment"))
         return text;
   }
}

const char *
next_line(const char *line)
{
   return first_line(line + strcspn(line, "\r\n"));
}

const char *
next_word(const char *word)
{
   word += strcspn(word, WORD_ENDS);
   return word + strspn(word, " \t");
}

bool
is_line_end(const char *word)
{
   return strchr("\r\n#", *word);
}

bool
starts_with(const char *text, const char *prefix)
{
   return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

unsigned
line_number(const char *text, const char *line)
{
   unsigned number = 1;

   for (; text < line; text++)
      number += *text == '\n' || (*text == '\r' && text[1] != '\n');
   return number;
}

char *
tidy_lines(const char *text, int (*change_case)(int))
{
   char *copy = ALLOCATE(char, strlen(text) + sizeof("\n")), *end = copy;

   for (const char *line = first_line(text); *line; line = next_line(line)) {
      for (const char *word = line; !is_line_end(word); word = next_word(word)) {
         const size_t length = strcspn(word, WORD_ENDS);
         for (size_t i = 0; i < length; i++)
            *end++ = (char)change_case((unsigned char)word[i]);
         *end++ = ' ';
      }
      end[-1] = '\n';
   }
   *end = '\0';
   return copy;
}
