/* SPDX-License-Identifier: MIT */

/* Whole files. Every function here fails with the path and the cause. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* A NUL follows the content. The caller frees it. */
char *read_file(const char *path, size_t *size_B);

/* Whatever its case. The extension includes the dot. */
bool has_extension(const char *path, const char *extension);

/* Whole or not at all: on failure an existing file stays as it was, and a signal waits. */
void write_file(const char *path, const void *data, size_t size_B);

/* Where a write to the path goes. Unlike realpath(), it takes a link to a file that is yet to be
 * made. The caller frees it.
 */
char *follow_links(const char *path);

/* A template for mkstemp() or mkdtemp(), in the target's folder. The caller frees it. */
char *temporary_beside(const char *target);

/* Those two give only the owner access. This is what open() or mkdir() would give. */
mode_t without_umask(mode_t mode);

/* Whether both exist, and are one file under any names. */
bool is_same_file(const char *path, const char *other);

/* So that an output fails before long work, not after it. It must not be the input. */
void check_writable(const char *path, const char *input);

/* For a file that an input names, such as a mesh's materials: that no output which
 * check_writable() has passed would replace it.
 */
void check_not_an_output(const char *input);

/* That two outputs are not one, by any name. Either may be NULL. */
void check_distinct_outputs(const char *path, const char *other);
