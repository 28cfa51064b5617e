/* SPDX-License-Identifier: MIT */

#include "reference.h"

#define RAYS_A_CHECK 24

const uint8_t test_driver_uuid[GRL_UUID_B] = "a driver's UUID";

static const VkBuildAccelerationStructureFlagsKHR builder_flags[BUILDERS] = {
   [FAST] = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
   [BEST] = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
};

struct structure *
new_structure(struct gpu *gpu, struct geometry *const *geometries, uint32_t count,
              VkBuildAccelerationStructureFlagsKHR flags)
{
   struct structure *structure = rzalloc(gpu, struct structure);
   const bool top_level = count && geometries[0]->type == VK_GEOMETRY_TYPE_INSTANCES_KHR;

   structure->gpu = gpu;
   structure->geometries = ralloc_array(gpu, struct geometry *, count);
   structure->vk = ralloc_array(gpu, VkAccelerationStructureGeometryKHR, count);
   structure->ranges = ralloc_array(gpu, VkAccelerationStructureBuildRangeInfoKHR, count);
   structure->max_counts = ralloc_array(gpu, uint32_t, count);
   structure->info = (VkAccelerationStructureBuildGeometryInfoKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = top_level ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                        : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = flags | builder_flags[gpu->builder],
      .geometryCount = count,
      .pGeometries = structure->vk,
   };

   for (uint32_t i = 0; i < count; i++) {
      structure->geometries[i] = geometries[i];
      structure->max_counts[i] = geometries[i]->count;
   }
   return structure;
}

void
upload_inputs(struct structure *structure)
{
   for (uint32_t i = 0; i < structure->info.geometryCount; i++)
      upload_geometry(structure->geometries[i], &structure->vk[i], &structure->ranges[i]);
}

struct grl_sizes
query_sizes(struct structure *structure)
{
   upload_inputs(structure);
   assert_int_equal(grl_get_build_sizes(&structure->info, structure->max_counts, &structure->sizes),
                    GRL_SUCCESS);
   return structure->sizes;
}

void
reserve(struct structure *structure, uint64_t size_B)
{
   structure->storage = gpu_output(structure->gpu, "a structure", size_B);
   structure->address = structure->storage->address;
   structure->size_B = size_B;
}

static void
make_indirect(struct structure *structure, struct grl_build *build)
{
   struct padded_range {
      VkAccelerationStructureBuildRangeInfoKHR range;
      uint32_t padding;
   };
   const uint32_t count = structure->info.geometryCount;
   struct padded_range *ranges = ralloc_array(structure->gpu, struct padded_range, count);

   for (uint32_t i = 0; i < count; i++)
      ranges[i] = (struct padded_range){structure->ranges[i], UINT32_MAX};

   build->ranges = NULL;
   build->indirect_ranges =
      gpu_input(structure->gpu, "ranges", ranges, count * sizeof(*ranges))->address;
   build->indirect_stride_B = sizeof(*ranges);
   build->max_primitive_counts = structure->max_counts;
}

/* source is 0 for a build. */
static struct grl_build
prepare(struct structure *structure, uint64_t source)
{
   const struct grl_sizes sizes = query_sizes(structure);
   const uint64_t scratch_B = source ? sizes.update_scratch_B : sizes.build_scratch_B;

   if (!structure->address)
      reserve(structure, sizes.structure_B);
   structure->info.mode = source ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                                 : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR;
   structure->scratch = gpu_output(structure->gpu, "scratch", scratch_B);
   structure->info.scratchData.deviceAddress = structure->scratch->address;

   struct grl_build build = {
      .info = &structure->info,
      .destination = structure->address,
      .source = source,
      .ranges = structure->ranges,
   };
   if (structure->indirect)
      make_indirect(structure, &build);
   return build;
}

struct grl_build
prepare_build(struct structure *structure)
{
   return prepare(structure, 0);
}

struct grl_build
prepare_update(struct structure *structure, const struct structure *source)
{
   return prepare(structure, source->address);
}

void
record_builds(struct gpu *gpu, const struct grl_build *builds, uint32_t count)
{
   assert_int_equal(grl_cmd_build(gpu_commands(gpu), builds, count), GRL_SUCCESS);
}

uint8_t *
stored_bytes(const struct structure *structure)
{
   return structure->storage->data + (structure->address - structure->storage->address);
}

bool
is_valid(struct structure *structure)
{
   const struct host_memory memory = gpu_memory(structure->gpu);
   const struct build_inputs inputs = {&structure->info, structure->ranges, &memory};

   return validate_structure(stored_bytes(structure), structure->size_B, &inputs,
                             &structure->validation);
}

void
expect_valid(struct structure *structure)
{
   expect(is_valid(structure), "%s of %u primitives, with flags 0x%x: %s",
          structure->info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR ? "update"
                                                                                  : "build",
          structure->info.geometryCount ? structure->ranges[0].primitiveCount : 0,
          structure->info.flags, structure->validation.error);
}

void
check(struct structure *structure)
{
   expect_valid(structure);
   compare_hits(structure, BRUTE_FORCE, RAYS_A_CHECK);
}

