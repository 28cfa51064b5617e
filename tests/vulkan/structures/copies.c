/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "tests.h"

#define COMPACTED_SIZE  VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR
#define CURRENT_SIZE    VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR
#define SERIALIZED_SIZE VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR
#define POINTER_COUNT   VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR

/* As the specification lays it out. */
struct serialized {
   uint8_t driver_uuid[VK_UUID_SIZE], compatibility[VK_UUID_SIZE];
   uint64_t serialized_size_B, structure_size_B, pointer_count;
   VkDeviceAddress pointers[];
};

/* Ends and runs the commands. The host's result and the GPU's copy of it must agree. */
static uint64_t
run_with_query(VkCommandBuffer commands, VkQueryType type, const struct structure *structure)
{
   const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type,
                                       .queryCount = 3};
   VkQueryPool pool;
   CHECK(vkCreateQueryPool(device, &info, NULL, &pool));
   destroy_later(VK_OBJECT_TYPE_QUERY_POOL, pool);

   uint64_t results[2];
   const VkAccelerationStructureKHR handles[] = {handle_of(structure), handle_of(structure)};
   const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
   const struct buffer copy = create_buffer(sizeof(results), NULL);
   vkCmdResetQueryPool(commands, pool, 0, 3);
   VK(CmdWriteAccelerationStructuresPropertiesKHR)(commands, 2, handles, type, pool, 1);
   vkCmdCopyQueryPoolResults(commands, pool, 1, 2, copy.handle, 0, sizeof(*results), flags);
   run(commands);

   CHECK(
      vkGetQueryPoolResults(device, pool, 1, 2, sizeof(results), results, sizeof(*results), flags));
   assert_int_equal(results[0], results[1]);
   assert_memory_equal(results, copy.map, sizeof(results));
   return results[0];
}

static uint64_t
query(VkQueryType type, const struct structure *structure)
{
   return run_with_query(begin_commands(), type, structure);
}

static void
record_copy(VkCommandBuffer commands, const struct structure *from, const struct structure *to,
            VkCopyAccelerationStructureModeKHR mode)
{
   const VkCopyAccelerationStructureInfoKHR info = {
      VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, NULL, handle_of(from), handle_of(to),
      mode};
   VK(CmdCopyAccelerationStructureKHR)(commands, &info);
   structure_barrier(commands, VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR);
}

static void
wipe(const struct structure *structure)
{
   memset(structure->storage.map, POISON, structure->storage.size_B);
}

