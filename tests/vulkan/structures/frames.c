/* SPDX-License-Identifier: MIT */

/* What a game does: it loads and compacts, and then in each frame updates, builds and traces. */

#include "tests.h"

#define FRAMES    3
#define INSTANCES 12

static struct structure *
named(struct structure *structure, const char *name)
{
   const VkDebugUtilsObjectNameInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR,
      .objectHandle = (uint64_t)handle_of(structure),
      .pObjectName = name,
   };
   CHECK(VK(SetDebugUtilsObjectNameEXT)(device, &info));
   return structure;
}

static struct structure *
load_compacted(struct structure *original, const char *name)
{
   struct structure *compacted = named(build_and_compact(original), name);
   destroy_now(handle_of(original));
   return compacted;
}

/* The top level is recorded first, and runs last. */
static void
run_frame(struct structure *animated, struct structure *top)
{
   scatter(animated);
   scatter(top);

   VkCommandBuffer later = begin_commands(), sooner = begin_commands();
   record_build(later, top);
   const struct rays *rays = bind_rays(later, top);
   record_rays(later);
   end_commands(later);
   record_update(sooner, animated, animated);
   end_commands(sooner);

   const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2,
                              .pCommandBuffers = (VkCommandBuffer[]){sooner, later}};
   CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(queue));
   assert_in_range(compare_hits(rays), RAY_COUNT * 3 / 4, RAY_COUNT);
}

static void
frames_of_a_game(UNUSED void **state)
{
   struct structure *bottoms[] = {
      load_compacted(make_triangles(3, 20, FAST_TRACE | COMPACTABLE), "level"),
      built(named(make_triangles(1, 10, 0), "\"prop\"\\\n\033[2J \xc3\xa9")),
      built(named(make_triangles(1, 70, ALLOW_UPDATE), "hero")),
   };
   struct structure *top =
      named(make_instances(INSTANCES, bottoms, ARRAY_SIZE(bottoms), 0), "world");

   /* Instance 0 is hidden. */
   for (uint32_t i = 0; i < INSTANCES; i++)
      top->instances[i].mask = i;
   for (unsigned frame = 0; frame < FRAMES; frame++)
      run_frame(bottoms[2], top);
}

/* No ray is traced, since one would follow the pointers. */
static void
frame_outlives_a_structure(UNUSED void **state)
{
   struct structure *bottoms[] = {built(named(make_triangles(1, 10, 0), "freed before")),
                                  built(named(make_triangles(1, 10, 0), "freed after"))};
   struct structure *top = named(make_instances(4, bottoms, ARRAY_SIZE(bottoms), 0), "world");

   destroy_now(handle_of(bottoms[0]));
   built(top);
   destroy_now(handle_of(bottoms[1]));
   run(begin_commands());
}

static const struct CMUnitTest tests[] = {
   TEST(frames_of_a_game),
   TEST(frame_outlives_a_structure),
};

const struct test_list frame_tests = {tests, ARRAY_SIZE(tests)};
