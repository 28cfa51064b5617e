/* SPDX-License-Identifier: MIT */

/* What may go wrong when a batch jumps, and keeps state of its own. */

#include <stdlib.h>
#include <string.h>

#include "tests.h"
#include "util/u_math.h"

/* A build that loops, but is quick. */
static struct structure *
make_looping_build(void)
{
   return make_triangles(1, 700, FAST_TRACE);
}

/* A secondary builds the bottom; the primary must get control back to do the rest. */
static void
check_secondary(struct structure *bottom, VkCommandBufferUsageFlags usage, unsigned calls)
{
   VkCommandBuffer secondary = begin_commands_with(VK_COMMAND_BUFFER_LEVEL_SECONDARY, usage, NULL);
   record_build(secondary, bottom);
   CHECK(vkEndCommandBuffer(secondary));

   VkCommandBuffer primary = begin_commands();
   for (unsigned i = 0; i < calls; i++)
      vkCmdExecuteCommands(primary, 1, &secondary);

   const struct structure *top = make_instances(2, &bottom, 1, 0);
   record_build(primary, top);
   const struct rays *rays = bind_rays(primary, top);
   record_rays(primary);
   run(primary);
   assert_int_equal(compare_hits(rays), RAY_COUNT);
}

static void
secondary_builds(UNUSED void **state)
{
   check_secondary(make_triangles(1, 10, 0), 0, 1);
   check_secondary(make_looping_build(), 0, 1);
}

static void
secondary_for_simultaneous_use_builds_twice(UNUSED void **state)
{
   check_secondary(make_looping_build(), VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, 2);
}

/* The table of so many geometries gets a buffer object to itself. */
static void
secondary_keeps_its_tables_resident(UNUSED void **state)
{
   check_secondary(make_triangles(600, 1, 0), 0, 1);
}

