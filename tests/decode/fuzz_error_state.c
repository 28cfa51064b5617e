/* SPDX-License-Identifier: MIT */

/* Decodes any bytes as an error state, under the sanitizers. */

#include <sys/mman.h>
#include <unistd.h>

#include "../fuzz_main.h"
#include "base/fail.h"
#include "decode/report.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
   static const struct sources no_sources;

   const int descriptor = memfd_create("error state", 0);
   if (pwrite(descriptor, data, size_B, 0) != (ssize_t)size_B)
      fail("cannot copy the input");

   gzFile file = allocated(gzdopen(descriptor, "rb"));
   FILE *out = allocated(fopen("/dev/null", "w"));
   accepted += !decode_error_state(out, file, &no_sources);
   fclose(out);

   json_object *verdict = NULL;
   gzrewind(file);
   decode_error_state_json(&verdict, file, &no_sources);
   json_object_put(verdict);
   gzclose(file);
   return 0;
}
