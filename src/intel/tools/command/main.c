/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "command.h"

static const struct command *const commands[] = {
   &demo_command,
   &build_command,
   &update_command,
   &info_command,
   &trace_command,
   &render_command,
   &export_command,
   &replay_command,
   &decode_command,
   &bench_command,
   NULL,
};

void
print_json(json_object *object)
{
   puts(json_text(object));
   json_object_put(object);
}

static void
print_commands(FILE *stream)
{
   fputs("Usage: grl COMMAND [ARGUMENT]...\n"
         "Builds and inspects ray-tracing acceleration structures in Intel's Xe format.\n\n",
         stream);
   for (const struct command *const *command = commands; *command; command++)
      fprintf(stream, "  %-8s%s\n", (*command)->name, (*command)->summary);
   fputs("\n'grl COMMAND --help' describes a command.\n", stream);
}

static const struct command *
find_command(const char *name)
{
   for (const struct command *const *command = commands; *command; command++) {
      if (strcmp((*command)->name, name) == 0)
         return *command;
   }
   fprintf(stderr, "grl: unknown command '%s'\n", name);
   print_commands(stderr);
   exit(EXIT_USAGE);
}

int
main(int argc, char **argv)
{
   if (argc < 2) {
      print_commands(stderr);
      return EXIT_USAGE;
   }

   /* A write past the limit on file size then fails like any other. */
   signal(SIGXFSZ, SIG_IGN);

   if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
      print_commands(stdout);
   } else if (strcmp(argv[1], "--version") == 0) {
      puts("grl " GRL_VERSION);
   } else {
      const struct command *command = find_command(argv[1]);
      const struct arguments arguments = parse_arguments(command, argc - 1, argv + 1);
      command->run(&arguments);
      free(arguments.values);
   }

   if (fflush(stdout) != 0 || ferror(stdout))
      fail("standard output: %s", strerror(errno));
   return EXIT_SUCCESS;
}
