/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <limits.h>

#include "base/fail.h"
#include "decode/report.h"
#include "options.h"

static void
run(const struct arguments *arguments)
{
   const char *path = arguments->operands[0];
   gzFile file = gzopen(path, "rb");
   if (!file)
      fail("%s: %s", path, strerror(errno));

   struct sources *sources = ALLOCATE(struct sources, 1);
   for (unsigned i = 1; i < arguments->operand_count; i++)
      add_source(sources, arguments->operands[i]);

   json_object *verdict = NULL;
   const char *error = option_text(arguments, &json_option)
                          ? decode_error_state_json(&verdict, file, sources)
                          : decode_error_state(stdout, file, sources);
   if (error)
      fail("%s: %s", path, error);
   if (verdict)
      print_json(verdict);

   free_sources(sources);
   free(sources);
   gzclose(file);
}

const struct command decode_command = {
   .name = "decode",
   .operands = "ERROR_STATE [FILE.grl...]",
   .summary = "Explain a GPU hang, and list the batch",
   .details = "Reads an i915 error state or an Xe coredump, as it is or gzipped. Source lines\n"
              "come from the .grl files named, or else from those that grl was built with.\n"
              "--json prints the verdict, without the list of commands.\n",
   .min_operands = 1,
   .max_operands = UINT_MAX,
   .options = OPTIONS(&json_option),
   .run = run,
};
