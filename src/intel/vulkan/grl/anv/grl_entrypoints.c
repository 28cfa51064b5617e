/* SPDX-License-Identifier: MIT */

/* VK_KHR_acceleration_structure. The Vulkan runtime supplies the rest. */

#include "vk_acceleration_structure.h"
#include "vk_common_entrypoints.h"
#include "vk_util.h"

#include "grl_batch.h"
#include "grl_borrow.h"
#include "grl_compat.h"
#include "grl_defer.h"
#include "grl_dump.h"
#include "grl_hooks.h"

/* More than the address space: the size query has no other way to refuse. */
#define IMPOSSIBLE_SIZE_B (1ull << 48)

static uint64_t
address_of(VkAccelerationStructureKHR handle)
{
   return vk_acceleration_structure_get_va(vk_acceleration_structure_from_handle(handle));
}

static uint64_t
room_of(VkAccelerationStructureKHR handle)
{
   return vk_acceleration_structure_from_handle(handle)->size;
}

/* Programs do leave out the barrier before a top level, a serialization or a query. */
static struct anv_grl_batch
start_after_builds(struct anv_cmd_buffer *cmd_buffer)
{
   grl_catch_up(cmd_buffer);
   return anv_grl_batch_start(cmd_buffer);
}

bool
grl_builds_for(const struct intel_device_info *devinfo)
{
   return grl_supports_device(devinfo);
}

static VKAPI_ATTR void VKAPI_CALL
grl_GetAccelerationStructureBuildSizesKHR(
   VkDevice _device, VkAccelerationStructureBuildTypeKHR buildType,
   const VkAccelerationStructureBuildGeometryInfoKHR *pBuildInfo,
   const uint32_t *pMaxPrimitiveCounts, VkAccelerationStructureBuildSizesInfoKHR *pSizeInfo)
{
   struct grl_sizes sizes;
   const enum grl_result result = grl_get_build_sizes(pBuildInfo, pMaxPrimitiveCounts, &sizes);
   if (result != GRL_SUCCESS) {
      mesa_loge("acceleration structure: %s", grl_result_string(result));
      sizes = (struct grl_sizes){IMPOSSIBLE_SIZE_B, IMPOSSIBLE_SIZE_B, IMPOSSIBLE_SIZE_B};
   }

   pSizeInfo->accelerationStructureSize = sizes.structure_B;
   pSizeInfo->buildScratchSize = sizes.build_scratch_B;
   pSizeInfo->updateScratchSize = sizes.update_scratch_B;
}

static VKAPI_ATTR void VKAPI_CALL
grl_GetDeviceAccelerationStructureCompatibilityKHR(
   VkDevice _device, const VkAccelerationStructureVersionInfoKHR *pVersionInfo,
   VkAccelerationStructureCompatibilityKHR *pCompatibility)
{
   ANV_FROM_HANDLE(anv_device, device, _device);

   const bool compatible = grl_is_compatible_with_layout(
      pVersionInfo->pVersionData, device->physical->driver_uuid, grl_anv_layout(device->info));
   *pCompatibility = compatible ? VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR
                                : VK_ACCELERATION_STRUCTURE_COMPATIBILITY_INCOMPATIBLE_KHR;
}

/* One for each info: either the first array, or the other three. */
struct ranges {
   const VkAccelerationStructureBuildRangeInfoKHR *const *direct;
   const VkDeviceAddress *addresses;
   const uint32_t *strides_B;
   const uint32_t *const *max_primitive_counts;
   bool indirect;
};

static struct grl_build
describe_build(const VkAccelerationStructureBuildGeometryInfoKHR *info, const struct ranges *ranges,
               uint32_t index)
{
   struct grl_build build = {
      .info = info,
      .destination = address_of(info->dstAccelerationStructure),
      .destination_B = room_of(info->dstAccelerationStructure),
   };
   if (info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR)
      build.source = address_of(info->srcAccelerationStructure);

   if (!ranges->indirect) {
      build.ranges = ranges->direct[index];
   } else {
      build.indirect_ranges = ranges->addresses[index];
      build.indirect_stride_B = ranges->strides_B[index];
      build.max_primitive_counts = ranges->max_primitive_counts[index];
   }
   return build;
}

/* INTEL_DEBUG=bvh_no_build: every structure is empty, so every ray misses. The caller frees the
 * result, which is NULL if out of memory.
 */
static void *
leave_empty(struct grl_build *builds, uint32_t count)
{
   uint32_t most = 1;
   for (uint32_t i = 0; i < count; i++)
      most = MAX2(most, builds[i].info->geometryCount);

   VkAccelerationStructureBuildRangeInfoKHR *ranges = calloc(most, sizeof(*ranges));
   for (uint32_t i = 0; ranges && i < count; i++)
      builds[i].ranges = ranges;
   return ranges;
}

