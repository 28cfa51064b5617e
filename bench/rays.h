/* SPDX-License-Identifier: MIT */

#pragma once

#include "bench/peer/peer.h"
#include "mesh/mesh.h"

#define RAY_COUNT 16384

/* The same rays for a mesh on every driver, in one submission. Returns how many hit. */
uint32_t trace_rays(struct peer *peer, uint64_t top_structure, const struct mesh *mesh);
