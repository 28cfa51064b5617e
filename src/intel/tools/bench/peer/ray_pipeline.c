/* SPDX-License-Identifier: MIT */

#include "ray_pipeline.h"

#include "util/u_math.h"

#include "base/fail.h"
#include "trace.rchit.h"
#include "trace.rgen.h"
#include "trace.rmiss.h"

enum shader {
   SHADER_GENERATION,
   SHADER_MISS,
   SHADER_HIT,
   SHADER_COUNT,
};

static VkPipeline
create_pipeline(const struct peer *peer, VkPipelineLayout layout)
{
   const VkPipelineShaderStageCreateInfo stages[SHADER_COUNT] = {
      peer_create_stage(peer, VK_SHADER_STAGE_RAYGEN_BIT_KHR, rgen_spirv, sizeof(rgen_spirv)),
      peer_create_stage(peer, VK_SHADER_STAGE_MISS_BIT_KHR, rmiss_spirv, sizeof(rmiss_spirv)),
      peer_create_stage(peer, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, rchit_spirv,
                        sizeof(rchit_spirv)),
   };
   VkRayTracingShaderGroupCreateInfoKHR groups[SHADER_COUNT];
   for (unsigned i = 0; i < SHADER_COUNT; i++) {
      groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
         .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
         .type = i == SHADER_HIT ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                 : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
         .generalShader = i == SHADER_HIT ? VK_SHADER_UNUSED_KHR : i,
         .closestHitShader = i == SHADER_HIT ? i : VK_SHADER_UNUSED_KHR,
         .anyHitShader = VK_SHADER_UNUSED_KHR,
         .intersectionShader = VK_SHADER_UNUSED_KHR,
      };
   }

   const VkRayTracingPipelineCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .stageCount = SHADER_COUNT,
      .pStages = stages,
      .groupCount = SHADER_COUNT,
      .pGroups = groups,
      .maxPipelineRayRecursionDepth = 1,
      .layout = layout,
   };
   VkPipeline pipeline;
   peer_check(peer->CreateRayTracingPipelinesKHR(peer->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                 &info, NULL, &pipeline),
              "a ray-tracing pipeline");

   for (unsigned i = 0; i < SHADER_COUNT; i++)
      peer->DestroyShaderModule(peer->device, stages[i].module, NULL);
   return pipeline;
}

/* A table of one record. */
static VkStridedDeviceAddressRegionKHR
create_table(struct peer *peer, VkPipeline pipeline, enum shader shader)
{
   VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
   peer->GetPhysicalDeviceProperties2(
      peer->physical_device,
      &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits});

   const uint32_t size_B = align(limits.shaderGroupHandleSize, limits.shaderGroupHandleAlignment);
   uint8_t *record = ALLOCATE(uint8_t, size_B);
   peer_check(
      peer->GetRayTracingShaderGroupHandlesKHR(peer->device, pipeline, shader, 1, size_B, record),
      "a shader's handle");

   const uint64_t address = peer_device_buffer(peer, size_B, record).address;
   free(record);
   return (VkStridedDeviceAddressRegionKHR){address, size_B, size_B};
}

struct ray_pipeline
ray_pipeline_create(struct peer *peer)
{
   struct ray_pipeline result;

   result.layout = peer_create_layout(peer, VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                      sizeof(struct ray_pipeline_arguments));
   result.pipeline = create_pipeline(peer, result.layout);
   result.generation = create_table(peer, result.pipeline, SHADER_GENERATION);
   result.miss = create_table(peer, result.pipeline, SHADER_MISS);
   result.hit = create_table(peer, result.pipeline, SHADER_HIT);

   /* A captured instance may have any offset into the table. */
   result.hit.stride = 0;
   return result;
}

void
ray_pipeline_destroy(struct peer *peer, struct ray_pipeline *pipeline)
{
   peer->DestroyPipeline(peer->device, pipeline->pipeline, NULL);
   peer->DestroyPipelineLayout(peer->device, pipeline->layout, NULL);
}

void
ray_pipeline_record(struct peer *peer, const struct ray_pipeline *pipeline,
                    const struct ray_pipeline_arguments *arguments, uint32_t side)
{
   VkCommandBuffer commands = peer_begin(peer, true);

   peer->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline->pipeline);
   peer->CmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0,
                          sizeof(*arguments), arguments);
   peer->CmdTraceRaysKHR(commands, &pipeline->generation, &pipeline->miss, &pipeline->hit,
                         &(VkStridedDeviceAddressRegionKHR){0}, side, side, 1);
   peer_end(peer);
}
