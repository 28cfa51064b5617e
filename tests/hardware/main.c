/* SPDX-License-Identifier: MIT */

/* Usage: probes-PLATFORM [--list | PROBE...]. With no argument it only names the device. */

#include <stdio.h>
#include <string.h>

#include "base/fail.h"
#include "probes.h"

static const struct probe *const lists[] = {compute_probes, ray_probes};

#define foreach_probe(probe)                        \
   for (unsigned l = 0; l < ARRAY_SIZE(lists); l++) \
      for (const struct probe *(probe) = lists[l]; (probe)->name; (probe)++)

static const struct probe *
find_probe(const char *name)
{
   foreach_probe(probe)
   {
      if (strcmp(probe->name, name) == 0)
         return probe;
   }
   fail("no probe is named '%s': see --list", name);
}

int
main(int argc, char **argv)
{
   if (argc == 2 && strcmp(argv[1], "--list") == 0) {
      foreach_probe(probe) puts(probe->name);
      return EXIT_SUCCESS;
   }

   struct gpu gpu = gpu_open(PLATFORM);
   if (argc == 1)
      printf("%s, with %s\n", gpu.peer->name, gpu.peer->driver);
   for (int i = 1; i < argc; i++) {
      find_probe(argv[i])->run(&gpu);
      peer_release(gpu.peer);
   }
   peer_close(gpu.peer);
   return EXIT_SUCCESS;
}
