/* SPDX-License-Identifier: MIT */

/* Decodes any bytes as an error state, under the sanitizers. Alone it takes
 * files; with -DLIBFUZZER it is a target for clang's -fsanitize=fuzzer.
 */

#include <sys/mman.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/files.h"
#include "decode/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B);

static unsigned decoded;

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
   static const struct sources no_sources;

   const int descriptor = memfd_create("error state", 0);
   if (pwrite(descriptor, data, size_B, 0) != (ssize_t)size_B)
      fail("cannot copy the input");

   gzFile file = allocated(gzdopen(descriptor, "rb"));
   FILE *out = allocated(fopen("/dev/null", "w"));
   decoded += !decode_error_state(out, file, &no_sources);
   fclose(out);

   json_object *verdict = NULL;
   gzrewind(file);
   decode_error_state_json(&verdict, file, &no_sources);
   json_object_put(verdict);
   gzclose(file);
   return 0;
}

#ifndef LIBFUZZER
int
main(int argc, char **argv)
{
   for (int i = 1; i < argc; i++) {
      size_t size_B;
      char *data = read_file(argv[i], &size_B);
      fprintf(stderr, "%s\n", argv[i]);
      LLVMFuzzerTestOneInput((const uint8_t *)data, size_B);
      free(data);
   }
   printf("%u\n", decoded);
   return 0;
}
#endif
