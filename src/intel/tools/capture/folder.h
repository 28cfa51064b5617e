/* SPDX-License-Identifier: MIT */

/* Outputs that are captures, which appear whole or not at all, and outputs made from captures. */

#pragma once

/* As check_writable(), but if the input is a capture, each of its files is the input too. */
void check_output_file(const char *path, const char *input);

/* Fails unless the path is free, or is a folder with nothing but a capture's files. */
void check_output_folder(const char *path, const char *input);

/* For a checked path. Returns an empty folder to write into, which a failure removes. */
const char *capture_folder_begin(const char *path);

/* Puts it in the path's place. */
void capture_folder_commit(void);
