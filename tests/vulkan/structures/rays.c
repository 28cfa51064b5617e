/* SPDX-License-Identifier: MIT */

#include "rays.h"

#include <stdio.h>
#include <stdlib.h>

#include "comp_spv.h"

#define GROUP_SIZE 16

/* As in rays.glsl. */
struct constants {
   VkDeviceAddress structure, rays, hits, boxes;
};

static VkPipelineLayout query_layout;
static VkPipeline pipeline;

VkPipelineLayout
create_ray_layout(VkShaderStageFlags stages)
{
   const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){stages, 0, sizeof(struct constants)},
   };
   VkPipelineLayout layout;
   CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
   return layout;
}

VkPipeline
create_compute_pipeline(VkPipelineLayout layout, const uint32_t *spirv, size_t size_B)
{
   const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = size_B, .pCode = spirv};
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .stage.pName = "main",
      .layout = layout,
   };
   VkPipeline result;
   CHECK(vkCreateShaderModule(device, &code, NULL, &info.stage.module));
   CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &result));
   vkDestroyShaderModule(device, info.stage.module, NULL);
   return result;
}

void
create_ray_pipeline(void)
{
   query_layout = create_ray_layout(VK_SHADER_STAGE_COMPUTE_BIT);
   pipeline = create_compute_pipeline(query_layout, comp_spv, sizeof(comp_spv));

   const VkDebugUtilsObjectNameInfoEXT name = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = VK_OBJECT_TYPE_PIPELINE,
      .objectHandle = (uint64_t)pipeline,
      .pObjectName = "ray queries",
   };
   CHECK(VK(SetDebugUtilsObjectNameEXT)(device, &name));
}

void
destroy_ray_pipeline(void)
{
   vkDestroyPipeline(device, pipeline, NULL);
   vkDestroyPipelineLayout(device, query_layout, NULL);
}

struct rays *
push_rays(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
          const struct structure *top)
{
   struct rays *rays = test_memory(sizeof(*rays));
   rays->rays = create_buffer(RAY_COUNT * sizeof(struct ray), NULL);
   rays->hits = create_buffer(RAY_COUNT * sizeof(struct hit), NULL);
   for (uint32_t i = 0; i < RAY_COUNT; i++)
      ((struct ray *)rays->rays.map)[i] = choose_ray(top, i, &rays->expected[i]);

   struct constants constants = {address_of(top), rays->rays.address, rays->hits.address};
   for (uint32_t i = 0; i < top->primitive_count; i++) {
      if (top->bottoms[i]->boxes)
         constants.boxes = top->bottoms[i]->input.address;
   }
   vkCmdPushConstants(commands, layout, stages, 0, sizeof(constants), &constants);
   return rays;
}

struct rays *
bind_rays(VkCommandBuffer commands, const struct structure *top)
{
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   return push_rays(commands, query_layout, VK_SHADER_STAGE_COMPUTE_BIT, top);
}

void
record_rays(VkCommandBuffer commands)
{
   vkCmdDispatch(commands, RAY_COUNT / GROUP_SIZE, 1, 1);
}

static void
log_rays(const struct ray *rays, const struct hit *hits)
{
   const char *path = getenv("RAY_LOG");
   if (!path)
      return;

   FILE *file = fopen(path, "w");
   assert_non_null(file);
   for (uint32_t i = 0; i < RAY_COUNT; i++) {
      const float *o = rays[i].origin, *d = rays[i].direction;
      fprintf(file, "%.9g %.9g %.9g %.9g %.9g %.9g # %d %d %d %.9g\n", o[0], o[1], o[2], d[0], d[1],
              d[2], hits[i].instance, hits[i].geometry, hits[i].primitive, hits[i].t);
   }
   assert_int_equal(fclose(file), 0);
}

unsigned
compare_hits(const struct rays *rays)
{
   const struct hit *found = rays->hits.map, *expected = rays->expected;
   unsigned hits = 0;

   log_rays(rays->rays.map, found);
   for (uint32_t i = 0; i < RAY_COUNT; i++) {
      assert_int_equal(found[i].instance, expected[i].instance);
      assert_int_equal(found[i].custom_index, expected[i].custom_index);
      assert_int_equal(found[i].geometry, expected[i].geometry);
      assert_int_equal(found[i].primitive, expected[i].primitive);
      assert_float_equal(found[i].t, expected[i].t, 5e-3);
      hits += expected[i].instance >= 0;
   }
   return hits;
}

unsigned
count_checked_hits(struct structure *structure)
{
   VkCommandBuffer commands = begin_commands();
   const struct structure *top = structure;
   if (!structure->instances) {
      top = make_instances(1, &structure, 1, 0);
      record_build(commands, top);
   }

   const struct rays *rays = bind_rays(commands, top);
   record_rays(commands);
   run(commands);
   return compare_hits(rays);
}
