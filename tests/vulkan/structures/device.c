/* SPDX-License-Identifier: MIT */

#include "device.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/u_dynarray.h"

#define GUARD_B 256

#define MAX_FAMILIES 8
#define MAX_QUEUES   2

VkInstance vulkan_instance;
VkPhysicalDevice physical_device;
VkDevice device;
VkQueue queue, other_queue;
bool has_indirect_builds;
bool device_is_lost;

struct object {
   VkObjectType type; /* unknown for host memory */
   void *handle;
   const VkAllocationCallbacks *allocator;
};

static VkDebugUtilsMessengerEXT messenger;
static unsigned layer_messages;
static struct util_dynarray objects, buffers;

static VkBool32
count_message(UNUSED VkDebugUtilsMessageSeverityFlagBitsEXT severity,
              UNUSED VkDebugUtilsMessageTypeFlagsEXT types,
              const VkDebugUtilsMessengerCallbackDataEXT *message, UNUSED void *data)
{
   if (!device_is_lost) {
      print_error("%s\n", message->pMessage);
      layer_messages++;
   }
   return VK_FALSE;
}

static void
create_instance(void)
{
   const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo =
         &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3},
      .enabledLayerCount = 1,
      .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
      .enabledExtensionCount = 3,
      .ppEnabledExtensionNames =
         (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME,
                          VK_KHR_SURFACE_EXTENSION_NAME},
   };
   const VkResult result = vkCreateInstance(&info, NULL, &vulkan_instance);
   if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
      fail_msg("no Vulkan driver: set VK_DRIVER_FILES, or run this under scripts/with-anv");
   CHECK(result);

   const VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = count_message,
   };
   const PFN_vkCreateDebugUtilsMessengerEXT create =
      (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(vulkan_instance,
                                                                "vkCreateDebugUtilsMessengerEXT");
   CHECK(create(vulkan_instance, &messenger_info, NULL, &messenger));
}

int
open_device(UNUSED void **state)
{
   create_instance();
   uint32_t count = 1;
   CHECK(vkEnumeratePhysicalDevices(vulkan_instance, &count, &physical_device));

   VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT};
   VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR, &conditions};
   VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &maintenance};
   VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, &pipelines};
   VkPhysicalDeviceRayQueryFeaturesKHR queries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, &timelines};
   VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &queries};
   VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &structures};
   VkPhysicalDeviceSynchronization2Features barriers = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES, &addresses};
   VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &barriers};
   vkGetPhysicalDeviceFeatures2(physical_device, &features);
   has_indirect_builds = structures.accelerationStructureIndirectBuild;

   const char *const extensions[] = {
      VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
      VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
      VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
      VK_KHR_RAY_QUERY_EXTENSION_NAME,
      VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME,
      VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
      VK_KHR_SWAPCHAIN_EXTENSION_NAME,
      VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
   };
   VkQueueFamilyProperties families[MAX_FAMILIES];
   VkDeviceQueueCreateInfo queue_infos[MAX_FAMILIES];
   static const float priorities[MAX_QUEUES];
   uint32_t family_count = MAX_FAMILIES;

   vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &family_count, families);
   for (uint32_t i = 0; i < family_count; i++) {
      queue_infos[i] = (VkDeviceQueueCreateInfo){
         .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
         .queueFamilyIndex = i,
         .queueCount = MIN2(families[i].queueCount, MAX_QUEUES),
         .pQueuePriorities = priorities,
      };
   }
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &barriers,
      .queueCreateInfoCount = family_count,
      .pQueueCreateInfos = queue_infos,
      .enabledExtensionCount = ARRAY_SIZE(extensions),
      .ppEnabledExtensionNames = extensions,
      .pEnabledFeatures =
         &(VkPhysicalDeviceFeatures){
            .sparseBinding = features.features.sparseBinding,
            .sparseResidencyBuffer = features.features.sparseResidencyBuffer,
         },
   };
   CHECK(vkCreateDevice(physical_device, &info, NULL, &device));
   vkGetDeviceQueue(device, 0, 0, &queue);
   vkGetDeviceQueue(device, 0, queue_infos[0].queueCount - 1, &other_queue);
   return 0;
}

