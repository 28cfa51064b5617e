/* SPDX-License-Identifier: MIT */

/* What "grl decode" prints. */

#pragma once

#include <json-c/json.h>
#include <zlib.h>

#include "sources.h"

/* Returns NULL, or why the file cannot be decoded; nothing is printed then. */
const char *decode_error_state(FILE *out, gzFile file, const struct sources *sources);

/* Likewise for the verdict alone, which the caller frees. */
const char *decode_error_state_json(json_object **out, gzFile file, const struct sources *sources);
