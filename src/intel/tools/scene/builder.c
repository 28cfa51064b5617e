/* SPDX-License-Identifier: MIT */

#include "builder.h"

#include <string.h>

#include "util/u_math.h"

#include "base/fail.h"

/* What Vulkan asks of a structure, and the most that it may ask of scratch. */
#define ALIGNMENT_B 256

#define KEPT(builder, type, count) ((type *)builder_keep(builder, ALLOCATE(type, count)))

void *
builder_keep(struct builder *builder, void *allocation)
{
   return *APPEND(&builder->host_allocations, void *) = allocation;
}

struct call *
builder_create_call(struct builder *builder, uint32_t count)
{
   struct call *call = KEPT(builder, struct call, 1);
   *call = (struct call){
      .count = count,
      .infos = KEPT(builder, VkAccelerationStructureBuildGeometryInfoKHR, count),
      .geometries = KEPT(builder, VkAccelerationStructureGeometryKHR *, count),
      .ranges = KEPT(builder, VkAccelerationStructureBuildRangeInfoKHR *, count),
      .sizes = KEPT(builder, VkAccelerationStructureBuildSizesInfoKHR, count),
      .structures = KEPT(builder, uint64_t, count),
   };
   return call;
}

void
builder_describe(struct builder *builder, struct call *call, uint32_t index,
                 VkAccelerationStructureTypeKHR type, uint32_t geometry_count,
                 VkBuildAccelerationStructureFlagsKHR flags)
{
   call->geometries[index] = KEPT(builder, VkAccelerationStructureGeometryKHR, geometry_count);
   call->ranges[index] = KEPT(builder, VkAccelerationStructureBuildRangeInfoKHR, geometry_count);
   call->infos[index] = (VkAccelerationStructureBuildGeometryInfoKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = type,
      .flags = flags | builder->flags | (flags & ANY_PREFERENCE ? 0 : builder->default_preference),
      .geometryCount = geometry_count,
      .pGeometries = call->geometries[index],
   };
}

VkAccelerationStructureGeometryKHR
builder_upload_mesh(struct builder *builder, struct call *call, const struct mesh *mesh)
{
   const uint64_t vertices_B = mesh->vertex_count * sizeof(*mesh->vertices);
   const uint64_t indices_B = mesh->indexed ? mesh->triangle_count * sizeof(*mesh->triangles) : 0;
   call->input_B += vertices_B + indices_B;

   const VkAccelerationStructureGeometryTrianglesDataKHR triangles = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
      .vertexData.deviceAddress = builder->upload(builder, mesh->vertices, vertices_B),
      .vertexStride = sizeof(*mesh->vertices),
      .maxVertex = mesh->vertex_count - 1,
      .indexType = mesh->indexed ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_NONE_KHR,
      .indexData.deviceAddress =
         indices_B ? builder->upload(builder, mesh->triangles, indices_B) : 0,
   };
   return (VkAccelerationStructureGeometryKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
      .geometry.triangles = triangles,
      .flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
   };
}

VkAccelerationStructureBuildRangeInfoKHR
mesh_range(const struct mesh *mesh, uint32_t first, uint32_t count)
{
   return (VkAccelerationStructureBuildRangeInfoKHR){
      .primitiveCount = count,
      .primitiveOffset = mesh->indexed ? first * sizeof(*mesh->triangles) : 0,
      .firstVertex = mesh->indexed ? 0 : first * 3,
   };
}

void
builder_describe_mesh(struct builder *builder, struct call *call, uint32_t index,
                      const struct mesh *mesh, VkBuildAccelerationStructureFlagsKHR flags)
{
   const VkAccelerationStructureGeometryKHR geometry = builder_upload_mesh(builder, call, mesh);

   builder_describe(builder, call, index, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
                    mesh->part_count, flags);
   for (uint32_t i = 0; i < mesh->part_count; i++) {
      call->geometries[index][i] = geometry;
      call->ranges[index][i] =
         mesh_range(mesh, mesh->parts[i].first_triangle, mesh->parts[i].triangle_count);
   }
}

