/* SPDX-License-Identifier: MIT */

#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void
fail(const char *format, ...)
{
   va_list args;

   fflush(stdout);
   fputs("grl: ", stderr);
   va_start(args, format);
   vfprintf(stderr, format, args);
   va_end(args);
   fputc('\n', stderr);
   exit(EXIT_FAILURE);
}

void *
allocated(void *pointer)
{
   if (!pointer)
      fail("out of memory");
   return pointer;
}
