/* SPDX-License-Identifier: MIT */

#include "mesh_build.h"

#include "base/fail.h"
#include "base/files.h"

static void
describe_parts(struct mesh_build *build)
{
   const struct mesh *mesh = build->mesh;
   const VkAccelerationStructureGeometryKHR geometry = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
      .geometry.triangles =
         {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = build->vertices.address,
            .vertexStride = sizeof(*mesh->vertices),
            .maxVertex = mesh->vertex_count - 1,
            .indexType = mesh->indexed ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_NONE_KHR,
            .indexData.deviceAddress = build->indices.address,
         },
      .flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
   };

   for (uint32_t i = 0; i < mesh->part_count; i++) {
      const struct mesh_part *part = &mesh->parts[i];

      build->geometries[i] = geometry;
      build->ranges[i].primitiveCount = part->triangle_count;
      if (mesh->indexed)
         build->ranges[i].primitiveOffset = part->first_triangle * sizeof(*mesh->triangles);
      else
         build->ranges[i].firstVertex = part->first_triangle * 3;
   }
}

static void
query_sizes(struct mesh_build *build)
{
   uint32_t *counts = ALLOCATE(uint32_t, build->info.geometryCount);

   for (uint32_t i = 0; i < build->info.geometryCount; i++)
      counts[i] = build->ranges[i].primitiveCount;
   device_check_result(build->device, grl_get_build_sizes(&build->info, counts, &build->sizes));
   free(counts);
}

struct mesh_build *
mesh_build_create(const struct device *device, const struct mesh *mesh,
                  VkBuildAccelerationStructureFlagsKHR flags,
                  VkBuildAccelerationStructureModeKHR mode)
{
   const bool update = mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
   struct mesh_build *build = ALLOCATE(struct mesh_build, 1);

   build->device = device;
   build->mesh = mesh;
   build->vertices = device_buffer(device, "vertices", mesh->vertex_count * sizeof(*mesh->vertices),
                                   mesh->vertices);
   if (mesh->indexed) {
      build->indices = device_buffer(
         device, "indices", mesh->triangle_count * sizeof(*mesh->triangles), mesh->triangles);
   }

   build->geometries = ALLOCATE(VkAccelerationStructureGeometryKHR, mesh->part_count);
   build->ranges = ALLOCATE(VkAccelerationStructureBuildRangeInfoKHR, mesh->part_count);
   describe_parts(build);

   build->info = (VkAccelerationStructureBuildGeometryInfoKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = flags,
      .mode = mode,
      .geometryCount = mesh->part_count,
      .pGeometries = build->geometries,
   };
   query_sizes(build);

   const uint64_t scratch_B = update ? build->sizes.update_scratch_B : build->sizes.build_scratch_B;
   build->structure = device_buffer(device, "structure", build->sizes.structure_B, NULL);
   build->scratch = device_buffer(device, "scratch", MAX2(scratch_B, 1), NULL);
   build->info.scratchData.deviceAddress = build->scratch.address;

   build->build = (struct grl_build){
      .info = &build->info,
      .destination = build->structure.address,
      .source = update ? build->structure.address : 0,
      .ranges = build->ranges,
   };
   return build;
}

void
mesh_build_destroy(struct mesh_build *build)
{
   struct runner *runner = build->device->runner;

   runner_buffer_destroy(runner, &build->vertices);
   runner_buffer_destroy(runner, &build->indices);
   runner_buffer_destroy(runner, &build->structure);
   runner_buffer_destroy(runner, &build->scratch);
   free(build->geometries);
   free(build->ranges);
   free(build);
}

static bool
validate_result(struct mesh_build *build)
{
   const struct mesh *mesh = build->mesh;
   const struct host_range ranges[] = {
      {build->vertices.address, build->vertices.size_B, (const uint8_t *)mesh->vertices},
      {build->indices.address, build->indices.size_B, (const uint8_t *)mesh->triangles},
   };
   const struct host_memory memory = {ranges, ARRAY_SIZE(ranges)};
   const struct build_inputs inputs = {&build->info, build->ranges, &memory};

   struct grl_header *header =
      device_read(build->device, build->structure.address, sizeof(*header));
   const uint64_t size_B = CLAMP(header->size_B, GRL_ROOT_OFFSET_B, build->structure.size_B);
   void *structure = device_read(build->device, build->structure.address, size_B);
   const bool valid = validate_structure(structure, size_B, &inputs, &build->validation);

   free(structure);
   free(header);
   return valid;
}

bool
mesh_build_run(struct mesh_build *build)
{
   struct runner_batch *batch = device_batch(build->device);

   device_check_result(build->device,
                       grl_cmd_build(runner_batch_commands(batch), &build->build, 1));
   build->result = device_run(build->device, batch);
   return validate_result(build);
}

struct mesh_build *
build_mesh(const struct device *device, const struct mesh *mesh,
           VkBuildAccelerationStructureFlagsKHR flags)
{
   struct mesh_build *build =
      mesh_build_create(device, mesh, flags, VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR);

   if (!mesh_build_run(build))
      fail("%s: the build is not valid: %s", device->subject, build->validation.error);
   return build;
}

void
mesh_build_save(const struct mesh_build *build, const char *path)
{
   const struct device *device = build->device;
   const uint64_t size_B = sizeof(struct grl_serialized_header) + build->validation.header.size_B;
   struct runner_buffer data = device_buffer(device, "serialized structure", size_B, NULL);
   struct runner_batch *batch = device_batch(device);
   struct as_file file;

   device_check_result(device,
                       grl_cmd_serialize(runner_batch_commands(batch), build->structure.address,
                                         data.address, as_file_driver_uuid));
   device_run(device, batch);

   if (!as_file_parse(device_read(device, data.address, size_B), size_B, &file))
      fail("%s: the serialized structure is not valid: %s", device->subject, file.validation.error);
   write_file(path, file.serialized, file.size_B);

   as_file_finish(&file);
   runner_buffer_destroy(device->runner, &data);
}

void
device_deserialize(const struct device *device, const struct as_file *file, uint64_t address)
{
   struct runner_buffer data =
      device_buffer(device, "serialized structure", file->size_B, file->serialized);
   struct runner_batch *batch = device_batch(device);

   device_check_result(device,
                       grl_cmd_deserialize(runner_batch_commands(batch), data.address, address));
   device_run(device, batch);
   runner_buffer_destroy(device->runner, &data);
}
