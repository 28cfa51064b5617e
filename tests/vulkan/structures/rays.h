/* SPDX-License-Identifier: MIT */

/* Checks a structure by ray queries, against brute force. */

#pragma once

#include "brute_force.h"

#define RAY_COUNT 256

struct rays {
   struct buffer rays, hits;
   struct hit expected[RAY_COUNT];
};

VkPipeline create_compute_pipeline(VkPipelineLayout layout, const uint32_t *spirv, size_t size_B);
void create_ray_pipeline(void);
void destroy_ray_pipeline(void);

/* Binds the pipeline and its constants. The structure need not be built yet.
 * All its instances of boxes must share one bottom.
 */
struct rays *bind_rays(VkCommandBuffer commands, const struct structure *top);
void record_rays(VkCommandBuffer commands);

/* The constants alone, for another pipeline that includes rays.glsl. */
VkPipelineLayout create_ray_layout(VkShaderStageFlags stages);
struct rays *push_rays(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                       const struct structure *top);

/* Returns how many hit. The file $RAY_LOG gets each ray and then what it hit, a line for each. */
unsigned compare_hits(const struct rays *rays);

/* Traces a built structure of either level. */
unsigned count_checked_hits(struct structure *structure);

/* For a structure that is not meant to have gaps. */
#define check_structure(structure) \
   assert_in_range(count_checked_hits(structure), RAY_COUNT * 9 / 10, RAY_COUNT)
