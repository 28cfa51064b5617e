/* SPDX-License-Identifier: MIT */

/* Fences, timelines and the loss of a device, as the drm-shim gives them. */

#include "tests.h"

#define LONG_WAIT_NS 600000000000

static void
fence_is_signalled_only_by_its_submission(UNUSED void **state)
{
   VkFence fence;
   CHECK(vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                       &fence));
   assert_int_equal(vkWaitForFences(device, 1, &fence, true, 1000), VK_TIMEOUT);

   CHECK(vkQueueSubmit(queue, 0, NULL, fence));
   CHECK(vkWaitForFences(device, 1, &fence, true, LONG_WAIT_NS));

   CHECK(vkResetFences(device, 1, &fence));
   assert_int_equal(vkGetFenceStatus(device, fence), VK_NOT_READY);
   vkDestroyFence(device, fence, NULL);
}

static void
queue_waits_for_a_later_signal_from_the_host(UNUSED void **state)
{
   const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
   VkSemaphore timeline;
   CHECK(vkCreateSemaphore(device,
                           &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                           NULL, &timeline));

   const struct buffer buffer = create_buffer(sizeof(uint32_t), &(uint32_t){0});
   VkCommandBuffer commands = begin_commands();
   vkCmdFillBuffer(commands, buffer.handle, 0, buffer.size_B, 7);
   end_commands(commands);

   const uint64_t start = 1, end = 2;
   const VkTimelineSemaphoreSubmitInfo points = {
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 1, &start, 1, &end};
   const VkSubmitInfo submission = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .pNext = &points,
      .waitSemaphoreCount = 1,
      .pWaitSemaphores = &timeline,
      .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
      .commandBufferCount = 1,
      .pCommandBuffers = &commands,
      .signalSemaphoreCount = 1,
      .pSignalSemaphores = &timeline,
   };
   CHECK(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));

   const VkSemaphoreWaitInfo wait = {
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &end};
   assert_int_equal(vkWaitSemaphores(device, &wait, 1000000), VK_TIMEOUT);
   assert_int_equal(*(uint32_t *)buffer.map, 0);

   CHECK(vkSignalSemaphore(device, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                                            NULL, timeline, start}));
   CHECK(vkWaitSemaphores(device, &wait, LONG_WAIT_NS));
   assert_int_equal(*(uint32_t *)buffer.map, 7);

   CHECK(vkQueueWaitIdle(queue));
   vkDestroySemaphore(device, timeline, NULL);
}

/* Nothing can follow it. */
static void
lost_device_follows_a_wild_root(UNUSED void **state)
{
   struct structure *bottom = built(make_triangles(1, 1, 0));
   const struct structure *top = built(make_instances(1, &bottom, 1, 0));

   /* The root lies at byte 256, and its fourth dword counts the blocks to its children. */
   ((int32_t *)top->storage.map)[256 / 4 + 3] = INT32_MAX;

   VkCommandBuffer commands = begin_commands();
   bind_rays(commands, top);
   record_rays(commands);
   end_commands(commands);

   /* After a wait for the host, a thread of the driver submits. */
   const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                    .pCommandBuffers = &commands};
   const VkResult result = vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE);
   assert_int_equal(result ? result : vkQueueWaitIdle(queue), VK_ERROR_DEVICE_LOST);
   device_is_lost = true;
}

static const struct CMUnitTest tests[] = {
   TEST(fence_is_signalled_only_by_its_submission),
   TEST(queue_waits_for_a_later_signal_from_the_host),
   TEST(lost_device_follows_a_wild_root),
};

const struct test_list queue_tests = {tests, ARRAY_SIZE(tests)};
