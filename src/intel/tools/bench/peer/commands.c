/* SPDX-License-Identifier: MIT */

#include "peer.h"

static void
barrier(struct peer *peer, VkPipelineStageFlags earlier, VkAccessFlags writes,
        VkPipelineStageFlags later, VkAccessFlags accesses)
{
   const VkMemoryBarrier all = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = writes,
      .dstAccessMask = accesses,
   };
   peer->CmdPipelineBarrier(peer->commands, earlier, later, 0, 1, &all, 0, NULL, 0, NULL);
}

void
peer_barrier_between_builds(struct peer *peer)
{
   const VkPipelineStageFlags builds = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
   barrier(peer, builds, VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR, builds,
           VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR);
}

static void
renew_compacted_sizes(struct peer *peer, uint32_t count)
{
   const VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
      .queryCount = count,
   };
   peer->DestroyQueryPool(peer->device, peer->compacted_sizes, NULL);
   peer_check(peer->CreateQueryPool(peer->device, &info, NULL, &peer->compacted_sizes),
              "creating queries");
   peer->CmdResetQueryPool(peer->commands, peer->compacted_sizes, 0, count);
}

VkCommandBuffer
peer_begin(struct peer *peer, bool timed)
{
   return peer_begin_with_queries(peer, timed, 0);
}

VkCommandBuffer
peer_begin_with_queries(struct peer *peer, bool timed, uint32_t query_count)
{
   const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   peer_check(peer->ResetCommandPool(peer->device, peer->command_pool, 0), "recording");
   peer_check(peer->BeginCommandBuffer(peer->commands, &info), "recording");
   if (query_count)
      renew_compacted_sizes(peer, query_count);

   peer->is_timed = timed;
   if (timed) {
      peer->CmdResetQueryPool(peer->commands, peer->timestamps, 0, 2);
      peer->CmdWriteTimestamp(peer->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                              peer->timestamps, 0);
   }
   return peer->commands;
}

void
peer_end(struct peer *peer)
{
   if (peer->is_timed) {
      peer->CmdWriteTimestamp(peer->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                              peer->timestamps, 1);
   }
   barrier(peer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
   peer_check(peer->EndCommandBuffer(peer->commands), "recording");
}

void
peer_read_queries(const struct peer *peer, VkQueryPool pool, uint64_t *results, uint32_t count)
{
   peer_check(peer->GetQueryPoolResults(peer->device, pool, 0, count, count * sizeof(*results),
                                        results, sizeof(*results),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
              "reading queries");
}

double
peer_submit(struct peer *peer)
{
   const VkSubmitInfo info = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &peer->commands,
   };
   peer_check(peer->QueueSubmit(peer->queue, 1, &info, VK_NULL_HANDLE), "running commands");
   peer_check(peer->QueueWaitIdle(peer->queue), "running commands");
   if (!peer->is_timed)
      return 0;

   uint64_t ticks[2];
   peer_read_queries(peer, peer->timestamps, ticks, ARRAY_SIZE(ticks));
   return (double)((ticks[1] - ticks[0]) & peer->tick_mask) * peer->tick_ms;
}
