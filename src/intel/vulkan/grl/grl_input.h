/* SPDX-License-Identifier: MIT */

/* Reads Vulkan's description of a build. */

#pragma once

#include "grl.h"
#include "grl_job.h"

/* All that a structure's layout depends on. */
struct grl_shape {
   uint32_t max_primitives;
   uint32_t max_leaves; /* at least as many */
   enum grl_block_type leaf_type;
   uint32_t flags; /* enum grl_structure_flag */
};

static inline bool
grl_is_update(const struct grl_build *build)
{
   return build->info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
}

const VkAccelerationStructureGeometryKHR *
grl_geometry_at(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index);

/* The counts are the ranges' if there are ranges. */
enum grl_result grl_get_shape(const VkAccelerationStructureBuildGeometryInfoKHR *info,
                              const VkAccelerationStructureBuildRangeInfoKHR *ranges,
                              const uint32_t *max_primitive_counts, struct grl_shape *shape);

struct grl_geometry grl_describe_geometry(const struct grl_build *build, uint32_t index);
