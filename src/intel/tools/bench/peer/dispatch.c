/* SPDX-License-Identifier: MIT */

#include "peer.h"

static VkPipeline
create_pipeline(struct peer *peer, const uint32_t *spirv, size_t spirv_B, uint32_t constants_B,
                VkPipelineLayout *layout)
{
   const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, constants_B},
   };
   peer_check(peer->CreatePipelineLayout(peer->device, &layout_info, NULL, layout), "a pipeline");

   const VkShaderModuleCreateInfo module_info = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = spirv_B,
      .pCode = spirv,
   };
   VkShaderModule module;
   peer_check(peer->CreateShaderModule(peer->device, &module_info, NULL, &module), "a shader");

   const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = "main"},
      .layout = *layout,
   };
   VkPipeline pipeline;
   peer_check(peer->CreateComputePipelines(peer->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
              "a pipeline");
   peer->DestroyShaderModule(peer->device, module, NULL);
   return pipeline;
}

void
peer_dispatch(struct peer *peer, const uint32_t *spirv, size_t spirv_B, const void *constants,
              uint32_t constants_B, uint32_t groups)
{
   VkPipelineLayout layout;
   VkPipeline pipeline = create_pipeline(peer, spirv, spirv_B, constants_B, &layout);
   VkCommandBuffer commands = peer_begin(peer, false);
   peer->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   peer->CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, constants_B, constants);
   peer->CmdDispatch(commands, groups, 1, 1);
   peer_end(peer);
   peer_submit(peer);
   peer->DestroyPipeline(peer->device, pipeline, NULL);
   peer->DestroyPipelineLayout(peer->device, layout, NULL);
}
