/* SPDX-License-Identifier: MIT */

/* Judges a tree by the rays of a path tracer. */

#pragma once

#include "validate/host_memory.h"

/* The mean of the blocks that a segment fetches, over diffuse paths that start anywhere within a
 * valid structure's bounds. Structures of the same scene get the same paths.
 */
double diffuse_path_blocks(const struct host_memory *memory, uint64_t structure);
