/* SPDX-License-Identifier: MIT */

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fail.h"
#include "command.h"
#include "util/bitscan.h"

static const struct {
   const char *name;
   const char *value; /* NULL if it takes none */
   const char *help;
} options[OPTION_COUNT] = {
   [OPTION_OUTPUT] = {"output", "FILE", "the file to write"},
   [OPTION_BUILDER] = {"builder", "sah|fast", "better trees (default), or faster builds"},
   [OPTION_ALLOW_UPDATE] = {"allow-update", NULL, "keep what 'grl update' needs"},
   [OPTION_FORMAT] = {"format", "xe|cwbvh|woop",
                      "the tree (default xe); woop may leak, so only trace takes it"},
   [OPTION_ANY_HIT] = {"any-hit", NULL, "stop at the first hit found, not the closest"},
   [OPTION_MODE] = {"mode", "ao|path|heat", "what to draw (default ao)"},
   [OPTION_SIZE] = {"size", "WxH", "of the picture, in pixels (default 512x512)"},
   [OPTION_SAMPLES] = {"samples", "N", "for each pixel (default 4)"},
   [OPTION_EYE] = {"eye", "X,Y,Z", "where the camera is"},
   [OPTION_TARGET] = {"target", "X,Y,Z", "what it looks at (default the mesh's centre)"},
   [OPTION_FOV] = {"fov", "DEGREES", "its vertical field of view (default 35)"},
   [OPTION_SKY] = {"sky", "RADIANCE", "a white sky (default blue, or none with lamps)"},
   [OPTION_SUN] = {"sun", "IRRADIANCE", "a white sun (default warm, or none with lamps)"},
   [OPTION_AO_DISTANCE] = {"ao-distance", "LENGTH",
                           "of occluders (default 1/4 of the mesh's size)"},
   [OPTION_BOUNCES] = {"bounces", "N", "at most, of a path (default 64)"},
   [OPTION_MEMORY] = {"memory", "MIB", "for the paths in flight (default 256)"},
   [OPTION_ERROR_STATE] = {"error-state", "FILE", "dump the batch as an i915 error state"},
   [OPTION_INPUTS] = {"inputs", "NAME,...", "which of the inputs above to time"},
   [OPTION_WORK] = {"work", "NAME,...", "any of sah, fast, update and rays (default all)"},
   [OPTION_RUNS] = {"runs", "N", "how many to take the median of (default 15)"},
   [OPTION_VALIDATE] = {"validate", "last|all|none", "which runs' trees (default last)"},
   [OPTION_NO_VULKAN] = {"no-vulkan", NULL, "time our builders alone"},
   [OPTION_PROFILE] = {"profile", NULL, "also show each kernel's share"},
   [OPTION_DEVICE] = {"device", "DEVICE", "model, opencl or opencl:NAME"},
   [OPTION_SEED] = {"seed", "N", "the model's order of work-groups"},
   [OPTION_JSON] = {"json", NULL, "print JSON"},
};

/* getopt's code for an option, clear of the letters. */
#define FIRST_CODE 256

static const char *
default_device(const struct command *command)
{
   return command->default_device ? command->default_device : "model";
}

static void
print_usage(FILE *stream, const struct command *command)
{
   fprintf(stream, "Usage: grl %s%s%s [OPTION]...\n", command->name, *command->operands ? " " : "",
           command->operands);
}

static void
print_help(const struct command *command)
{
   print_usage(stdout, command);
   printf("%s.\n\n", command->summary);
   if (command->details)
      printf("%s\n", command->details);

   u_foreach_bit(id, command->options) {
      const int width = printf("  %s --%s %s", id == OPTION_OUTPUT ? "-o," : "   ",
                               options[id].name, options[id].value ? options[id].value : "");
      printf("%*s%s", MAX2(30 - width, 2), "", options[id].help);
      if (id == OPTION_DEVICE)
         printf(" (default %s)", default_device(command));
      putchar('\n');
   }
   printf("  %-28s%s\n", "-h, --help", "print this");
}

