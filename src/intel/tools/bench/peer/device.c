/* SPDX-License-Identifier: MIT */

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/fail.h"
#include "peer.h"

#define MAX_DEVICES        32
#define MAX_QUEUE_FAMILIES 32

void
peer_check(VkResult result, const char *doing)
{
   if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
      fail("the Vulkan driver has too little memory for %s", doing);
   if (result < VK_SUCCESS)
      fail("Vulkan error %d in %s", result, doing);
}

/* The loader is opened late, so that the program starts without one. */
static const char *
create_instance(struct peer *peer)
{
   void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
   if (!loader)
      return "there is no Vulkan loader (libvulkan.so.1)";
   const PFN_vkGetInstanceProcAddr get = dlsym(loader, "vkGetInstanceProcAddr");
   const PFN_vkCreateInstance create = (PFN_vkCreateInstance)get(NULL, "vkCreateInstance");

   const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                               .pApplicationName = "grl",
                                               .apiVersion = VK_API_VERSION_1_2},
   };
   VkInstance instance;
   if (create(&info, NULL, &instance) != VK_SUCCESS)
      return "there is no Vulkan driver";
   peer->instance = instance;

#define LOAD(name) peer->name = (PFN_vk##name)get(instance, "vk" #name);
   PEER_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
   return NULL;
}

static bool
has_extension(const struct peer *peer, VkPhysicalDevice device, const char *name)
{
   uint32_t count = 0;
   peer->EnumerateDeviceExtensionProperties(device, NULL, &count, NULL);
   VkExtensionProperties *extensions = ALLOCATE(VkExtensionProperties, count);
   peer->EnumerateDeviceExtensionProperties(device, NULL, &count, extensions);

   bool found = false;
   for (uint32_t i = 0; i < count; i++)
      found |= !strcmp(extensions[i].extensionName, name);
   free(extensions);
   return found;
}

static const char *
choose_device(struct peer *peer, const char *preferred_name)
{
   VkPhysicalDevice devices[MAX_DEVICES];
   uint32_t count = MAX_DEVICES;
   if (peer->EnumeratePhysicalDevices(peer->instance, &count, devices) < VK_SUCCESS)
      count = 0;

   int best_rank = -1;
   for (uint32_t i = 0; i < count; i++) {
      if (!has_extension(peer, devices[i], VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME))
         continue;

      VkPhysicalDeviceDriverProperties driver = {
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
      VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
      peer->GetPhysicalDeviceProperties2(devices[i], &all);

      const bool is_preferred = !strcmp(all.properties.deviceName, preferred_name);
      const int rank = is_preferred ? 2 : all.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
      if (rank <= best_rank)
         continue;

      best_rank = rank;
      peer->physical_device = devices[i];
      peer->tick_ms = all.properties.limits.timestampPeriod / 1e6;
      snprintf(peer->name, sizeof(peer->name), "%s", all.properties.deviceName);
      snprintf(peer->driver, sizeof(peer->driver), "%s %s", driver.driverName, driver.driverInfo);
   }
   return best_rank < 0 ? "no Vulkan device builds acceleration structures" : NULL;
}

static uint32_t
choose_queue_family(struct peer *peer)
{
   VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
   uint32_t count = MAX_QUEUE_FAMILIES;
   peer->GetPhysicalDeviceQueueFamilyProperties(peer->physical_device, &count, families);

   for (uint32_t i = 0; i < count; i++) {
      if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT && families[i].timestampValidBits) {
         peer->tick_mask = BITFIELD64_MASK(families[i].timestampValidBits);
         return i;
      }
   }
   fail("%s has no compute queue with timestamps", peer->name);
}

static void
create_device(struct peer *peer, uint32_t family)
{
   const char *extensions[4] = {
      VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
      VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
   };
   uint32_t extension_count = 2;

   VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
      .bufferDeviceAddress = true,
   };
   VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
      .pNext = &addresses,
      .accelerationStructure = true,
   };
   void *features = &structures;

   VkPhysicalDeviceRayQueryFeaturesKHR queries = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
      .pNext = features,
      .rayQuery = true,
   };
   peer->has_ray_queries =
      has_extension(peer, peer->physical_device, VK_KHR_RAY_QUERY_EXTENSION_NAME);
   if (peer->has_ray_queries) {
      extensions[extension_count++] = VK_KHR_RAY_QUERY_EXTENSION_NAME;
      features = &queries;
   }

   VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
      .pNext = features,
      .rayTracingPipeline = true,
   };
   peer->has_ray_pipelines =
      has_extension(peer, peer->physical_device, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
   if (peer->has_ray_pipelines) {
      extensions[extension_count++] = VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME;
      features = &pipelines;
   }

   const VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = family,
      .queueCount = 1,
      .pQueuePriorities = &(float){1},
   };
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = extension_count,
      .ppEnabledExtensionNames = extensions,
   };
   peer_check(peer->CreateDevice(peer->physical_device, &info, NULL, &peer->device),
              "opening the device");

#define LOAD(name) peer->name = (PFN_vk##name)peer->GetDeviceProcAddr(peer->device, "vk" #name);
   PEER_DEVICE_FUNCTIONS(LOAD)
#undef LOAD

   peer->GetDeviceQueue(peer->device, family, 0, &peer->queue);
   peer->GetPhysicalDeviceMemoryProperties(peer->physical_device, &peer->memory);
}

static void
create_commands(struct peer *peer, uint32_t family)
{
   const VkCommandPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .queueFamilyIndex = family,
   };
   peer_check(peer->CreateCommandPool(peer->device, &pool, NULL, &peer->command_pool),
              "creating a command pool");

   const VkCommandBufferAllocateInfo commands = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = peer->command_pool,
      .commandBufferCount = 1,
   };
   peer_check(peer->AllocateCommandBuffers(peer->device, &commands, &peer->commands),
              "creating a command buffer");

   const VkQueryPoolCreateInfo timestamps = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_TIMESTAMP,
      .queryCount = 2,
   };
   peer_check(peer->CreateQueryPool(peer->device, &timestamps, NULL, &peer->timestamps),
              "creating timestamps");
}

struct peer *
peer_open(const char *preferred_name, const char **reason)
{
   struct peer *peer = ALLOCATE(struct peer, 1);
   *reason = create_instance(peer);
   if (!*reason)
      *reason = choose_device(peer, preferred_name);
   if (*reason) {
      peer_close(peer);
      return NULL;
   }

   const uint32_t family = choose_queue_family(peer);
   create_device(peer, family);
   create_commands(peer, family);
   return peer;
}

void
peer_close(struct peer *peer)
{
   if (peer->device) {
      peer_release(peer);
      peer->DestroyQueryPool(peer->device, peer->timestamps, NULL);
      peer->DestroyQueryPool(peer->device, peer->compacted_sizes, NULL);
      peer->DestroyCommandPool(peer->device, peer->command_pool, NULL);
      peer->DestroyDevice(peer->device, NULL);
   }
   if (peer->instance)
      peer->DestroyInstance(peer->instance, NULL);
   free(peer);
}
