/* SPDX-License-Identifier: MIT */

/* The lines and words of a mesh in text form. Blank lines and comments do not count. */

#pragma once

#include <stdbool.h>

/* Both return the end of the text if there is no such line. */
const char *first_line(const char *text);
const char *next_line(const char *line);

/* After a line's last word comes a place that is_line_end(). */
const char *next_word(const char *word);
bool is_line_end(const char *word);

/* Whatever its case. */
bool starts_with(const char *text, const char *prefix);

/* As an editor counts. */
unsigned line_number(const char *text, const char *line);

/* A copy, for the caller to free, with one space between words and a line feed after each line. */
char *tidy_lines(const char *text, int (*change_case)(int));