void
fail_usage(const struct arguments *arguments, const char *format, ...)
{
   va_list args;

   fprintf(stderr, "grl %s: ", arguments->command->name);
   va_start(args, format);
   vfprintf(stderr, format, args);
   va_end(args);
   fputc('\n', stderr);
   print_usage(stderr, arguments->command);
   exit(EXIT_USAGE);
}

static void
parse_options(struct arguments *arguments, int argc, char **argv)
{
   const struct command *command = arguments->command;
   struct option known[OPTION_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
   unsigned count = 1;

   u_foreach_bit(id, command->options) {
      known[count++] = (struct option){
         .name = options[id].name,
         .has_arg = options[id].value ? required_argument : no_argument,
         .val = FIRST_CODE + (int)id,
      };
   }

   const char *letters = command->options & TAKES(OUTPUT) ? ":ho:" : ":h";
   for (int code; (code = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
      if (code == 'h') {
         print_help(command);
         exit(EXIT_SUCCESS);
      }
      if (code == '?' && optopt > 0 && optopt < FIRST_CODE)
         fail_usage(arguments, "unknown option '-%c'", optopt);
      if (code == '?')
         fail_usage(arguments, "unknown option '%s'", argv[optind - 1]);
      if (code == ':')
         fail_usage(arguments, "%s needs a value", argv[optind - 1]);

      const enum option_id id = code == 'o' ? OPTION_OUTPUT : code - FIRST_CODE;
      if (optarg && !*optarg)
         fail_usage(arguments, "--%s needs a value", options[id].name);
      arguments->options[id] = optarg ? optarg : "";
   }
}

struct arguments
parse_arguments(const struct command *command, int argc, char **argv)
{
   struct arguments arguments = {
      .command = command,
      .options[OPTION_DEVICE] = default_device(command),
   };

   parse_options(&arguments, argc, argv);
   arguments.operands = argv + optind;
   arguments.operand_count = argc - optind;

   if (arguments.operand_count < command->min_operands)
      fail_usage(&arguments, "too few arguments");
   if (arguments.operand_count > command->max_operands)
      fail_usage(&arguments, "unexpected argument '%s'", arguments.operands[command->max_operands]);

   u_foreach_bit(id, command->options) {
      if (!arguments.options[id] && (command->required_options & BITFIELD_BIT(id)))
         fail_usage(&arguments, "--%s is required", options[id].name);
      if (options[id].value && strchr(options[id].value, '|'))
         option_choice(&arguments, id);
   }
   return arguments;
}

unsigned
option_choice(const struct arguments *arguments, enum option_id id)
{
   const char *given = arguments->options[id];
   if (!given)
      return 0;

   const char *choice = options[id].value;
   for (unsigned index = 0; *choice; index++) {
      const size_t length = strcspn(choice, "|");
      if (length == strlen(given) && strncmp(choice, given, length) == 0)
         return index;
      choice += length + (choice[length] == '|');
   }
   fail_usage(arguments, "--%s takes %s, not '%s'", options[id].name, options[id].value, given);
}

uint64_t
option_number(const struct arguments *arguments, enum option_id id, uint64_t min, uint64_t max,
              uint64_t if_absent)
{
   const char *given = arguments->options[id];
   if (!given)
      return if_absent;

   char *end;
   errno = 0;
   const uint64_t number = strtoull(given, &end, 10);
   if (!isdigit((unsigned char)*given) || *end || errno || number < min || number > max) {
      fail_usage(arguments, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                 options[id].name, min, max, given);
   }
   return number;
}

bool
option_reals(const struct arguments *arguments, enum option_id id, double min, double max,
             double *values, unsigned count)
{
   const char *given = arguments->options[id], *rest = given;

   for (unsigned i = 0; given && i < count; i++) {
      char *end;
      values[i] = strtod(rest, &end);
      if (end == rest || *end != (i + 1 < count ? ',' : '\0') ||
          !(values[i] >= min && values[i] <= max)) {
         fail_usage(arguments, "--%s takes %s, from %g to %g, not '%s'", options[id].name,
                    options[id].value, min, max, given);
      }
      rest = end + 1;
   }
   return given;
}
