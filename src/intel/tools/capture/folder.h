/* SPDX-License-Identifier: MIT */

/* A command's output that is a capture: it appears whole or not at all. */

#pragma once

/* Returns an empty folder to write into, which an exit removes. Fails unless the path is free, or
 * is a folder with nothing but a capture's files. The input may be a capture too.
 */
const char *capture_folder_begin(const char *path, const char *input);

/* Puts it in the path's place. */
void capture_folder_commit(void);
