/* SPDX-License-Identifier: MIT */

/* For one file of a fuzzer. Alone the program takes files, and prints how many inputs were
 * accepted. With -DLIBFUZZER it is a target for clang's -fsanitize=fuzzer.
 */

#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B);

static unsigned accepted;

#ifndef LIBFUZZER
int
main(int argc, char **argv)
{
   for (int i = 1; i < argc; i++) {
      size_t size_B;
      char *data = read_file(argv[i], &size_B);

      /* After a crash, the last line names its input. */
      fprintf(stderr, "%s\n", argv[i]);
      LLVMFuzzerTestOneInput((const uint8_t *)data, size_B);
      free(data);
   }
   printf("%u\n", accepted);
   return 0;
}
#endif
