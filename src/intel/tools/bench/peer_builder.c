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
record_builds(struct peer *peer, const struct call *call, uint32_t first, uint32_t count)
{
   const VkAccelerationStructureBuildRangeInfoKHR *const *ranges = (const void *)call->ranges;
   peer->CmdBuildAccelerationStructuresKHR(peer->commands, count, &call->infos[first],
                                           &ranges[first]);
}

static void
record_compaction(struct peer *peer, const struct call *call, const struct step *step)
{
   for (uint32_t i = 0; i < step->count; i++) {
      const VkCopyAccelerationStructureInfoKHR copy = {
         .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
         .src = step->sources->infos[i].dstAccelerationStructure,
         .dst = call->infos[step->first + i].dstAccelerationStructure,
         .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR,
      };
      peer->CmdCopyAccelerationStructureKHR(peer->commands, &copy);
   }
}

static void
record_query(struct peer *peer, const struct call *call, const struct step *step)
{
   VkAccelerationStructureKHR *structures = ALLOCATE(VkAccelerationStructureKHR, step->count);
   for (uint32_t i = 0; i < step->count; i++)
      structures[i] = call->infos[step->first + i].dstAccelerationStructure;
   peer->CmdWriteAccelerationStructuresPropertiesKHR(
      peer->commands, step->count, structures,
      VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR, peer->compacted_sizes, 0);
   free(structures);
}

static void
record_step(struct peer *peer, const struct call *call, const struct step *step)
{
   switch (step->kind) {
   case STEP_BUILD:
      record_builds(peer, call, step->first, step->count);
      break;
   case STEP_BUILD_EACH:
      for (uint32_t i = 0; i < step->count; i++)
         record_builds(peer, call, step->first + i, 1);
      break;
   case STEP_COMPACT:
      record_compaction(peer, call, step);
      break;
   case STEP_BARRIER:
      peer_barrier_between_builds(peer);
      break;
   case STEP_QUERY:
      record_query(peer, call, step);
      break;
   }
}

static void
record(struct builder *builder, const struct call *call)
{
   struct peer *peer = as_peer(builder)->peer;
   const struct step *query = call_query(call);

   peer_begin_with_queries(peer, as_peer(builder)->timed, query ? query->count : 0);
   for (uint32_t i = 0; i < call->step_count; i++)
      record_step(peer, call, &call->steps[i]);
   peer_end(peer);
}

static void
read_answers(struct builder *builder, uint64_t *sizes_B, uint32_t count)
{
   const struct peer *peer = as_peer(builder)->peer;
   peer_read_queries(peer, peer->compacted_sizes, sizes_B, count);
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
      .base = {upload, get_sizes, allocate_scratch, create_structures, record, run, read_answers,
               release},
      .peer = peer,
      .timed = timed,
   };
}
