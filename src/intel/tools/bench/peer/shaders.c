/* SPDX-License-Identifier: MIT */

/* What compute and ray-tracing pipelines are both made of. */

#include "peer.h"

VkPipelineShaderStageCreateInfo
peer_create_stage(const struct peer *peer, VkShaderStageFlagBits kind, const uint32_t *code,
                  size_t size_B)
{
   const VkShaderModuleCreateInfo module = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = size_B,
      .pCode = code,
   };
   VkPipelineShaderStageCreateInfo stage = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = kind,
      .pName = "main",
   };
   peer_check(peer->CreateShaderModule(peer->device, &module, NULL, &stage.module), "a shader");
   return stage;
}

VkPipelineLayout
peer_create_layout(const struct peer *peer, VkShaderStageFlagBits kind, uint32_t constants_B)
{
   const VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){kind, 0, constants_B},
   };
   VkPipelineLayout layout;
   peer_check(peer->CreatePipelineLayout(peer->device, &info, NULL, &layout), "a pipeline layout");
   return layout;
}
