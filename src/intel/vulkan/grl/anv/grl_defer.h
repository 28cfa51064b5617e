/* SPDX-License-Identifier: MIT */

#pragma once

#include "grl_batch.h"

bool grl_may_defer(struct anv_cmd_buffer *cmd_buffer);

/* Records the builds that were kept back, if any. */
void grl_catch_up(struct anv_cmd_buffer *cmd_buffer);
