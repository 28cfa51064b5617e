/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/fail.h"
#include "peer.h"

static uint32_t
choose_memory_type(const struct peer *peer, uint32_t allowed, VkMemoryPropertyFlags flags)
{
   for (uint32_t i = 0; i < peer->memory.memoryTypeCount; i++) {
      if (allowed & BITFIELD_BIT(i) && (peer->memory.memoryTypes[i].propertyFlags & flags) == flags)
         return i;
   }
   fail("%s has no memory with the properties 0x%x", peer->name, flags);
}

static struct peer_buffer
create_buffer(struct peer *peer, uint64_t size_B, VkMemoryPropertyFlags flags)
{
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = MAX2(size_B, 1),
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
               (peer->has_ray_pipelines ? VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR : 0),
   };
   struct peer_buffer buffer = {0};
   peer_check(peer->CreateBuffer(peer->device, &info, NULL, &buffer.buffer), "a buffer");

   VkMemoryRequirements needs;
   peer->GetBufferMemoryRequirements(peer->device, buffer.buffer, &needs);
   const VkMemoryAllocateFlagsInfo with_address = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
   };
   const VkMemoryAllocateInfo memory = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = &with_address,
      .allocationSize = needs.size,
      .memoryTypeIndex = choose_memory_type(peer, needs.memoryTypeBits, flags),
   };
   peer_check(peer->AllocateMemory(peer->device, &memory, NULL, &buffer.memory), "a buffer");
   peer_check(peer->BindBufferMemory(peer->device, buffer.buffer, buffer.memory, 0), "a buffer");

   const VkBufferDeviceAddressInfo address = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = buffer.buffer,
   };
   buffer.address = peer->GetBufferDeviceAddress(peer->device, &address);
   *APPEND(&peer->buffers, struct peer_buffer) = buffer;
   return buffer;
}

static void
destroy_last_buffer(struct peer *peer)
{
   const struct peer_buffer buffer = util_dynarray_pop(&peer->buffers, struct peer_buffer);
   peer->DestroyBuffer(peer->device, buffer.buffer, NULL);
   peer->FreeMemory(peer->device, buffer.memory, NULL);
}

struct peer_buffer
peer_host_buffer(struct peer *peer, uint64_t size_B)
{
   /* The CPU reads uncached memory very slowly. */
   struct peer_buffer buffer =
      create_buffer(peer, size_B,
                    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                       VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
   peer_check(peer->MapMemory(peer->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.map),
              "mapping a buffer");
   return buffer;
}

static void
copy(struct peer *peer, const struct peer_buffer *from, const struct peer_buffer *to,
     uint64_t size_B)
{
   peer->CmdCopyBuffer(peer_begin(peer, false), from->buffer, to->buffer, 1,
                       &(VkBufferCopy){.size = size_B});
   peer_end(peer);
   peer_submit(peer);
}

struct peer_buffer
peer_device_buffer(struct peer *peer, uint64_t size_B, const void *data)
{
   const struct peer_buffer buffer =
      create_buffer(peer, size_B, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
   if (!data || !size_B)
      return buffer;

   const struct peer_buffer staging = peer_host_buffer(peer, size_B);
   memcpy(staging.map, data, size_B);
   copy(peer, &staging, &buffer, size_B);
   destroy_last_buffer(peer);
   return buffer;
}

void
peer_read(struct peer *peer, const struct peer_buffer *buffer, void *data, uint64_t size_B)
{
   const struct peer_buffer staging = peer_host_buffer(peer, size_B);
   copy(peer, buffer, &staging, size_B);
   memcpy(data, staging.map, size_B);
   destroy_last_buffer(peer);
}

void
peer_release(struct peer *peer)
{
   util_dynarray_foreach(&peer->structures, VkAccelerationStructureKHR, structure)
      peer->DestroyAccelerationStructureKHR(peer->device, *structure, NULL);
   util_dynarray_fini(&peer->structures);

   while (util_dynarray_contains(&peer->buffers, struct peer_buffer))
      destroy_last_buffer(peer);
   util_dynarray_fini(&peer->buffers);
}
