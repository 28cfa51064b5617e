/* SPDX-License-Identifier: MIT */

/* The syntax that OBJ and MTL files share. */

#pragma once

#include <stdbool.h>

#define BLANKS " \t\v\f"

/* A file, which is cut up as it is read. */
struct statements {
   const char *path;
   char *rest;
   unsigned line, next_line;

   const char *keyword;
   char *operands;
};

struct statements open_statements(const char *path, char *text);
bool next_statement(struct statements *file);
bool keyword_is(const struct statements *file, const char *keyword);

/* NULL after the statement's last. */
char *next_operand(struct statements *file);

/* The rest of the statement: a name may have spaces in it. */
char *read_name(struct statements *file);
