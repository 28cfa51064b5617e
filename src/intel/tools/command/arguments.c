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

/* getopt's code for an option, clear of the letters. */
#define FIRST_CODE 256

/* Clear of the longest option that most commands have, --builder. */
#define HELP_COLUMN 31

static unsigned
option_count(const struct command *command)
{
   unsigned count = 0;
   while (command->options[count])
      count++;
   return count;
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

   for (unsigned i = 0; i < option_count(command); i++) {
      const struct command_option *option = command->options[i];
      int width = option->letter ? printf("  -%c,", option->letter) : printf("     ");
      width += printf(" --%s %s", option->name, option->value ? option->value : "");
      printf("%*s%s\n", MAX2(HELP_COLUMN - width, 2), "", option->help);
   }
   printf("%-*s%s\n", HELP_COLUMN, "  -h, --help", "print this");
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

static int
code_of(const struct command *command, unsigned index)
{
   const char letter = command->options[index]->letter;
   return letter ? letter : FIRST_CODE + (int)index;
}

/* The caller frees both. */
static void
describe_to_getopt(const struct command *command, struct option **known, char **letters)
{
   const unsigned count = option_count(command);

   *known = ALLOCATE(struct option, count + 2);
   (*known)[count] = (struct option){"help", no_argument, NULL, 'h'};
   *letters = ALLOCATE(char, 2 * (size_t)count + sizeof(":h"));
   char *end = stpcpy(*letters, ":h");

   for (unsigned i = 0; i < count; i++) {
      const struct command_option *option = command->options[i];
      (*known)[i] = (struct option){
         .name = option->name,
         .has_arg = option->value ? required_argument : no_argument,
         .val = code_of(command, i),
      };
      if (option->letter) {
         *end++ = option->letter;
         end = stpcpy(end, option->value ? ":" : "");
      }
   }
}

static void
parse_options(struct arguments *arguments, int argc, char **argv)
{
   const struct command *command = arguments->command;
   struct option *known;
   char *letters;

   describe_to_getopt(command, &known, &letters);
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

      unsigned i = 0;
      while (code_of(command, i) != code)
         i++;
      if (optarg && !*optarg)
         fail_usage(arguments, "--%s needs a value", command->options[i]->name);
      arguments->values[i] = optarg ? optarg : "";
   }
   free(letters);
   free(known);
}

struct arguments
parse_arguments(const struct command *command, int argc, char **argv)
{
   struct arguments arguments = {
      .command = command,
      .values = ALLOCATE(const char *, option_count(command)),
   };

   parse_options(&arguments, argc, argv);
   arguments.operands = argv + optind;
   arguments.operand_count = argc - optind;

   if (arguments.operand_count < command->min_operands)
      fail_usage(&arguments, "too few arguments");
   if (arguments.operand_count > command->max_operands)
      fail_usage(&arguments, "unexpected argument '%s'", arguments.operands[command->max_operands]);

   if (command->required && !option_text(&arguments, command->required))
      fail_usage(&arguments, "--%s is required", command->required->name);
   for (unsigned i = 0; i < option_count(command); i++) {
      const struct command_option *option = command->options[i];
      if (option->value && strchr(option->value, '|'))
         option_choice(&arguments, option);
   }
   return arguments;
}

const char *
option_text(const struct arguments *arguments, const struct command_option *option)
{
   for (unsigned i = 0; arguments->command->options[i]; i++) {
      if (arguments->command->options[i] == option)
         return arguments->values[i];
   }
   return NULL;
}

unsigned
option_choice(const struct arguments *arguments, const struct command_option *option)
{
   const char *given = option_text(arguments, option);
   if (!given)
      return 0;

   const char *choice = option->value;
   for (unsigned index = 0; *choice; index++) {
      const size_t length = strcspn(choice, "|");
      if (length == strlen(given) && strncmp(choice, given, length) == 0)
         return index;
      choice += length + (choice[length] == '|');
   }
   fail_usage(arguments, "--%s takes %s, not '%s'", option->name, option->value, given);
}

uint32_t
option_set(const struct arguments *arguments, const struct command_option *option,
           const char *const *names, unsigned count, uint32_t if_absent)
{
   if (!option_text(arguments, option))
      return if_absent;

   uint32_t set = 0;
   char *list = allocated(strdup(option_text(arguments, option)));
   char *rest = list;
   for (const char *word; (word = strsep(&rest, ","));) {
      unsigned i = 0;
      while (i < count && strcmp(word, names[i]) != 0)
         i++;
      if (i == count)
         fail_usage(arguments, "'%s' is none of the names that --help lists", word);
      set |= BITFIELD_BIT(i);
   }
   free(list);
   return set;
}

uint64_t
option_number(const struct arguments *arguments, const struct command_option *option, uint64_t min,
              uint64_t max, uint64_t if_absent)
{
   const char *given = option_text(arguments, option);
   if (!given)
      return if_absent;

   char *end;
   errno = 0;
   const uint64_t number = strtoull(given, &end, strncasecmp(given, "0x", 2) ? 10 : 16);
   if (!isdigit((unsigned char)*given) || *end || errno || number < min || number > max) {
      fail_usage(arguments, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                 option->name, min, max, given);
   }
   return number;
}

bool
option_reals(const struct arguments *arguments, const struct command_option *option, double min,
             double max, double *values, unsigned count)
{
   const char *given = option_text(arguments, option), *rest = given;

   for (unsigned i = 0; given && i < count; i++) {
      char *end;
      values[i] = strtod(rest, &end);
      if (end == rest || *end != (i + 1 < count ? ',' : '\0') ||
          !(values[i] >= min && values[i] <= max)) {
         fail_usage(arguments, "--%s takes %s, from %g to %g, not '%s'", option->name,
                    option->value, min, max, given);
      }
      rest = end + 1;
   }
   return given;
}
