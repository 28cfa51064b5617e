/* SPDX-License-Identifier: MIT */

/* An anv command buffer as GRL's batch, for the length of one Vulkan command. */

#pragma once

#include "anv_private.h"

#include "../include/grl.h"

struct anv_grl_batch {
   struct grl_batch base;
   struct anv_cmd_buffer *cmd_buffer;
   enum grl_phase phase; /* whose u_trace stage is open */
};

extern const struct grl_driver gfx125_grl_driver, gfx20_grl_driver, gfx30_grl_driver;

struct anv_grl_batch anv_grl_batch_start(struct anv_cmd_buffer *cmd_buffer);

/* In these two, any failure becomes the command buffer's error. */
void anv_grl_batch_finish(struct anv_grl_batch *batch, enum grl_result result);
void anv_grl_note_result(struct anv_cmd_buffer *cmd_buffer, enum grl_result result);
