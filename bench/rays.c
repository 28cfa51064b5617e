/* SPDX-License-Identifier: MIT */

#include "bench/workload.h"

#include "base/fail.h"
#include "rays.comp.h"
#include "rays.h"

/* As in rays.comp. */
#define GROUP_SIZE 64

struct job {
   uint64_t structure;
   uint64_t distances;
   float lower[3];
   float upper[3];
};

static VkPipeline
create_pipeline(struct peer *peer, VkPipelineLayout *layout)
{
   const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges =
         &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct job)},
   };
   peer_check(peer->CreatePipelineLayout(peer->device, &layout_info, NULL, layout), "a pipeline");

   const VkShaderModuleCreateInfo module_info = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = sizeof(rays_spirv),
      .pCode = rays_spirv,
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

uint32_t
trace_rays(struct peer *peer, uint64_t top_structure, const struct mesh *mesh)
{
   if (!peer->has_ray_queries)
      fail("%s has no ray queries", peer->name);

   const struct peer_buffer distances = peer_host_buffer(peer, RAY_COUNT * sizeof(float));
   struct job job = {top_structure, distances.address};
   for (unsigned axis = 0; axis < 3; axis++)
      mesh_span(mesh, axis, &job.lower[axis], &job.upper[axis]);

   VkPipelineLayout layout;
   VkPipeline pipeline = create_pipeline(peer, &layout);
   VkCommandBuffer commands = peer_begin(peer, false);
   peer->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   peer->CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(job), &job);
   peer->CmdDispatch(commands, RAY_COUNT / GROUP_SIZE, 1, 1);
   peer_end(peer);
   peer_submit(peer);
   peer->DestroyPipeline(peer->device, pipeline, NULL);
   peer->DestroyPipelineLayout(peer->device, layout, NULL);

   uint32_t hits = 0;
   for (unsigned i = 0; i < RAY_COUNT; i++)
      hits += ((const float *)distances.map)[i] >= 0;
   return hits;
}
