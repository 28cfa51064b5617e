/* SPDX-License-Identifier: MIT */

#include "peer_builder.h"
#include "base/fail.h"

static struct peer_builder *
as_peer(struct builder *builder)
{
   return container_of(builder, struct peer_builder, base);
}

static uint64_t
upload(struct builder *builder, const void *data, uint64_t size_B)
{
   return peer_device_buffer(as_peer(builder)->peer, size_B, data).address;
}

static VkAccelerationStructureBuildSizesInfoKHR
get_sizes(struct builder *builder, const VkAccelerationStructureBuildGeometryInfoKHR *info,
          const uint32_t *primitive_counts)
{
   const struct peer *peer = as_peer(builder)->peer;
   VkAccelerationStructureBuildSizesInfoKHR sizes = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
   peer->GetAccelerationStructureBuildSizesKHR(peer->device,
                                               VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                               info, primitive_counts, &sizes);
   return sizes;
}

static uint64_t
allocate_scratch(struct builder *builder, uint64_t size_B)
{
   return upload(builder, NULL, size_B);
}

static void
create_structures(struct builder *builder, struct call *call, uint64_t size_B)
{
   struct peer *peer = as_peer(builder)->peer;
   const struct peer_buffer storage = peer_device_buffer(peer, size_B, NULL);

   for (uint32_t i = 0; i < call->count; i++) {
      const VkAccelerationStructureCreateInfoKHR info = {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
         .buffer = storage.buffer,
         .offset = call->structures[i],
         .size = call->sizes[i].accelerationStructureSize,
         .type = call->infos[i].type,
      };
      VkAccelerationStructureKHR *structure = APPEND(&peer->structures, VkAccelerationStructureKHR);
      peer_check(peer->CreateAccelerationStructureKHR(peer->device, &info, NULL, structure),
                 "an acceleration structure");
      call->infos[i].dstAccelerationStructure = *structure;

      const VkAccelerationStructureDeviceAddressInfoKHR address = {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
         .accelerationStructure = *structure,
      };
      call->structures[i] = peer->GetAccelerationStructureDeviceAddressKHR(peer->device, &address);
   }
}

static void
record(struct builder *builder, const struct call *call)
{
   struct peer *peer = as_peer(builder)->peer;
   const VkAccelerationStructureBuildRangeInfoKHR *const *ranges = (const void *)call->ranges;

   peer->CmdBuildAccelerationStructuresKHR(peer_begin(peer, as_peer(builder)->timed), call->count,
                                           call->infos, ranges);
   peer_end(peer);
}

static double
run(struct builder *builder)
{
   return peer_submit(as_peer(builder)->peer);
}

static void
release(struct builder *builder)
{
   peer_release(as_peer(builder)->peer);
}

struct peer_builder
peer_builder(struct peer *peer, bool timed)
{
   return (struct peer_builder){
      .base = {upload, get_sizes, allocate_scratch, create_structures, record, run, release},
      .peer = peer,
      .timed = timed,
   };
}
