/* SPDX-License-Identifier: MIT */

/* Hangs the GPU, or makes it fault. Usage: planted PLATFORM hang|fault */

#include <string.h>

#include "base/fail.h"
#include "borrowed.h"
#include "planted.grl.h"

int
main(int argc, char **argv)
{
   if (argc != 3)
      return EXIT_USAGE;

   struct gpu gpu = gpu_open(argv[1]);
   gpu_run(&gpu, strcmp(argv[2], "hang") == 0 ? grl_planted_hang : grl_planted_fault, 0, 0, 1);
   peer_close(gpu.peer);
   return EXIT_SUCCESS;
}
