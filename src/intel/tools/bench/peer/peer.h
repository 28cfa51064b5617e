/* SPDX-License-Identifier: MIT */

/* The machine's Vulkan driver, to compare ours with. But for peer_open(), every
 * function here fails with the cause.
 */

#pragma once

#define VK_NO_PROTOTYPES
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "util/u_dynarray.h"

#define PEER_INSTANCE_FUNCTIONS(X)       \
   X(CreateDevice)                       \
   X(DestroyInstance)                    \
   X(EnumerateDeviceExtensionProperties) \
   X(EnumeratePhysicalDevices)           \
   X(GetDeviceProcAddr)                  \
   X(GetPhysicalDeviceFeatures2)         \
   X(GetPhysicalDeviceMemoryProperties)  \
   X(GetPhysicalDeviceProperties2)       \
   X(GetPhysicalDeviceQueueFamilyProperties)

#define PEER_DEVICE_FUNCTIONS(X)                  \
   X(AllocateCommandBuffers)                      \
   X(AllocateDescriptorSets)                      \
   X(AllocateMemory)                              \
   X(BeginCommandBuffer)                          \
   X(BindBufferMemory)                            \
   X(CmdBindDescriptorSets)                       \
   X(CmdBindPipeline)                             \
   X(CmdBuildAccelerationStructuresKHR)           \
   X(CmdCopyAccelerationStructureKHR)             \
   X(CmdCopyBuffer)                               \
   X(CmdDispatch)                                 \
   X(CmdPipelineBarrier)                          \
   X(CmdPushConstants)                            \
   X(CmdResetQueryPool)                           \
   X(CmdTraceRaysKHR)                             \
   X(CmdWriteAccelerationStructuresPropertiesKHR) \
   X(CmdWriteTimestamp)                           \
   X(CreateAccelerationStructureKHR)              \
   X(CreateBuffer)                                \
   X(CreateCommandPool)                           \
   X(CreateComputePipelines)                      \
   X(CreatePipelineLayout)                        \
   X(CreateQueryPool)                             \
   X(CreateRayTracingPipelinesKHR)                \
   X(CreateShaderModule)                          \
   X(DestroyAccelerationStructureKHR)             \
   X(DestroyBuffer)                               \
   X(DestroyCommandPool)                          \
   X(DestroyDevice)                               \
   X(DestroyPipeline)                             \
   X(DestroyPipelineLayout)                       \
   X(DestroyQueryPool)                            \
   X(DestroyShaderModule)                         \
   X(EndCommandBuffer)                            \
   X(FreeMemory)                                  \
   X(GetAccelerationStructureBuildSizesKHR)       \
   X(GetAccelerationStructureDeviceAddressKHR)    \
   X(GetBufferDeviceAddress)                      \
   X(GetBufferMemoryRequirements)                 \
   X(GetDeviceQueue)                              \
   X(GetQueryPoolResults)                         \
   X(GetRayTracingShaderGroupHandlesKHR)          \
   X(MapMemory)                                   \
   X(QueueSubmit)                                 \
   X(QueueWaitIdle)                               \
   X(ResetCommandPool)

#define PEER_DECLARE(name) PFN_vk##name name;

struct peer {
   char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
   char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
   bool has_ray_queries;
   bool has_ray_pipelines;

   VkInstance instance;
   VkPhysicalDevice physical_device;
   VkDevice device;
   VkQueue queue;
   VkCommandPool command_pool;
   VkCommandBuffer commands;
   VkQueryPool timestamps;
   VkQueryPool compacted_sizes;
   bool is_timed;
   double tick_ms;
   uint64_t tick_mask;
   VkPhysicalDeviceMemoryProperties memory;

   /* Until peer_release(). */
   struct util_dynarray buffers;
   struct util_dynarray structures;

   PEER_INSTANCE_FUNCTIONS(PEER_DECLARE)
   PEER_DEVICE_FUNCTIONS(PEER_DECLARE)
};

/* Opens a device that builds acceleration structures, the one of this name if
 * there is one. Without any, returns NULL and sets the reason.
 */
struct peer *peer_open(const char *preferred_name, const char **reason);
void peer_close(struct peer *peer);

void peer_check(VkResult result, const char *doing);

/* Records the one command buffer anew. It waits for all earlier ones. */
VkCommandBuffer peer_begin(struct peer *peer, bool timed);
void peer_end(struct peer *peer);

/* Also makes so many compacted_sizes, which every run resets before its clock starts. */
VkCommandBuffer peer_begin_with_queries(struct peer *peer, bool timed, uint32_t query_count);
void peer_read_queries(const struct peer *peer, VkQueryPool pool, uint64_t *results,
                       uint32_t count);

/* Later builds, copies and queries may read the structures that earlier ones wrote. */
void peer_barrier_between_builds(struct peer *peer);

/* Runs that buffer, any number of times. If timed, returns its ms on the GPU. */
double peer_submit(struct peer *peer);

/* The caller destroys the stage's module, and the layout, which has only push constants. */
VkPipelineShaderStageCreateInfo peer_create_stage(const struct peer *peer,
                                                  VkShaderStageFlagBits kind, const uint32_t *code,
                                                  size_t size_B);
VkPipelineLayout peer_create_layout(const struct peer *peer, VkShaderStageFlagBits kind,
                                    uint32_t constants_B);

/* Runs a compute shader that has only push constants. It uses the command buffer. */
void peer_dispatch(struct peer *peer, const uint32_t *spirv, size_t spirv_B, const void *constants,
                   uint32_t constants_B, uint32_t groups);

/* Good for any use by builds and shaders. */
struct peer_buffer {
   VkBuffer buffer;
   VkDeviceMemory memory;
   uint64_t address;
   void *map; /* only of a host buffer */
};

/* In the device's own memory. With data, it uses the command buffer. */
struct peer_buffer peer_device_buffer(struct peer *peer, uint64_t size_B, const void *data);
struct peer_buffer peer_host_buffer(struct peer *peer, uint64_t size_B);

/* From a device buffer. It uses the command buffer. */
void peer_read(struct peer *peer, const struct peer_buffer *buffer, void *data, uint64_t size_B);

/* Destroys all buffers and structures. */
void peer_release(struct peer *peer);
