/* SPDX-License-Identifier: MIT */

#include "peer.h"

static void
barrier(struct peer *peer, VkPipelineStageFlags stages, VkAccessFlags accesses)
{
   const VkMemoryBarrier all = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = accesses,
   };
   peer->CmdPipelineBarrier(peer->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &all,
                            0, NULL, 0, NULL);
}

VkCommandBuffer
peer_begin(struct peer *peer, bool timed)
{
   const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   peer_check(peer->ResetCommandPool(peer->device, peer->command_pool, 0), "recording");
   peer_check(peer->BeginCommandBuffer(peer->commands, &info), "recording");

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
   barrier(peer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
   peer_check(peer->EndCommandBuffer(peer->commands), "recording");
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
   peer_check(peer->GetQueryPoolResults(peer->device, peer->timestamps, 0, 2, sizeof(ticks), ticks,
                                        sizeof(ticks[0]),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
              "reading timestamps");
   return (double)((ticks[1] - ticks[0]) & peer->tick_mask) * peer->tick_ms;
}
