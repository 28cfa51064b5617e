/* SPDX-License-Identifier: MIT */

#include "structure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

float
random_float(void)
{
   return (float)drand48();
}

static struct structure *
start_structure(VkGeometryTypeKHR type, uint32_t geometry_count, uint32_t primitive_count,
                size_t primitive_B, VkBuildAccelerationStructureFlagsKHR flags)
{
   struct structure *structure = test_memory(sizeof(*structure));
   structure->geometries = test_memory(geometry_count * sizeof(*structure->geometries));
   structure->ranges = test_memory(geometry_count * sizeof(*structure->ranges));
   structure->input = create_buffer(primitive_B * geometry_count * primitive_count, NULL);
   structure->primitive_count = primitive_count;
   structure->info = (VkAccelerationStructureBuildGeometryInfoKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = type == VK_GEOMETRY_TYPE_INSTANCES_KHR
                 ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                 : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = flags,
      .geometryCount = geometry_count,
      .pGeometries = structure->geometries,
   };

   for (uint32_t i = 0; i < geometry_count; i++) {
      structure->geometries[i] = (VkAccelerationStructureGeometryKHR){
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
         .geometryType = type,
         .flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
      };
      structure->ranges[i].primitiveCount = primitive_count;
      structure->ranges[i].primitiveOffset = primitive_B * i * primitive_count;
   }
   return structure;
}

void
place_structure(struct structure *structure, struct buffer storage, VkDeviceSize size_B)
{
   structure->storage = storage;
   const VkAccelerationStructureCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
      .buffer = structure->storage.handle,
      .size = size_B,
      .type = structure->info.type,
   };
   CHECK(VK(CreateAccelerationStructureKHR)(device, &info, NULL,
                                            &structure->info.dstAccelerationStructure));
   destroy_later(VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, handle_of(structure));
}

static void
create_storage(struct structure *structure, VkDeviceSize size_B)
{
   place_structure(structure, create_buffer(size_B, NULL), size_B);
}

void
allocate_structure(struct structure *structure)
{
   uint32_t *counts = test_memory(structure->info.geometryCount * sizeof(*counts));
   for (uint32_t i = 0; i < structure->info.geometryCount; i++)
      counts[i] = structure->primitive_count;

   const PFN_vkGetAccelerationStructureBuildSizesKHR get_sizes =
      VK(GetAccelerationStructureBuildSizesKHR);
   structure->sizes.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR;
   get_sizes(device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &structure->info, counts,
             &structure->sizes);

   create_storage(structure, structure->sizes.accelerationStructureSize);
   structure->scratch = create_buffer(structure->sizes.buildScratchSize, NULL);
   structure->info.scratchData.deviceAddress = structure->scratch.address;
}

/* Writes points that lie near each other. */
static void
scatter_points(float (*points)[3], unsigned count, float spread)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      const float centre = random_float();
      for (unsigned i = 0; i < count; i++)
         points[i][axis] = centre + spread * (random_float() - 0.5f);
   }
}

/* A turn about z, a scale and a shift. */
static VkTransformMatrixKHR
random_transform(float spread)
{
   const float angle = 6 * random_float(), scale = 0.5f + random_float();
   const float c = scale * cosf(angle), s = scale * sinf(angle);
   VkTransformMatrixKHR transform = {{{c, -s, 0}, {s, c, 0}, {0, 0, scale}}};
   for (unsigned axis = 0; axis < 3; axis++)
      transform.matrix[axis][3] = spread * random_float();
   return transform;
}

void
scatter(struct structure *structure)
{
   const uint32_t count = structure->info.geometryCount * structure->primitive_count;
   const float spacing = 1 / cbrtf((float)MAX2(count, 1));

   for (uint32_t i = 0; i < count; i++) {
      if (structure->triangles) {
         scatter_points(structure->triangles[i], 3, spacing);
      } else if (structure->boxes) {
         float low[1][3];
         scatter_points(low, 1, 0);
         const float *p = low[0], side = spacing / 3;
         structure->boxes[i] =
            (VkAabbPositionsKHR){p[0], p[1], p[2], p[0] + side, p[1] + side, p[2] + side};
      } else {
         structure->instances[i].transform = random_transform(2 / spacing);
      }
   }
}

