/* SPDX-License-Identifier: MIT */

/* From a batch's marks to lines of .grl files. */

#pragma once

#include <stdio.h>

#include "grl_source_lines.h"
#include "util/u_dynarray.h"

/* Files that take precedence over those built into the program. */
struct sources {
   struct source_file {
      const char *name;
      char *text;
      struct util_dynarray lines; /* const char * */
   } files[1 << GRL_MARK_FILE_BITS];
};

/* The path must outlive the sources. */
void add_source(struct sources *sources, const char *path);
void free_sources(struct sources *sources);

/* What is not known is NULL for the file, 0 for the line and "" for the text. */
struct grl_source_line find_source_line(const struct sources *sources, uint32_t mark);

/* "file:line: text", or as much of that as is known. */
void print_source_line(FILE *out, const struct sources *sources, uint32_t mark);