int
close_device(UNUSED void **state)
{
   vkDestroyDevice(device, NULL);
   const PFN_vkDestroyDebugUtilsMessengerEXT destroy =
      (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(vulkan_instance,
                                                                 "vkDestroyDebugUtilsMessengerEXT");
   destroy(vulkan_instance, messenger, NULL);
   vkDestroyInstance(vulkan_instance, NULL);
   util_dynarray_fini(&objects);
   util_dynarray_fini(&buffers);
   return (int)layer_messages;
}

static void
destroy_object(const struct object *object)
{
   switch (object->type) {
   case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR:
      VK(DestroyAccelerationStructureKHR)(device, object->handle, NULL);
      break;
   case VK_OBJECT_TYPE_BUFFER:
      vkDestroyBuffer(device, object->handle, NULL);
      break;
   case VK_OBJECT_TYPE_COMMAND_POOL:
      vkDestroyCommandPool(device, object->handle, object->allocator);
      break;
   case VK_OBJECT_TYPE_DEVICE_MEMORY:
      vkFreeMemory(device, object->handle, NULL);
      break;
   case VK_OBJECT_TYPE_EVENT:
      vkDestroyEvent(device, object->handle, NULL);
      break;
   case VK_OBJECT_TYPE_IMAGE:
      vkDestroyImage(device, object->handle, NULL);
      break;
   case VK_OBJECT_TYPE_QUERY_POOL:
      vkDestroyQueryPool(device, object->handle, NULL);
      break;
   default:
      free(object->handle);
   }
}

void
destroy_now(void *handle)
{
   util_dynarray_foreach(&objects, struct object, object) {
      if (object->handle == handle) {
         destroy_object(object);
         object->handle = NULL;
      }
   }
}

int
end_test(UNUSED void **state)
{
   uint8_t guard[GUARD_B];
   memset(guard, POISON, sizeof(guard));

   int problems = 0;
   util_dynarray_foreach(&buffers, struct buffer, buffer) {
      if (memcmp((uint8_t *)buffer->map + buffer->size_B, guard, GUARD_B) != 0) {
         print_error("a buffer of %zu bytes was overrun\n", buffer->size_B);
         problems++;
      }
   }
   util_dynarray_clear(&buffers);

   while (objects.size)
      destroy_object(util_dynarray_pop_ptr(&objects, struct object));

   problems += (int)layer_messages;
   layer_messages = 0;
   return problems;
}

void
destroy_later(VkObjectType type, void *handle)
{
   util_dynarray_append(&objects, struct object, ((struct object){type, handle}));
}

void *
test_memory(size_t size_B)
{
   void *memory = calloc(1, MAX2(size_B, 1));
   assert_non_null(memory);
   destroy_later(VK_OBJECT_TYPE_UNKNOWN, memory);
   return memory;
}

VkDeviceMemory
allocate_mappable(VkMemoryRequirements needs)
{
   VkPhysicalDeviceMemoryProperties properties;
   vkGetPhysicalDeviceMemoryProperties(physical_device, &properties);

   uint32_t type = 0;
   while (!(needs.memoryTypeBits >> type & 1) ||
          !(properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      assert_in_range(++type, 0, properties.memoryTypeCount - 1);

   const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
   const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                      type};
   VkDeviceMemory memory;
   CHECK(vkAllocateMemory(device, &info, NULL, &memory));
   destroy_later(VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
   return memory;
}

VkDeviceAddress
address_of_buffer(VkBuffer buffer)
{
   const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = buffer};
   return vkGetBufferDeviceAddress(device, &info);
}

struct buffer
create_buffer(size_t size_B, const void *data)
{
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size_B + GUARD_B,
      .usage = EVERY_BUFFER_USAGE,
   };
   struct buffer buffer = {.size_B = size_B};
   CHECK(vkCreateBuffer(device, &info, NULL, &buffer.handle));

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
   VkDeviceMemory memory = allocate_mappable(needs);
   destroy_later(VK_OBJECT_TYPE_BUFFER, buffer.handle);
   CHECK(vkBindBufferMemory(device, buffer.handle, memory, 0));
   CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.map));
   buffer.address = address_of_buffer(buffer.handle);

   memset(buffer.map, POISON, size_B + GUARD_B);
   if (data)
      memcpy(buffer.map, data, size_B);
   util_dynarray_append(&buffers, struct buffer, buffer);
   return buffer;
}

VkCommandBuffer
begin_commands_with(VkCommandBufferLevel level, VkCommandBufferUsageFlags usage,
                    const VkAllocationCallbacks *allocator)
{
   VkCommandPool pool;
   CHECK(vkCreateCommandPool(
      device,
      &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT},
      allocator, &pool));
   util_dynarray_append(&objects, struct object,
                        ((struct object){VK_OBJECT_TYPE_COMMAND_POOL, pool, allocator}));

   const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             pool, level, 1};
   VkCommandBuffer commands;
   CHECK(vkAllocateCommandBuffers(device, &info, &commands));

   const VkCommandBufferInheritanceInfo nothing = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
   const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                           &nothing};
   CHECK(vkBeginCommandBuffer(commands, &begin));
   return commands;
}

VkCommandBuffer
begin_commands(void)
{
   return begin_commands_with(VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0, NULL);
}

void
barrier(VkCommandBuffer commands)
{
   const VkMemoryBarrier all = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                        0, NULL, 0, NULL);
}

void
end_commands(VkCommandBuffer commands)
{
   barrier(commands);
   CHECK(vkEndCommandBuffer(commands));
}

void
submit(VkCommandBuffer commands)
{
   const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
   CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(queue));
}

void
run(VkCommandBuffer commands)
{
   end_commands(commands);
   submit(commands);
}
