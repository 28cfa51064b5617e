/* SPDX-License-Identifier: MIT */

/* Lets a program record metakernels of its own into a command buffer, to probe the hardware through
 * the driver's real hooks. This is no Vulkan extension: both sides must come from one version of
 * GRL.
 */

#pragma once

#include <vulkan/vulkan_core.h>

#include "../include/grl_driver.h"

/* "GRL", far beyond the registered types. */
#define GRL_STRUCTURE_TYPE_BORROW ((VkStructureType)0x47524c00)

/* As the pNext of a VkCopyAccelerationStructureInfoKHR, it is recorded in place of the copy. */
struct grl_borrow {
   VkStructureType sType;
   const void *pNext;
   void (*record)(struct grl_batch *batch, void *data);
   void *data;
};
