/* SPDX-License-Identifier: MIT */

#include "report.h"

static void
run_info(const struct arguments *arguments)
{
   const char *path = arguments->operands[0];
   struct as_file file = as_file_load(path);

   print_report(arguments, path, report_structure(&file.validation));
   as_file_finish(&file);
}

const struct command info_command = {
   .name = "info",
   .operands = "FILE.as",
   .summary = "Validate a structure, and print its cost, depth and size",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&json_option),
   .run = run_info,
};