static void
record_at_once(struct anv_cmd_buffer *cmd_buffer, const struct grl_build *builds, uint32_t count,
               uint32_t top_levels)
{
   trace_intel_begin_as_build(&cmd_buffer->trace);
   struct anv_grl_batch batch = start_after_builds(cmd_buffer);
   const enum grl_result result = grl_cmd_build(&batch.base, builds, count);
   for (uint32_t i = 0; i < count && result == GRL_SUCCESS; i++)
      grl_dump_build(&batch, &builds[i]);
   anv_grl_batch_finish(&batch, result);
   grl_anv_trace_end_of_build(cmd_buffer, top_levels, count - top_levels);
}

static void
record_builds(VkCommandBuffer handle, uint32_t count,
              const VkAccelerationStructureBuildGeometryInfoKHR *infos, const struct ranges *ranges)
{
   ANV_FROM_HANDLE(anv_cmd_buffer, cmd_buffer, handle);
   if (anv_batch_has_error(&cmd_buffer->batch))
      return;

   STACK_ARRAY(struct grl_build, builds, count);
   if (!builds) {
      anv_batch_set_error(&cmd_buffer->batch, VK_ERROR_OUT_OF_HOST_MEMORY);
      return;
   }
   uint32_t top_levels = 0;
   for (uint32_t i = 0; i < count; i++) {
      builds[i] = describe_build(&infos[i], ranges, i);
      top_levels += infos[i].type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
   }
   void *no_ranges = INTEL_DEBUG(DEBUG_BVH_NO_BUILD) ? leave_empty(builds, count) : NULL;

   if (top_levels == 0 && grl_may_defer(cmd_buffer))
      anv_grl_note_result(cmd_buffer,
                          grl_defer_builds(&cmd_buffer->state.grl_deferred, builds, count));
   else
      record_at_once(cmd_buffer, builds, count, top_levels);

   free(no_ranges);
   STACK_ARRAY_FINISH(builds);
}

static VKAPI_ATTR void VKAPI_CALL
grl_CmdBuildAccelerationStructuresKHR(
   VkCommandBuffer commandBuffer, uint32_t infoCount,
   const VkAccelerationStructureBuildGeometryInfoKHR *pInfos,
   const VkAccelerationStructureBuildRangeInfoKHR *const *ppBuildRangeInfos)
{
   record_builds(commandBuffer, infoCount, pInfos, &(struct ranges){.direct = ppBuildRangeInfos});
}

static VKAPI_ATTR void VKAPI_CALL
grl_CmdBuildAccelerationStructuresIndirectKHR(
   VkCommandBuffer commandBuffer, uint32_t infoCount,
   const VkAccelerationStructureBuildGeometryInfoKHR *pInfos,
   const VkDeviceAddress *pIndirectDeviceAddresses, const uint32_t *pIndirectStrides,
   const uint32_t *const *ppMaxPrimitiveCounts)
{
   const struct ranges ranges = {
      .addresses = pIndirectDeviceAddresses,
      .strides_B = pIndirectStrides,
      .max_primitive_counts = ppMaxPrimitiveCounts,
      .indirect = true,
   };
   record_builds(commandBuffer, infoCount, pInfos, &ranges);
}

static VKAPI_ATTR void VKAPI_CALL
grl_CmdCopyAccelerationStructureKHR(VkCommandBuffer commandBuffer,
                                    const VkCopyAccelerationStructureInfoKHR *pInfo)
{
   ANV_FROM_HANDLE(anv_cmd_buffer, cmd_buffer, commandBuffer);

   const struct grl_borrow *borrow = pInfo->pNext;
   if (borrow && borrow->sType == GRL_STRUCTURE_TYPE_BORROW) {
      struct anv_grl_batch batch = start_after_builds(cmd_buffer);
      borrow->record(&batch.base, borrow->data);
      anv_grl_batch_finish(&batch, GRL_SUCCESS);
      return;
   }

   const struct grl_copy copy = {address_of(pInfo->src), address_of(pInfo->dst),
                                 MIN2(room_of(pInfo->src), room_of(pInfo->dst))};
   if (grl_may_defer(cmd_buffer)) {
      anv_grl_note_result(cmd_buffer, grl_defer_copy(&cmd_buffer->state.grl_deferred, copy));
      return;
   }

   struct anv_grl_batch batch = start_after_builds(cmd_buffer);
   const enum grl_result result = grl_cmd_copy_many(&batch.base, &copy, 1);
   const bool compacts = pInfo->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR;
   grl_dump_copy(&batch, compacts ? GRL_EVENT_COMPACT : GRL_EVENT_CLONE, pInfo->src, pInfo->dst);
   anv_grl_batch_finish(&batch, result);
}

