/* SPDX-License-Identifier: MIT */

/* The syntax that all text formats share. Blank lines, comments and letter case do not count. */

#pragma once

#include <stdbool.h>

#include "util/macros.h"

/* DOS ends a file with the last of these. */
#define BLANKS " \t\v\f\x1a"

/* A file, which is cut up as it is read. */
struct statements {
   const char *path;
   char *rest, *keyword, *operands;
   unsigned line, next_line; /* line is 0 where there is no text */
   bool joins_lines;         /* at a backslash */
   bool decimal_commas;      /* as exporters write them in some locales */
};

enum number_form {
   ANY_NUMBER,
   INTEGER,
   UNSIGNED_INTEGER,
};

/* Fails with the path, the line and the cause. */
NORETURN void refuse(const struct statements *file, const char *format, ...) PRINTFLIKE(2, 3);

/* A record is all operands; a statement's first word is its keyword. False at the end. */
bool next_record(struct statements *file);
bool next_statement(struct statements *file);
bool keyword_is(const struct statements *file, const char *keyword);

/* NULL after the statement's last. */
char *next_operand(struct statements *file);

/* Makes that the keyword. False if there is none. */
bool next_keyword(struct statements *file);

/* The rest of the statement: a name may have spaces in it. */
char *read_name(struct statements *file);

/* These refuse a word that is missing or has another form. */
const char *required_operand(struct statements *file);
double parse_number(const struct statements *file, const char *word, enum number_form form);
double read_number(struct statements *file, enum number_form form);

/* For formats whose header counts the records. */
void require_record(struct statements *file, double index, double count);
void require_no_more_records(struct statements *file, unsigned allowed_words);