void
build_together(struct structure *const *structures, uint32_t count)
{
   struct gpu *gpu = structures[0]->gpu;
   struct grl_build *builds = ralloc_array(gpu, struct grl_build, count);

   for (uint32_t i = 0; i < count; i++)
      builds[i] = prepare_build(structures[i]);
   record_builds(gpu, builds, count);
   gpu_run(gpu);
   for (uint32_t i = 0; i < count; i++)
      check(structures[i]);
}

struct structure *
build(struct structure *structure)
{
   build_together(&structure, 1);
   return structure;
}

struct structure *
build_geometry(struct geometry *geometry, VkBuildAccelerationStructureFlagsKHR flags)
{
   return build(new_structure(geometry->gpu, &geometry, 1, flags));
}

struct structure *
build_untraced(struct structure *structure, bool as_update)
{
   const struct grl_build build = prepare(structure, as_update ? structure->address : 0);

   record_builds(structure->gpu, &build, 1);
   gpu_run(structure->gpu);
   expect_valid(structure);
   return structure;
}

void
deform_all(struct structure *structure)
{
   for (uint32_t i = 0; i < structure->info.geometryCount; i++)
      deform(structure->geometries[i]);
}

static void
run_update(struct structure *structure, const struct structure *source)
{
   const struct grl_build build = prepare_update(structure, source);

   record_builds(structure->gpu, &build, 1);
   gpu_run(structure->gpu);
}

void
update(struct structure *structure)
{
   run_update(structure, structure);
   check(structure);
}

/* Returns the structure as it was, whose storage no batch may now change. */
static struct structure
leave_storage(struct structure *structure)
{
   const struct structure old = *structure;

   old.storage->writable = false;
   structure->address = 0;
   return old;
}

void
update_elsewhere(struct structure *structure)
{
   const struct structure old = leave_storage(structure);

   run_update(structure, &old);
   gpu_free(structure->gpu, old.storage);
   check(structure);
}

uint64_t
query(const struct structure *structure, enum grl_query query)
{
   struct gpu *gpu = structure->gpu;
   struct buffer *buffer = gpu_output(gpu, "a query", sizeof(uint64_t));

   assert_int_equal(grl_cmd_query(gpu_commands(gpu), query, structure->address, buffer->address),
                    GRL_SUCCESS);
   gpu_run(gpu);

   const uint64_t result = *(uint64_t *)buffer->data;
   gpu_free(gpu, buffer);
   return result;
}

void
move_by_copy(struct structure *structure, enum grl_query size)
{
   struct gpu *gpu = structure->gpu;
   const struct structure old = leave_storage(structure);

   reserve(structure, query(&old, size));
   assert_int_equal(grl_cmd_copy(gpu_commands(gpu), old.address, structure->address), GRL_SUCCESS);
   gpu_run(gpu);
   gpu_free(gpu, old.storage);
   check(structure);
}

struct buffer *
serialize(const struct structure *structure)
{
   struct gpu *gpu = structure->gpu;
   const uint64_t size_B = SERIALIZED_OFFSET_B + query(structure, GRL_QUERY_SERIALIZED_SIZE);
   struct buffer *buffer = gpu_output(gpu, "serialized data", size_B);

   assert_int_equal(grl_cmd_serialize(gpu_commands(gpu), structure->address,
                                      buffer->address + SERIALIZED_OFFSET_B, test_driver_uuid),
                    GRL_SUCCESS);
   gpu_run(gpu);
   assert_int_equal(*(uint64_t *)buffer->data, UINT64_MAX);
   return buffer;
}

void
deserialize(struct structure *structure, const void *data)
{
   struct gpu *gpu = structure->gpu;
   const struct grl_serialized_header *header = data;
   const uint64_t size_B = SERIALIZED_OFFSET_B + header->serialized_size_B;
   uint8_t *bytes = rzalloc_size(gpu, size_B);
   uint64_t *addresses = (uint64_t *)(bytes + SERIALIZED_OFFSET_B + sizeof(*header));

   memcpy(bytes + SERIALIZED_OFFSET_B, data, header->serialized_size_B);
   for (uint32_t i = 0; i < header->instance_count; i++) {
      const struct structure *target = instance_at(structure->geometries[0], i)->target;
      addresses[i] = target ? target->address : 0;
   }

   struct buffer *input = gpu_input(gpu, "data to deserialize", bytes, size_B);
   reserve(structure, header->structure_size_B);
   assert_int_equal(
      grl_cmd_deserialize_sized(gpu_commands(gpu), input->address + SERIALIZED_OFFSET_B,
                                structure->address, gpu->seed % 2 ? 0 : structure->size_B),
      GRL_SUCCESS);
   gpu_run(gpu);
   gpu_free(gpu, input);
   ralloc_free(bytes);

   upload_inputs(structure);
   check(structure);
}

void
move_by_serializing(struct structure *structure)
{
   const struct structure old = leave_storage(structure);
   struct buffer *data = serialize(&old);

   deserialize(structure, data->data + SERIALIZED_OFFSET_B);
   gpu_free(structure->gpu, data);
   gpu_free(structure->gpu, old.storage);
}