static VKAPI_ATTR void VKAPI_CALL
grl_CmdCopyAccelerationStructureToMemoryKHR(VkCommandBuffer commandBuffer,
                                            const VkCopyAccelerationStructureToMemoryInfoKHR *pInfo)
{
   ANV_FROM_HANDLE(anv_cmd_buffer, cmd_buffer, commandBuffer);

   struct anv_grl_batch batch = start_after_builds(cmd_buffer);
   const enum grl_result result =
      grl_cmd_serialize_sized(&batch.base, address_of(pInfo->src), pInfo->dst.deviceAddress,
                              cmd_buffer->device->physical->driver_uuid, room_of(pInfo->src));
   anv_grl_batch_finish(&batch, result);
}

static VKAPI_ATTR void VKAPI_CALL
grl_CmdCopyMemoryToAccelerationStructureKHR(VkCommandBuffer commandBuffer,
                                            const VkCopyMemoryToAccelerationStructureInfoKHR *pInfo)
{
   ANV_FROM_HANDLE(anv_cmd_buffer, cmd_buffer, commandBuffer);

   struct anv_grl_batch batch = start_after_builds(cmd_buffer);
   const enum grl_result result = grl_cmd_deserialize_sized(
      &batch.base, pInfo->src.deviceAddress, address_of(pInfo->dst), room_of(pInfo->dst));
   grl_dump_copy(&batch, GRL_EVENT_DESERIALIZE, VK_NULL_HANDLE, pInfo->dst);
   anv_grl_batch_finish(&batch, result);
}

static VKAPI_ATTR void VKAPI_CALL
grl_DestroyAccelerationStructureKHR(VkDevice device, VkAccelerationStructureKHR structure,
                                    const VkAllocationCallbacks *pAllocator)
{
   grl_forget_structure(structure);
   vk_common_DestroyAccelerationStructureKHR(device, structure, pAllocator);
}

static PFN_vkSetDebugUtilsObjectNameEXT set_object_name = vk_common_SetDebugUtilsObjectNameEXT;

static VKAPI_ATTR VkResult VKAPI_CALL
grl_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *pNameInfo)
{
   if (pNameInfo->objectType == VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR)
      grl_name_structure((VkAccelerationStructureKHR)pNameInfo->objectHandle,
                         pNameInfo->pObjectName);
   return set_object_name(device, pNameInfo);
}

void
grl_take_entrypoints(struct vk_device_dispatch_table *table)
{
   if (grl_follows_submissions()) {
      if (table->SetDebugUtilsObjectNameEXT)
         set_object_name = table->SetDebugUtilsObjectNameEXT;
      table->SetDebugUtilsObjectNameEXT = grl_SetDebugUtilsObjectNameEXT;
      table->DestroyAccelerationStructureKHR = grl_DestroyAccelerationStructureKHR;
   }
   table->GetAccelerationStructureBuildSizesKHR = grl_GetAccelerationStructureBuildSizesKHR;
   table->GetDeviceAccelerationStructureCompatibilityKHR =
      grl_GetDeviceAccelerationStructureCompatibilityKHR;
   table->CmdBuildAccelerationStructuresKHR = grl_CmdBuildAccelerationStructuresKHR;
   table->CmdBuildAccelerationStructuresIndirectKHR = grl_CmdBuildAccelerationStructuresIndirectKHR;
   table->CmdCopyAccelerationStructureKHR = grl_CmdCopyAccelerationStructureKHR;
   table->CmdCopyAccelerationStructureToMemoryKHR = grl_CmdCopyAccelerationStructureToMemoryKHR;
   table->CmdCopyMemoryToAccelerationStructureKHR = grl_CmdCopyMemoryToAccelerationStructureKHR;
}

static enum grl_query
query_of(VkQueryType type)
{
   switch (type) {
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR:
      return GRL_QUERY_COMPACTED_SIZE;
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR:
      return GRL_QUERY_CURRENT_SIZE;
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR:
      return GRL_QUERY_SERIALIZED_SIZE;
   default:
      assert(type == VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR);
      return GRL_QUERY_INSTANCE_COUNT;
   }
}

void
grl_write_queries(struct anv_cmd_buffer *cmd_buffer, VkQueryType type, uint32_t count,
                  const VkAccelerationStructureKHR *structures, uint64_t address, uint32_t stride_B)
{
   const enum grl_query query = query_of(type);

   /* anv reads this one from a slot's second value. */
   if (query == GRL_QUERY_INSTANCE_COUNT)
      address += sizeof(uint64_t);

   STACK_ARRAY(uint64_t, addresses, count);
   if (!addresses) {
      anv_batch_set_error(&cmd_buffer->batch, VK_ERROR_OUT_OF_HOST_MEMORY);
      return;
   }
   for (uint32_t i = 0; i < count; i++)
      addresses[i] = address_of(structures[i]);

   struct anv_grl_batch batch = start_after_builds(cmd_buffer);
   const enum grl_result result =
      grl_cmd_query_many(&batch.base, query, addresses, count, address, stride_B);
   anv_grl_batch_finish(&batch, result);

   STACK_ARRAY_FINISH(addresses);
}
