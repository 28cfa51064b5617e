/* SPDX-License-Identifier: MIT */

/* Keeps builds and copies back until a command could tell the difference. */

#pragma once

#include "grl_batch.h"

/* Not while something watches each call by itself. */
bool grl_may_defer(struct anv_cmd_buffer *cmd_buffer);

/* Records the builds that were kept back, if any. */
void grl_catch_up(struct anv_cmd_buffer *cmd_buffer);