struct structure *
make_triangles(uint32_t geometry_count, uint32_t triangle_count,
               VkBuildAccelerationStructureFlagsKHR flags)
{
   struct structure *structure = start_structure(VK_GEOMETRY_TYPE_TRIANGLES_KHR, geometry_count,
                                                 triangle_count, sizeof(float[3][3]), flags);
   structure->triangles = structure->input.map;
   for (uint32_t i = 0; i < geometry_count; i++) {
      structure->geometries[i].geometry.triangles =
         (VkAccelerationStructureGeometryTrianglesDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = structure->input.address,
            .vertexStride = sizeof(float[3]),
            .maxVertex = MAX2(3 * triangle_count, 1) - 1,
            .indexType = VK_INDEX_TYPE_NONE_KHR,
         };
   }
   scatter(structure);
   allocate_structure(structure);
   return structure;
}

struct structure *
make_boxes(uint32_t count, VkBuildAccelerationStructureFlagsKHR flags)
{
   struct structure *structure =
      start_structure(VK_GEOMETRY_TYPE_AABBS_KHR, 1, count, sizeof(VkAabbPositionsKHR), flags);
   structure->boxes = structure->input.map;
   structure->geometries->geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
      .data.deviceAddress = structure->input.address,
      .stride = sizeof(VkAabbPositionsKHR),
   };
   scatter(structure);
   allocate_structure(structure);
   return structure;
}

struct structure *
make_instances(uint32_t count, struct structure *const *bottoms, uint32_t bottom_count,
               VkBuildAccelerationStructureFlagsKHR flags)
{
   struct structure *structure = start_structure(VK_GEOMETRY_TYPE_INSTANCES_KHR, 1, count,
                                                 sizeof(VkAccelerationStructureInstanceKHR), flags);
   structure->instances = structure->input.map;
   structure->geometries->geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
      .data.deviceAddress = structure->input.address,
   };

   const struct structure **of_instance = test_memory(count * sizeof(void *));
   for (uint32_t i = 0; i < count; i++) {
      of_instance[i] = bottoms[i % bottom_count];
      structure->instances[i] = (VkAccelerationStructureInstanceKHR){
         .instanceCustomIndex = 1000 + 7 * i,
         .mask = 0xff,
         .accelerationStructureReference = address_of(of_instance[i]),
      };
   }
   structure->bottoms = of_instance;
   scatter(structure);
   allocate_structure(structure);
   return structure;
}

struct structure *
make_twin(const struct structure *original, VkDeviceSize size_B)
{
   struct structure *twin = test_memory(sizeof(*twin));
   *twin = *original;
   create_storage(twin, size_B);
   return twin;
}

VkAccelerationStructureKHR
handle_of(const struct structure *structure)
{
   return structure->info.dstAccelerationStructure;
}

VkDeviceAddress
address_of(const struct structure *structure)
{
   const VkAccelerationStructureDeviceAddressInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
      .accelerationStructure = handle_of(structure),
   };
   return VK(GetAccelerationStructureDeviceAddressKHR)(device, &info);
}

void
structure_barrier(VkCommandBuffer commands, VkPipelineStageFlags2 written_in)
{
   const VkMemoryBarrier2 memory = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
      .srcStageMask = written_in,
      /* Debian 12's layers do not know that the copy stage writes structures. */
      .srcAccessMask = written_in == VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR
                          ? VK_ACCESS_2_MEMORY_WRITE_BIT
                          : VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
      .dstStageMask = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR |
                      VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
      .dstAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR |
                       VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
   };
   const VkDependencyInfo dependency = {VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1,
                                        .pMemoryBarriers = &memory};
   vkCmdPipelineBarrier2(commands, &dependency);
}

static void
record(VkCommandBuffer commands, const VkAccelerationStructureBuildGeometryInfoKHR *info,
       const VkAccelerationStructureBuildRangeInfoKHR *ranges)
{
   VK(CmdBuildAccelerationStructuresKHR)(commands, 1, info, &ranges);
   structure_barrier(commands, VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR);
}

void
record_build(VkCommandBuffer commands, const struct structure *structure)
{
   record(commands, &structure->info, structure->ranges);
}

void
record_update(VkCommandBuffer commands, const struct structure *source,
              const struct structure *destination)
{
   VkAccelerationStructureBuildGeometryInfoKHR info = destination->info;
   info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
   info.srcAccelerationStructure = handle_of(source);
   info.scratchData.deviceAddress = create_buffer(source->sizes.updateScratchSize, NULL).address;
   record(commands, &info, destination->ranges);
}

struct structure *
built(struct structure *structure)
{
   VkCommandBuffer commands = begin_commands();
   record_build(commands, structure);
   run(commands);
   return structure;
}
