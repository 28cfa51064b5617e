/* SPDX-License-Identifier: MIT */

#include "peer.h"

static VkPipeline
create_pipeline(struct peer *peer, const uint32_t *spirv, size_t spirv_B, VkPipelineLayout layout)
{
   const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = peer_create_stage(peer, VK_SHADER_STAGE_COMPUTE_BIT, spirv, spirv_B),
      .layout = layout,
   };
   VkPipeline pipeline;
   peer_check(peer->CreateComputePipelines(peer->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
              "a pipeline");
   peer->DestroyShaderModule(peer->device, info.stage.module, NULL);
   return pipeline;
}

void
peer_dispatch(struct peer *peer, const uint32_t *spirv, size_t spirv_B, const void *constants,
              uint32_t constants_B, uint32_t groups)
{
   VkPipelineLayout layout = peer_create_layout(peer, VK_SHADER_STAGE_COMPUTE_BIT, constants_B);
   VkPipeline pipeline = create_pipeline(peer, spirv, spirv_B, layout);
   VkCommandBuffer commands = peer_begin(peer, false);
   peer->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   peer->CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, constants_B, constants);
   peer->CmdDispatch(commands, groups, 1, 1);
   peer_end(peer);
   peer_submit(peer);
   peer->DestroyPipeline(peer->device, pipeline, NULL);
   peer->DestroyPipelineLayout(peer->device, layout, NULL);
}
