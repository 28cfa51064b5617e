/* SPDX-License-Identifier: MIT */

/* An anv command buffer as GRL's batch, for the length of one Vulkan command. */

#pragma once

#include "anv_private.h"

#include "genxml/gen_macros.h"

#include "../include/grl.h"

struct anv_grl_batch {
   struct grl_batch base;
   struct anv_cmd_buffer *cmd_buffer;
};

struct anv_grl_batch genX(grl_batch_start)(struct anv_cmd_buffer *cmd_buffer);

/* Any failure becomes the command buffer's error. */
void genX(grl_batch_finish)(struct anv_grl_batch *batch, enum grl_result result);
