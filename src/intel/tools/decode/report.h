/* SPDX-License-Identifier: MIT */

/* What "grl decode" prints. */

#pragma once

#include "listing.h"
#include "sources.h"

/* Returns NULL, or why the file cannot be decoded; nothing is printed then. */
const char *decode_error_state(FILE *out, gzFile file, const struct sources *sources);

/* Why the streamer stands where it does. */
void print_verdict(FILE *out, const struct listing *listing, const struct sources *sources);