/* anv's first batch buffer holds 8 KiB. Padding moves its end through the build. */
static void
batch_chains_anywhere_in_a_build(UNUSED void **state)
{
   enum {
      EVENT_COMMAND_B = 24,
      FIRST_BATCH_B = 8192,
      STEP_B = 700
   };

   VkEvent event;
   CHECK(vkCreateEvent(device, &(VkEventCreateInfo){VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, NULL,
                       &event));
   destroy_later(VK_OBJECT_TYPE_EVENT, event);

   for (unsigned padding_B = FIRST_BATCH_B / 2; padding_B < FIRST_BATCH_B; padding_B += STEP_B) {
      struct structure *structure = make_looping_build();
      VkCommandBuffer commands = begin_commands();
      for (unsigned i = 0; i < padding_B / EVENT_COMMAND_B; i++)
         vkCmdResetEvent(commands, event, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT);
      record_build(commands, structure);
      run(commands);
      check_structure(structure);
   }
}

/* The builds must run whatever the condition, and the dispatch after them must
 * still obey it, with the pipeline and constants that were bound before.
 */
static void
conditional_rendering_skips_only_the_dispatch(UNUSED void **state)
{
   for (uint32_t condition = 0; condition < 2; condition++) {
      struct structure *bottom = make_looping_build();
      struct structure *top = make_instances(1, &bottom, 1, 0);
      const VkConditionalRenderingBeginInfoEXT info = {
         .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
         .buffer = create_buffer(sizeof(condition), &condition).handle,
      };

      VkCommandBuffer commands = begin_commands();
      const struct rays *rays = bind_rays(commands, top);
      VK(CmdBeginConditionalRenderingEXT)(commands, &info);
      record_build(commands, bottom);
      record_build(commands, top);
      record_rays(commands);
      VK(CmdEndConditionalRenderingEXT)(commands);
      run(commands);

      if (condition) {
         assert_int_equal(compare_hits(rays), RAY_COUNT);
      } else {
         assert_int_equal(*(const uint8_t *)rays->hits.map, POISON);
         check_structure(top);
      }
   }
}

static void
resubmission_builds_from_the_new_input(UNUSED void **state)
{
   struct structure *structures[] = {
      make_triangles(1, 30, 0),
      make_triangles(1, MANY, FAST_TRACE),
      make_triangles(1, MANY, FAST_BUILD),
   };
   struct structure *updated = built(make_triangles(1, 200, ALLOW_UPDATE));

   VkCommandBuffer commands = begin_commands();
   for (size_t i = 0; i < ARRAY_SIZE(structures); i++)
      record_build(commands, structures[i]);
   record_update(commands, updated, updated);
   end_commands(commands);

   for (unsigned submission = 0; submission < 2; submission++) {
      for (size_t i = 0; i < ARRAY_SIZE(structures); i++)
         scatter(structures[i]);
      scatter(updated);
      submit(commands);
      for (size_t i = 0; i < ARRAY_SIZE(structures); i++)
         check_structure(structures[i]);
      check_structure(updated);
   }
}

static int allocations_left;

static void *
allocate_until_refused(UNUSED void *data, size_t size_B, size_t alignment,
                       UNUSED VkSystemAllocationScope scope)
{
   return allocations_left-- > 0 ? aligned_alloc(alignment, align64(size_B, alignment)) : NULL;
}

static void *
reallocate_until_refused(UNUSED void *data, void *memory, size_t size_B, UNUSED size_t alignment,
                         UNUSED VkSystemAllocationScope scope)
{
   return allocations_left-- > 0 ? realloc(memory, size_B) : NULL;
}

static void
release(UNUSED void *data, void *memory)
{
   free(memory);
}

static void
running_out_of_memory_fails_the_recording(UNUSED void **state)
{
   static const VkAllocationCallbacks allocator = {NULL, allocate_until_refused,
                                                   reallocate_until_refused, release};
   const struct structure *structure = make_looping_build();

   int allowed = 0;
   for (;; allowed++) {
      allocations_left = INT32_MAX;
      VkCommandBuffer commands =
         begin_commands_with(VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0, &allocator);
      allocations_left = allowed;
      for (unsigned i = 0; i < 12; i++)
         record_build(commands, structure);

      const VkResult result = vkEndCommandBuffer(commands);
      if (allocations_left >= 0) {
         CHECK(result);
         break;
      }
      assert_int_equal(result, VK_ERROR_OUT_OF_HOST_MEMORY);
   }
   assert_true(allowed > 1);
}

/* For a device that drops its batches: every call must succeed. */
static void
recording_and_submitting_succeed(UNUSED void **state)
{
   struct structure *bottoms[] = {
      make_triangles(1, 10, ALLOW_UPDATE),
      make_looping_build(),
      make_boxes(700, FAST_BUILD),
   };

   VkCommandBuffer commands = begin_commands();
   for (size_t i = 0; i < ARRAY_SIZE(bottoms); i++)
      record_build(commands, bottoms[i]);
   record_update(commands, bottoms[0], bottoms[0]);
   record_build(commands, make_instances(3, bottoms, ARRAY_SIZE(bottoms), 0));
   run(commands);
}

#define CALLS 6

/* The calls' descriptions are gone before anything is recorded of them. */
static void
record_calls(VkCommandBuffer commands, struct structure **bottoms, size_t count)
{
   for (size_t i = 0; i < count; i++) {
      bottoms[i] = make_looping_build();
      VkAccelerationStructureGeometryKHR geometry = *bottoms[i]->geometries;
      VkAccelerationStructureBuildRangeInfoKHR range = *bottoms[i]->ranges;
      VkAccelerationStructureBuildGeometryInfoKHR info = bottoms[i]->info;
      info.pGeometries = &geometry;
      VK(CmdBuildAccelerationStructuresKHR)
      (commands, 1, &info, &(const VkAccelerationStructureBuildRangeInfoKHR *){&range});
      explicit_bzero(&geometry, sizeof(geometry));
      explicit_bzero(&range, sizeof(range));
      explicit_bzero(&info, sizeof(info));
   }
}

static void
calls_without_barriers_end_with_the_commands(UNUSED void **state)
{
   struct structure *bottoms[CALLS];
   VkCommandBuffer commands = begin_commands();

   record_calls(commands, bottoms, CALLS);
   CHECK(vkEndCommandBuffer(commands));
   submit(commands);
   for (size_t i = 0; i < CALLS; i++)
      check_structure(bottoms[i]);
}

/* The update of each reads what its build wrote. */
static void
calls_are_ordered_by_an_event_or_a_secondary(UNUSED void **state)
{
   const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
   const VkMemoryBarrier memory = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
   VkEvent event;
   CHECK(vkCreateEvent(device, &(VkEventCreateInfo){VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, NULL,
                       &event));
   destroy_later(VK_OBJECT_TYPE_EVENT, event);

   VkCommandBuffer secondary = begin_commands_with(VK_COMMAND_BUFFER_LEVEL_SECONDARY, 0, NULL);
   barrier(secondary);
   CHECK(vkEndCommandBuffer(secondary));

   for (unsigned by_event = 0; by_event < 2; by_event++) {
      struct structure *source = make_triangles(1, 700, ALLOW_UPDATE);
      struct structure *updated = make_twin(source, source->sizes.accelerationStructureSize);
      const VkAccelerationStructureBuildRangeInfoKHR *ranges = source->ranges;
      VkCommandBuffer commands = begin_commands();

      VK(CmdBuildAccelerationStructuresKHR)(commands, 1, &source->info, &ranges);
      if (by_event) {
         vkCmdSetEvent(commands, event, stage);
         vkCmdWaitEvents(commands, 1, &event, stage, stage, 1, &memory, 0, NULL, 0, NULL);
      } else {
         vkCmdExecuteCommands(commands, 1, &secondary);
      }
      record_update(commands, source, updated);
      run(commands);
      check_structure(updated);
   }
}

static void
calls_are_forgotten_by_a_reset(UNUSED void **state)
{
   struct structure *bottom;
   VkCommandBuffer commands = begin_commands();

   record_calls(commands, &bottom, 1);
   memset(bottom->storage.map, 0, sizeof(uint64_t));
   CHECK(vkResetCommandBuffer(commands, 0));
   CHECK(vkBeginCommandBuffer(
      commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
   run(commands);
   assert_int_equal(*(uint64_t *)bottom->storage.map, 0);
}

static const struct CMUnitTest tests[] = {
   TEST(secondary_builds),
   TEST(secondary_for_simultaneous_use_builds_twice),
   TEST(secondary_keeps_its_tables_resident),
   TEST(batch_chains_anywhere_in_a_build),
   TEST(calls_without_barriers_end_with_the_commands),
   TEST(calls_are_ordered_by_an_event_or_a_secondary),
   TEST(calls_are_forgotten_by_a_reset),
   TEST(conditional_rendering_skips_only_the_dispatch),
   TEST(resubmission_builds_from_the_new_input),
   TEST(running_out_of_memory_fails_the_recording),
   TEST(recording_and_submitting_succeed),
};

const struct test_list command_buffer_tests = {tests, ARRAY_SIZE(tests)};
