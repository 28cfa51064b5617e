/* SPDX-License-Identifier: MIT */

/* What anv calls, besides Vulkan's entry points. */

#pragma once

#include "anv_private.h"

#include "genxml/gen_macros.h"

void genX(grl_init_physical_device)(struct anv_physical_device *device);

/* Writes the values of a query's slot, which follow its availability. */
void genX(grl_write_query)(struct anv_cmd_buffer *cmd_buffer, VkQueryType type, uint64_t structure,
                           struct anv_address values);
