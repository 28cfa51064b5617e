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

   /* From now on a thread of Mesa submits to that queue, and it cannot outlive a lost device. */
   CHECK(vkQueueSubmit(other_queue, 1, &submission, VK_NULL_HANDLE));

   const VkSemaphoreWaitInfo wait = {
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &end};
   assert_int_equal(vkWaitSemaphores(device, &wait, 1000000), VK_TIMEOUT);
   assert_int_equal(*(uint32_t *)buffer.map, 0);

   CHECK(vkSignalSemaphore(device, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                                            NULL, timeline, start}));
   CHECK(vkWaitSemaphores(device, &wait, LONG_WAIT_NS));
   assert_int_equal(*(uint32_t *)buffer.map, 7);

   CHECK(vkQueueWaitIdle(other_queue));
   vkDestroySemaphore(device, timeline, NULL);
}

static void
queue_of_each_kind_works_in_turn(UNUSED void **state)
{
   VkQueueFamilyProperties families[2] = {0};
   vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &(uint32_t){2}, families);
   if (queue == other_queue || families[1].queueCount < 2) {
      print_message("this needs two families of two queues\n");
      skip();
   }
   assert_true(families[0].queueFlags & VK_QUEUE_GRAPHICS_BIT);
   assert_int_equal(families[1].queueFlags,
                    VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT);

   const struct buffer buffer = create_buffer(5 * sizeof(uint32_t), (uint32_t[5]){7});
   for (uint32_t i = 0; i < 4; i++) {
      VkCommandPool pool;
      VkCommandBuffer commands;
      VkQueue next;
      const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                 .queueFamilyIndex = i % 2};
      CHECK(vkCreateCommandPool(device, &pool_info, NULL, &pool));
      destroy_later(VK_OBJECT_TYPE_COMMAND_POOL, pool);

      const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = pool, .commandBufferCount = 1};
      CHECK(vkAllocateCommandBuffers(device, &info, &commands));
      CHECK(vkBeginCommandBuffer(
         commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
      vkCmdCopyBuffer(commands, buffer.handle, buffer.handle, 1,
                      &(VkBufferCopy){4 * i, 4 * i + 4, 4});
      end_commands(commands);

      const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                       .pCommandBuffers = &commands};
      vkGetDeviceQueue(device, i % 2, i / 2, &next);
      CHECK(vkQueueSubmit(next, 1, &submission, VK_NULL_HANDLE));
      CHECK(vkQueueWaitIdle(next));
   }
   assert_int_equal(((uint32_t *)buffer.map)[4], 7);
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

   const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                    .pCommandBuffers = &commands};
   const VkResult result = vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE);
   assert_int_equal(result ? result : vkQueueWaitIdle(queue), VK_ERROR_DEVICE_LOST);
   device_is_lost = true;
}

static const struct CMUnitTest tests[] = {
   TEST(fence_is_signalled_only_by_its_submission),
   TEST(queue_waits_for_a_later_signal_from_the_host),
   TEST(queue_of_each_kind_works_in_turn),
   TEST(lost_device_follows_a_wild_root),
};

const struct test_list queue_tests = {tests, ARRAY_SIZE(tests)};
