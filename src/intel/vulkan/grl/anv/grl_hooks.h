/* SPDX-License-Identifier: MIT */

/* All that anv calls. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <vulkan/vulkan_core.h>

struct anv_cmd_buffer;
struct anv_device;
struct anv_queue;
struct intel_device_info;
struct vk_device_dispatch_table;

/* Whether GRL has kernels for a chip. Each chip that can have them has a layout too. */
bool grl_builds_for(const struct intel_device_info *devinfo);

/* As in grl.h. NOLINTNEXTLINE(readability-redundant-declaration) */
bool grl_supports_vertex_format(VkFormat format);

/* For such a chip: replaces the entry points that size, build and copy structures. */
void grl_take_entrypoints(struct vk_device_dispatch_table *table);

/* After that: wraps the commands before which builds that were kept back must be recorded. */
void grl_wrap_entrypoints(struct anv_device *device, struct vk_device_dispatch_table *table);

/* For such a chip: writes the values of consecutive slots of a query pool. The
 * address is that of the first slot's values, which follow its availability.
 */
void grl_write_queries(struct anv_cmd_buffer *cmd_buffer, VkQueryType type, uint32_t count,
                       const VkAccelerationStructureKHR *structures, uint64_t address,
                       uint32_t stride_B);

/* Whether each submission must have ended before grl_after_submit(). */
bool grl_follows_submissions(void);

void grl_after_submit(struct anv_queue *queue, VkResult result);

/* The command buffer is being reset or destroyed. */
void grl_forget_commands(struct anv_cmd_buffer *cmd_buffer);
