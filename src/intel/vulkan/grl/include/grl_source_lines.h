/* SPDX-License-Identifier: MIT */

/* Under GRL_DEBUG_SOURCE_LINES, an MI_NOOP precedes the commands of each line of
 * a metakernel. Its identification number is a mark: the file, then the line.
 * A mark of 0 ends the metakernel.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A file is 1 + the CRC-32 of its base name modulo 1023. A line that does not fit is 0. */
#define GRL_MARK_FILE_BITS 10
#define GRL_MARK_LINE_BITS 12

struct grl_source_line {
   const char *file;
   unsigned line;
   const char *text;
};

/* False unless the mark is of a file in this program, built with GRL_EMBED_SOURCES. */
bool grl_find_source_line(uint32_t mark, struct grl_source_line *found);
