/* SPDX-License-Identifier: MIT */

/* A ray-tracing pipeline with every shader stage, against brute force. */

#include <string.h>

#include "tests.h"

#include "rahit_spv.h"
#include "rcall_spv.h"
#include "rchit_spv.h"
#include "rgen_spv.h"
#include "rint_spv.h"
#include "rmiss_spv.h"

#define NONE         VK_SHADER_UNUSED_KHR
#define HANDLE_B     32
#define ADDEND       500000
#define LAUNCH_WIDTH 32

#define RAY_STAGES                                                  \
   (VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR | \
    VK_SHADER_STAGE_INTERSECTION_BIT_KHR)

enum stage {
   RAYGEN,
   MISS,
   CALLABLE,
   CLOSEST_HIT,
   ANY_HIT,
   INTERSECTION,
   STAGES
};
enum group {
   RAYGEN_GROUP,
   MISS_GROUP,
   CALLABLE_GROUP,
   TRIANGLE_GROUP,
   BOX_GROUP,
   GROUPS
};

/* The last two instances are not opaque, and the any-hit shader sees through them. */
enum {
   HIDDEN_TRIANGLES = 6,
   HIDDEN_BOXES,
   INSTANCES
};

struct record {
   uint8_t handle[HANDLE_B];
   int32_t value[8];
};

static VkPipelineShaderStageCreateInfo
load_stage(VkShaderStageFlagBits stage, const uint32_t *code, size_t size_B)
{
   const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = size_B, .pCode = code};
   VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                           .stage = stage, .pName = "main"};
   CHECK(vkCreateShaderModule(device, &module, NULL, &info.module));
   return info;
}

#define STAGE(name, code) load_stage(VK_SHADER_STAGE_##name##_BIT_KHR, code, sizeof(code))

#define GROUP(type, ...)                                                \
   {                                                                    \
      VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, NULL, \
         VK_RAY_TRACING_SHADER_GROUP_TYPE_##type##_KHR, __VA_ARGS__     \
   }

static VkPipeline
create_pipeline(VkPipelineLayout layout)
{
   const VkPipelineShaderStageCreateInfo stages[STAGES] = {
      STAGE(RAYGEN, rgen_spv),       STAGE(MISS, rmiss_spv),    STAGE(CALLABLE, rcall_spv),
      STAGE(CLOSEST_HIT, rchit_spv), STAGE(ANY_HIT, rahit_spv), STAGE(INTERSECTION, rint_spv),
   };
   const VkRayTracingShaderGroupCreateInfoKHR groups[GROUPS] = {
      GROUP(GENERAL, RAYGEN, NONE, NONE, NONE),
      GROUP(GENERAL, MISS, NONE, NONE, NONE),
      GROUP(GENERAL, CALLABLE, NONE, NONE, NONE),
      GROUP(TRIANGLES_HIT_GROUP, NONE, CLOSEST_HIT, ANY_HIT, NONE),
      GROUP(PROCEDURAL_HIT_GROUP, NONE, CLOSEST_HIT, ANY_HIT, INTERSECTION),
   };
   const VkRayTracingPipelineCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .stageCount = STAGES,
      .pStages = stages,
      .groupCount = GROUPS,
      .pGroups = groups,
      .maxPipelineRayRecursionDepth = 2,
      .layout = layout,
   };

   VkPipeline pipeline;
   CHECK(VK(CreateRayTracingPipelinesKHR)(device, NULL, NULL, 1, &info, NULL, &pipeline));
   for (unsigned i = 0; i < STAGES; i++)
      vkDestroyShaderModule(device, stages[i].module, NULL);
   return pipeline;
}

static VkDeviceAddress
create_table(VkPipeline pipeline)
{
   struct record records[GROUPS] = {
      [CALLABLE_GROUP].value = {ADDEND},
      [TRIANGLE_GROUP].value = {HIDDEN_TRIANGLES},
      [BOX_GROUP].value = {HIDDEN_BOXES},
   };
   for (unsigned i = 0; i < GROUPS; i++) {
      CHECK(VK(GetRayTracingShaderGroupHandlesKHR)(device, pipeline, i, 1, HANDLE_B,
                                                   records[i].handle));
   }
   return create_buffer(sizeof(records), records).address;
}

static struct structure *
build_scene(void)
{
   struct structure *bottoms[] = {built(make_triangles(3, 40, 0)), built(make_boxes(60, 0))};
   struct structure *top = make_instances(INSTANCES, bottoms, ARRAY_SIZE(bottoms), 0);
   for (unsigned i = 0; i < INSTANCES; i++) {
      top->instances[i].instanceShaderBindingTableRecordOffset = i % 2;
      top->instances[i].flags = i >= 4 ? VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR : 0;
   }
   built(top);

   /* For brute force alone, since the build is over. */
   top->instances[HIDDEN_TRIANGLES].mask = top->instances[HIDDEN_BOXES].mask = 0;
   return top;
}

static void
pipeline_runs_every_stage(UNUSED void **state)
{
   VkPipelineLayout layout = create_ray_layout(RAY_STAGES);
   VkPipeline pipeline = create_pipeline(layout);
   const VkDeviceAddress table = create_table(pipeline);

   VkStridedDeviceAddressRegionKHR regions[TRIANGLE_GROUP + 1];
   for (unsigned i = 0; i < ARRAY_SIZE(regions); i++) {
      const size_t record_B = sizeof(struct record);
      regions[i] = (VkStridedDeviceAddressRegionKHR){table + i * record_B, record_B,
                                                     i == TRIANGLE_GROUP ? 2 * record_B : record_B};
   }

   const struct structure *top = build_scene();
   VkCommandBuffer commands = begin_commands();
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
   struct rays *rays = push_rays(commands, layout, RAY_STAGES, top);
   const PFN_vkCmdTraceRaysKHR trace = VK(CmdTraceRaysKHR);
   trace(commands, &regions[RAYGEN_GROUP], &regions[MISS_GROUP], &regions[TRIANGLE_GROUP],
         &regions[CALLABLE_GROUP], LAUNCH_WIDTH, RAY_COUNT / LAUNCH_WIDTH, 1);
   run(commands);
   vkDestroyPipeline(device, pipeline, NULL);
   vkDestroyPipelineLayout(device, layout, NULL);

   for (unsigned i = 0; i < RAY_COUNT; i++) {
      if (rays->expected[i].instance >= 0)
         rays->expected[i].custom_index += ADDEND;
   }

   /* A quarter of the rays aim at hidden instances, and some of those miss. */
   assert_in_range(compare_hits(rays), RAY_COUNT * 2 / 3, RAY_COUNT - 1);
}

static const struct CMUnitTest tests[] = {
   TEST(pipeline_runs_every_stage),
};

const struct test_list pipeline_tests = {tests, ARRAY_SIZE(tests)};