void
builder_describe_instances(struct builder *builder, struct call *call, uint32_t index,
                           const VkAccelerationStructureInstanceKHR *instances, uint32_t count,
                           VkBuildAccelerationStructureFlagsKHR flags)
{
   const uint64_t size_B = count * sizeof(*instances);
   const VkAccelerationStructureGeometryInstancesDataKHR data = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
      .data.deviceAddress = count ? builder->upload(builder, instances, size_B) : 0,
   };

   builder_describe(builder, call, index, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, 1, flags);
   call->input_B += size_B;
   call->ranges[index]->primitiveCount = count;
   *call->geometries[index] = (VkAccelerationStructureGeometryKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
      .geometry.instances = data,
      .flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
   };
}

/* Returns the offset of room at the end of a buffer, which grows by no more than it must. */
static uint64_t
make_room(uint64_t *buffer_B, uint64_t size_B)
{
   const uint64_t offset_B = align64(*buffer_B, ALIGNMENT_B);
   *buffer_B = offset_B + size_B;
   return offset_B;
}

void
builder_get_sizes(struct builder *builder, struct call *call)
{
   for (uint32_t i = 0; i < call->count; i++) {
      uint32_t *counts = ALLOCATE(uint32_t, call->infos[i].geometryCount);
      for (uint32_t g = 0; g < call->infos[i].geometryCount; g++)
         counts[g] = call->ranges[i][g].primitiveCount;
      call->sizes[i] = builder->get_sizes(builder, &call->infos[i], counts);
      free(counts);
   }
}

void
builder_create_structures(struct builder *builder, struct call *call)
{
   uint64_t buffer_B = 0;

   for (uint32_t i = 0; i < call->count; i++) {
      call->structures[i] = make_room(&buffer_B, call->sizes[i].accelerationStructureSize);
      call->reserved_B += call->sizes[i].accelerationStructureSize;
   }
   builder->create_structures(builder, call, buffer_B);
}

void
builder_allocate(struct builder *builder, struct call *call)
{
   builder_get_sizes(builder, call);
   builder_create_structures(builder, call);
}

void
builder_record_steps(struct builder *builder, struct call *call, uint32_t update_count,
                     const struct step *steps, uint32_t step_count)
{
   uint64_t buffer_B = 0;

   call->steps = memcpy(KEPT(builder, struct step, step_count), steps, step_count * sizeof(*steps));
   call->step_count = step_count;

   call->scratch_B = 0;
   for (uint32_t i = 0; i < call->count; i++) {
      VkAccelerationStructureBuildGeometryInfoKHR *info = &call->infos[i];
      const bool update = i < update_count;
      const uint64_t size_B =
         update ? call->sizes[i].updateScratchSize : call->sizes[i].buildScratchSize;

      info->mode = update ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                          : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR;
      info->srcAccelerationStructure = update ? info->dstAccelerationStructure : VK_NULL_HANDLE;
      info->scratchData.deviceAddress = make_room(&buffer_B, size_B);
      call->scratch_B += size_B;
   }

   const uint64_t scratch = builder->allocate_scratch(builder, MAX2(buffer_B, 1));
   for (uint32_t i = 0; i < call->count; i++)
      call->infos[i].scratchData.deviceAddress += scratch;
   builder->record(builder, call);
}

void
builder_record_build(struct builder *builder, struct call *call)
{
   builder_record_steps(builder, call, 0, &(struct step){STEP_BUILD, 0, call->count}, 1);
}

void
builder_record_update(struct builder *builder, struct call *call)
{
   builder_record_steps(builder, call, call->count, &(struct step){STEP_BUILD, 0, call->count}, 1);
}

const struct step *
call_query(const struct call *call)
{
   for (uint32_t i = 0; i < call->step_count; i++) {
      if (call->steps[i].kind == STEP_QUERY)
         return &call->steps[i];
   }
   return NULL;
}

uint64_t *
builder_read_answers(struct builder *builder, const struct call *call)
{
   uint64_t *sizes_B = ALLOCATE(uint64_t, call->count);
   const struct step *query = call_query(call);
   if (query)
      builder->read_answers(builder, sizes_B + query->first, query->count);
   return sizes_B;
}

void
builder_release(struct builder *builder)
{
   builder->release(builder);
   util_dynarray_foreach(&builder->host_allocations, void *, allocation)
      free(*allocation);
   util_dynarray_fini(&builder->host_allocations);
}
