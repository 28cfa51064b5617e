/* SPDX-License-Identifier: MIT */

/* Whole files. Every function here fails with the path and the cause. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A NUL follows the content. The caller frees it. */
char *read_file(const char *path, size_t *size_B);

/* Which some editors put before UTF-8 text. */
char *skip_byte_order_mark(char *text);

/* Whatever its case. The extension includes the dot. */
bool has_extension(const char *path, const char *extension);

/* Whole or not at all: on failure an existing file stays as it was, and a signal waits. */
void write_file(const char *path, const void *data, size_t size_B);

/* While something temporary exists, a signal that would end the process waits. These nest. */
void hold_signals(void);
void release_signals(void);

/* A template for mkstemp() or mkdtemp(), in the target's folder. The caller frees it. */
char *temporary_beside(const char *target);

/* For a wrong path to fail before long work, not after it. The input is one, by any name. */
void check_writable(const char *path, const char *input);

/* That two outputs are not one, by any name. Either may be NULL. */
void check_distinct_outputs(const char *path, const char *other);
