/* SPDX-License-Identifier: MIT */

/* Finds the RENDER_SURFACE_STATE that a message names. */

#pragma once

#include "eu/message.h"

/* For the LSC: by binding table index, or by offset from either base. */
const uint32_t *lsc_surface_state(struct eu_thread *thread, const struct eu_message *message);

/* For the sampler and the old data port. */
const uint32_t *legacy_surface_state(struct eu_thread *thread, const struct eu_message *message);
