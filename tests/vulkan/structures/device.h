/* SPDX-License-Identifier: MIT */

/* One Vulkan device under the validation layers, and what a test makes on it. */

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vulkan/vulkan_core.h>

#define CHECK(call) assert_int_equal(call, VK_SUCCESS)

/* An extension's function. */
#define VK(name) ((PFN_vk##name)vkGetDeviceProcAddr(device, "vk" #name))

extern VkInstance vulkan_instance;
extern VkPhysicalDevice physical_device;
extern VkDevice device;
extern VkQueue queue, other_queue; /* of the first family: the same, if it has only one */
extern bool has_indirect_builds;

/* From then on the layers take its last commands to be running still, and are ignored. */
extern bool device_is_lost;

int open_device(void **state);
int close_device(void **state);

/* Fails a test that overran a buffer or drew a message from the layers, and
 * destroys its objects.
 */
int end_test(void **state);

/* Zeroed memory, and objects, that last until the end of the test. */
void *test_memory(size_t size_B);
void destroy_later(VkObjectType type, void *handle);
void destroy_now(void *handle);

VkDeviceMemory allocate_mappable(VkMemoryRequirements needs);

#define POISON 0xcd

#define EVERY_BUFFER_USAGE                                                            \
   (VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |  \
    VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |          \
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | \
    VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |                                   \
    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |                          \
    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR)

struct buffer {
   VkBuffer handle;
   VkDeviceAddress address;
   size_t size_B;
   void *map;
};

VkDeviceAddress address_of_buffer(VkBuffer buffer);

/* Full of POISON unless data is given. */
struct buffer create_buffer(size_t size_B, const void *data);

VkCommandBuffer begin_commands(void);
VkCommandBuffer begin_commands_with(VkCommandBufferLevel level, VkCommandBufferUsageFlags usage,
                                    const VkAllocationCallbacks *allocator);

/* Orders everything before it, the host's reads included. */
void barrier(VkCommandBuffer commands);

void end_commands(VkCommandBuffer commands);
void submit(VkCommandBuffer commands);

/* Ends, submits and waits. */
void run(VkCommandBuffer commands);
