/* SPDX-License-Identifier: MIT */

#pragma once

#include "bench/peer/peer.h"

#define RAY_COUNT 16384

/* The same rays from within a box on every driver, in one submission. Returns how many hit. */
uint32_t trace_rays(struct peer *peer, uint64_t top_structure, const float lower[3],
                    const float upper[3]);
