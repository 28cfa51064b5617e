/* SPDX-License-Identifier: MIT */

/* Finds and reads the RENDER_SURFACE_STATE that a message names. */

#pragma once

#include "base/commands.h"
#include "eu/message.h"

#define SURFACE_FIELD(state, name) STATE_FIELD(state, RENDER_SURFACE_STATE, name)

/* An image's type is also the index of its last axis. */
enum surface_type {
   SURFACE_1D = 0,
   SURFACE_2D = 1,
   SURFACE_3D = 2,
   SURFACE_BUFFER = 4,
   SURFACE_SCRATCH = 6,
   SURFACE_NULL = 7,
};

/* A buffer's count is spread over the fields of an image's size. */
static inline uint64_t
surface_entries(const uint32_t *state)
{
   const uint64_t last = SURFACE_FIELD(state, Depth) << 21 | SURFACE_FIELD(state, Height) << 7 |
                         SURFACE_FIELD(state, Width) % 128;
   return last + 1;
}

/* For the LSC: by binding table index, or by offset from either base. */
const uint32_t *lsc_surface_state(struct eu_thread *thread, const struct eu_message *message);

/* For the sampler and the old data port. */
const uint32_t *legacy_surface_state(struct eu_thread *thread, const struct eu_message *message);