static void
copy_a_copy_and_trace(UNUSED void **state)
{
   struct structure *bottom = built(make_triangles(1, 30, 0));
   const struct structure *top = built(make_instances(100, &bottom, 1, 0));
   const struct structure *first = make_twin(top, top->storage.size_B);
   struct structure *second = make_twin(top, top->storage.size_B);

   VkCommandBuffer commands = begin_commands();
   record_copy(commands, top, first, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
   record_copy(commands, first, second, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
   const struct rays *rays = bind_rays(commands, second);
   record_rays(commands);
   run(commands);
   assert_int_equal(compare_hits(rays), RAY_COUNT);

   wipe(top);
   wipe(first);
   check_structure(second);
}

/* On i915, anv's own copy of u_trace's timestamps faults for any other kind of command buffer. */
static void
copy_in_a_one_time_submission(UNUSED void **state)
{
   const struct structure *original = make_triangles(1, MANY, 0);
   const struct structure *clone = make_twin(original, original->storage.size_B);

   VkCommandBuffer commands = begin_commands_with(
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL);
   record_build(commands, original);
   record_copy(commands, original, clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
   run(commands);
   assert_memory_equal(clone->storage.map, original->storage.map, MANY * sizeof(float[3][3]));
}

struct structure *
build_and_compact(const struct structure *structure)
{
   VkCommandBuffer commands = begin_commands();
   record_build(commands, structure);
   const uint64_t size_B = run_with_query(commands, COMPACTED_SIZE, structure);
   assert_in_range(size_B, 1, structure->storage.size_B - 1);

   struct structure *compacted = make_twin(structure, size_B);
   commands = begin_commands();
   record_copy(commands, structure, compacted, VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
   assert_in_range(run_with_query(commands, CURRENT_SIZE, compacted), 1, size_B);
   wipe(structure);
   return compacted;
}

static void
copy_compacts(UNUSED void **state)
{
   check_structure(build_and_compact(make_triangles(1, MANY, COMPACTABLE)));
}

static void
copy_compacts_and_can_still_be_updated(UNUSED void **state)
{
   struct structure *compacted =
      build_and_compact(make_triangles(1, 300, COMPACTABLE | ALLOW_UPDATE));
   scatter(compacted);

   VkCommandBuffer commands = begin_commands();
   record_update(commands, compacted, compacted);
   run(commands);
   check_structure(compacted);
}

static struct buffer
serialize(const struct structure *structure)
{
   const struct buffer data = create_buffer(query(SERIALIZED_SIZE, structure), NULL);
   const VkCopyAccelerationStructureToMemoryInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
      .src = handle_of(structure),
      .dst.deviceAddress = data.address,
      .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
   };
   VkCommandBuffer commands = begin_commands();
   VK(CmdCopyAccelerationStructureToMemoryKHR)(commands, &info);
   run(commands);

   const struct serialized *header = data.map;
   assert_int_equal(header->serialized_size_B, data.size_B);
   assert_int_equal(header->pointer_count, query(POINTER_COUNT, structure));
   return data;
}

static struct structure *
deserialize_into(struct structure *structure, struct buffer data)
{
   const VkCopyMemoryToAccelerationStructureInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
      .src.deviceAddress = data.address,
      .dst = handle_of(structure),
      .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
   };
   VkCommandBuffer commands = begin_commands();
   VK(CmdCopyMemoryToAccelerationStructureKHR)(commands, &info);
   run(commands);
   return structure;
}

static struct structure *
deserialize(const struct structure *original, struct buffer data)
{
   const struct serialized *header = data.map;
   return deserialize_into(make_twin(original, header->structure_size_B), data);
}

/* As vkd3d-proton does, which gives each structure all the rest of its buffer. */
static void
serialize_and_restore_into_far_more_room(UNUSED void **state)
{
   const struct structure *original = built(make_triangles(1, 40, 0));
   check_structure(deserialize_into(make_twin(original, 256 << 20), serialize(original)));
}

static void
serialize_both_levels_and_move_them(UNUSED void **state)
{
   struct structure *bottoms[] = {built(make_triangles(1, 40, 0)), built(make_triangles(2, 9, 0))};
   const struct structure *top = built(make_instances(9, bottoms, 2, 0));

   const struct buffer top_data = serialize(top);
   struct serialized *header = top_data.map;
   assert_int_equal(header->pointer_count, 9);

   for (size_t i = 0; i < ARRAY_SIZE(bottoms); i++) {
      const struct buffer data = serialize(bottoms[i]);
      assert_int_equal(((const struct serialized *)data.map)->pointer_count, 0);

      const VkDeviceAddress moved = address_of(deserialize(bottoms[i], data));
      wipe(bottoms[i]);
      for (uint64_t k = 0; k < header->pointer_count; k++) {
         if (header->pointers[k] == address_of(bottoms[i]))
            header->pointers[k] = moved;
      }
   }
   wipe(top);
   check_structure(deserialize(top, top_data));
}

static bool
is_compatible(const uint8_t *version)
{
   const VkAccelerationStructureVersionInfoKHR info = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_VERSION_INFO_KHR, NULL, version};
   VkAccelerationStructureCompatibilityKHR answer;
   VK(GetDeviceAccelerationStructureCompatibilityKHR)(device, &info, &answer);
   return answer == VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR;
}

static void
serialize_names_the_driver_and_the_format(UNUSED void **state)
{
   VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
   VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
   vkGetPhysicalDeviceProperties2(physical_device, &properties);

   uint8_t *version = serialize(built(make_triangles(1, 1, 0))).map;
   assert_memory_equal(version, ids.driverUUID, VK_UUID_SIZE);
   assert_true(is_compatible(version));

   for (unsigned i = 0; i < 2 * VK_UUID_SIZE; i++) {
      version[i] ^= 1;
      assert_false(is_compatible(version));
      version[i] ^= 1;
   }
}

static const struct CMUnitTest tests[] = {
   TEST(copy_a_copy_and_trace),
   TEST(copy_in_a_one_time_submission),
   TEST(copy_compacts),
   TEST(copy_compacts_and_can_still_be_updated),
   TEST(serialize_and_restore_into_far_more_room),
   TEST(serialize_both_levels_and_move_them),
   TEST(serialize_names_the_driver_and_the_format),
};

const struct test_list copy_tests = {tests, ARRAY_SIZE(tests)};
