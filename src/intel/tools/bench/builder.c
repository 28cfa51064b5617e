/* SPDX-License-Identifier: MIT */

#include "util/u_math.h"

#include "base/fail.h"
#include "builder.h"

/* What Vulkan asks of a structure, and the most that it may ask of scratch. */
#define ALIGNMENT_B 256

const char *const work_names[WORK_COUNT] = {"sah", "fast", "update"};

static const VkBuildAccelerationStructureFlagsKHR work_flags[WORK_COUNT] = {
   [WORK_SAH] = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
   [WORK_FAST] = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
   [WORK_UPDATE] = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
                   VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR,
};

static void *
keep(struct builder *builder, void *allocation)
{
   return *APPEND(&builder->host_allocations, void *) = allocation;
}

static struct call *
create_call(struct builder *builder, VkAccelerationStructureTypeKHR type, uint32_t count,
            uint32_t primitives, enum work work)
{
   struct call *call = keep(builder, ALLOCATE(struct call, 1));
   *call = (struct call){
      .count = count,
      .geometry.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometry.flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
      .infos = keep(builder, ALLOCATE(VkAccelerationStructureBuildGeometryInfoKHR, count)),
      .ranges = keep(builder, ALLOCATE(VkAccelerationStructureBuildRangeInfoKHR, count)),
      .structures = keep(builder, ALLOCATE(uint64_t, count)),
   };

   for (uint32_t i = 0; i < count; i++) {
      call->ranges[i].primitiveCount = primitives;
      call->infos[i] = (VkAccelerationStructureBuildGeometryInfoKHR){
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
         .type = type,
         .flags = work_flags[work] | builder->flags,
         .geometryCount = 1,
         .pGeometries = &call->geometry,
      };
   }
   return call;
}

static void
assign_scratch(struct builder *builder, struct call *call, uint64_t size_B)
{
   const uint64_t stride_B = align64(size_B, ALIGNMENT_B);
   const uint64_t scratch = builder->allocate_scratch(builder, call->count * stride_B);
   for (uint32_t i = 0; i < call->count; i++)
      call->infos[i].scratchData.deviceAddress = scratch + i * stride_B;
   call->scratch_B = call->count * size_B;
}

/* Before an update, the geometry's input is pointed at moved data. */
static void
record_work(struct builder *builder, struct call *call, VkDeviceAddress *input, uint64_t moved)
{
   const VkAccelerationStructureBuildSizesInfoKHR sizes = builder->get_sizes(builder, call);
   call->reserved_B = call->count * sizes.accelerationStructureSize;
   builder->create_structures(builder, call, align64(sizes.accelerationStructureSize, ALIGNMENT_B));
   assign_scratch(builder, call, sizes.buildScratchSize);
   builder->record(builder, call);
   if (!moved)
      return;

   builder->run(builder);
   *input = moved;
   for (uint32_t i = 0; i < call->count; i++) {
      call->infos[i].mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
      call->infos[i].srcAccelerationStructure = call->infos[i].dstAccelerationStructure;
   }
   assign_scratch(builder, call, sizes.updateScratchSize);
   builder->record(builder, call);
}

static struct call *
prepare_triangles(struct builder *builder, const struct workload *workload, enum work work)
{
   const struct mesh *mesh = workload->mesh;
   const uint32_t count = MAX2(workload->slice_count, 1);
   const uint32_t triangles =
      workload->slice_count ? workload->slice_triangles : mesh->triangle_count;
   struct call *call =
      create_call(builder, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, count, triangles, work);

   const uint64_t vertices_B = mesh->vertex_count * sizeof(*mesh->vertices);
   const uint64_t indices_B = mesh->indexed ? mesh->triangle_count * sizeof(*mesh->triangles) : 0;
   call->input_B = (vertices_B + indices_B) * count * triangles / mesh->triangle_count;

   VkAccelerationStructureGeometryTrianglesDataKHR *data = &call->geometry.geometry.triangles;
   call->geometry.geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR;
   *data = (VkAccelerationStructureGeometryTrianglesDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
      .vertexData.deviceAddress = builder->upload(builder, mesh->vertices, vertices_B),
      .vertexStride = sizeof(*mesh->vertices),
      .maxVertex = mesh->vertex_count - 1,
      .indexType = mesh->indexed ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_NONE_KHR,
      .indexData.deviceAddress =
         indices_B ? builder->upload(builder, mesh->triangles, indices_B) : 0,
   };

   const uint32_t triangle_B = mesh->indexed ? sizeof(*mesh->triangles) : 3 * data->vertexStride;
   for (uint32_t i = 0; i < count; i++)
      call->ranges[i].primitiveOffset = i * triangles * triangle_B;

   const uint64_t moved =
      work == WORK_UPDATE
         ? builder->upload(builder, keep(builder, moved_vertices(mesh)), vertices_B)
         : 0;
   record_work(builder, call, &data->vertexData.deviceAddress, moved);
   return call;
}

/* Keeps both arrays until the release. Only an update has moved instances. */
static struct call *
prepare_instances(struct builder *builder, VkAccelerationStructureInstanceKHR *instances,
                  VkAccelerationStructureInstanceKHR *moved, uint32_t count, enum work work)
{
   struct call *call =
      create_call(builder, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, 1, count, work);
   call->input_B = count * sizeof(*instances);

   VkAccelerationStructureGeometryInstancesDataKHR *data = &call->geometry.geometry.instances;
   call->geometry.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR;
   *data = (VkAccelerationStructureGeometryInstancesDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
      .data.deviceAddress = builder->upload(builder, keep(builder, instances), call->input_B),
   };

   record_work(builder, call, &data->data.deviceAddress,
               moved ? builder->upload(builder, keep(builder, moved), call->input_B) : 0);
   return call;
}

struct call *
builder_prepare_top(struct builder *builder, const struct call *bottom)
{
   VkAccelerationStructureInstanceKHR *instances =
      ALLOCATE(VkAccelerationStructureInstanceKHR, bottom->count);
   for (uint32_t i = 0; i < bottom->count; i++) {
      instances[i] = (VkAccelerationStructureInstanceKHR){
         .transform.matrix = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
         .mask = 0xff,
         .accelerationStructureReference = bottom->structures[i],
      };
   }
   return prepare_instances(builder, instances, NULL, bottom->count, WORK_SAH);
}

struct call *
builder_prepare(struct builder *builder, const struct workload *workload, enum work work)
{
   if (!workload->instance_count)
      return prepare_triangles(builder, workload, work);

   const uint64_t bottom = prepare_triangles(builder, workload, WORK_SAH)->structures[0];
   builder->run(builder);
   return prepare_instances(builder, workload_instances(workload, bottom, false),
                            work == WORK_UPDATE ? workload_instances(workload, bottom, true) : NULL,
                            workload->instance_count, work);
}

void
builder_release(struct builder *builder)
{
   builder->release(builder);
   util_dynarray_foreach(&builder->host_allocations, void *, allocation)
      free(*allocation);
   util_dynarray_fini(&builder->host_allocations);
}
