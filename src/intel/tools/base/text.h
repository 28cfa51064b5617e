/* SPDX-License-Identifier: MIT */

#pragma once

#include <stdbool.h>

#include "util/macros.h"

/* The caller frees it. */
char *format_text(const char *format, ...) PRINTFLIKE(1, 2);

/* A copy for a terminal, without control characters. The caller frees it. */
char *printable(const char *text);

/* Whatever its case. */
bool starts_with(const char *text, const char *prefix);

/* Some editors put one before UTF-8 text. */
char *skip_byte_order_mark(char *text);
