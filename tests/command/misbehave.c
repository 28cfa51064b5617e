/* SPDX-License-Identifier: MIT */

/* Usage: misbehave crash|exit|spin|hoard|refuse. Does that behind the guard, as a library might. */

#include "base/fail.h"
#include "base/guard.h"

int
main(UNUSED int argc, char **argv)
{
   struct guard guard = guard_start("file", 0, NULL);
   volatile bool spinning = strcmp(argv[1], "spin") == 0;
   static void *volatile hoard;

   puts("a library's chatter");
   if (strcmp(argv[1], "crash") == 0)
      abort();
   if (strcmp(argv[1], "exit") == 0)
      exit(EXIT_SUCCESS);
   if (strcmp(argv[1], "refuse") == 0)
      fail("file: the cause");
   while (spinning)
      continue;
   for (unsigned i = 0; i < 1024; i++)
      hoard = allocated(malloc(1 << 20));
   guard_end(&guard);
   return !hoard;
}
