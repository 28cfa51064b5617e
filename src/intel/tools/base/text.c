/* SPDX-License-Identifier: MIT */

#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "fail.h"

char *
format_text(const char *format, ...)
{
   char *text;
   va_list args;

   va_start(args, format);
   const int length = vasprintf(&text, format, args);
   va_end(args);
   return allocated(length < 0 ? NULL : text);
}

char *
printable(const char *text)
{
   unsigned char *copy = allocated(strdup(text));

   for (unsigned char *c = copy; *c; c++) {
      /* Terminals also obey U+0080 to U+009F. */
      if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
         c[0] = c[1] = '?';
      if (*c < ' ' || *c == 0x7f)
         *c = '?';
   }
   return (char *)copy;
}

bool
starts_with(const char *text, const char *prefix)
{
   return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

char *
skip_byte_order_mark(char *text)
{
   static const char mark[] = "\xef\xbb\xbf";

   return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}
