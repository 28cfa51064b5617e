/* SPDX-License-Identifier: MIT */

/* Checks a stored structure against the format and against its inputs. It
 * shares the format's structs with the builders, and none of their logic.
 */

#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "grl_format.h"
#include "host_memory.h"

/* Those of the last build or update. */
struct build_inputs {
   const VkAccelerationStructureBuildGeometryInfoKHR *info;
   const VkAccelerationStructureBuildRangeInfoKHR *ranges;

   /* What they point to, and each instanced structure. If NULL,
    * only the kinds and counts of primitives are compared.
    */
   const struct host_memory *memory;
};

struct validation {
   char error[400];       /* the first thing found wrong, and where */
   bool differs_in_input; /* that thing is a difference from the inputs */

   struct grl_header header;
   uint64_t primitives; /* that have a leaf */
   unsigned depth;      /* levels of inner nodes */

   /* Blocks that a random ray through the bounds fetches: 1 for the root, and
    * each child's blocks times the area of its box over that of the bounds.
    */
   double cost;
};

/* Safe on any bytes, which must be aligned to 16. size_B may exceed the
 * structure's own size. Without inputs, only triangles' boxes can be checked.
 */
bool validate_structure(const void *structure, uint64_t size_B, const struct build_inputs *inputs,
                        struct validation *result);
