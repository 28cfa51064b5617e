/* SPDX-License-Identifier: MIT */

#pragma once

#include "capture.h"

/* Writes a capture with one structure, under the same id, and with only what checking and replaying
 * that needs. Returns its size in bytes.
 */
uint64_t capture_cut_out(struct capture *capture, struct captured *wanted, const char *path);
