/* SPDX-License-Identifier: MIT */

#include <math.h>
#include <string.h>

#include "tests.h"
#include "util/format/u_format.h"

static const VkBuildAccelerationStructureFlagsKHR builders[] = {FAST_TRACE, 0, FAST_BUILD};

static void
build_triangles(UNUSED void **state)
{
   const uint32_t counts[] = {1, 7, 200, MANY};
   for (size_t i = 0; i < ARRAY_SIZE(builders); i++) {
      for (size_t k = 0; k < ARRAY_SIZE(counts); k++)
         check_structure(built(make_triangles(1, counts[k], builders[i])));
   }
}

static void
build_boxes(UNUSED void **state)
{
   check_structure(built(make_boxes(30, FAST_TRACE)));
   check_structure(built(make_boxes(MANY, FAST_BUILD)));
}

static void
build_nothing(UNUSED void **state)
{
   assert_int_equal(count_checked_hits(built(make_triangles(1, 0, 0))), 0);
   assert_int_equal(count_checked_hits(built(make_instances(0, NULL, 0, 0))), 0);
}

static void
build_with_inactive_triangles(UNUSED void **state)
{
   struct structure *structure = make_triangles(1, 100, 0);
   const size_t size_B = structure->input.size_B;

   /* Rays still aim at where the inactive ones were. */
   float(*input)[3][3] = structure->triangles;
   structure->triangles = memcpy(test_memory(size_B), input, size_B);
   for (uint32_t i = 50; i < 100; i++)
      input[i][0][0] = input[i][1][0] = input[i][2][0] = NAN;
   built(structure);

   structure->ranges->primitiveCount = 50;
   assert_in_range(count_checked_hits(structure), RAY_COUNT / 3, RAY_COUNT - 1);
}

static void
build_instances(UNUSED void **state)
{
   struct structure *bottoms[] = {built(make_triangles(2, 10, 0)), built(make_boxes(5, 0))};
   for (size_t i = 0; i < ARRAY_SIZE(builders); i++)
      check_structure(built(make_instances(700, bottoms, 2, builders[i])));
}

static void
build_instances_from_pointers(UNUSED void **state)
{
   struct structure *bottom = built(make_triangles(1, 10, 0));
   struct structure *top = make_instances(20, &bottom, 1, 0);
   top->instances[3].mask = 0;
   top->instances[4].accelerationStructureReference = 0;

   const uint32_t skipped = 2;
   const struct buffer pointers = create_buffer((skipped + 20) * sizeof(VkDeviceAddress), NULL);
   for (uint32_t i = 0; i < 20; i++) {
      ((VkDeviceAddress *)pointers.map)[skipped + i] =
         top->input.address + i * sizeof(*top->instances);
   }
   top->geometries->geometry.instances.arrayOfPointers = true;
   top->geometries->geometry.instances.data.deviceAddress = pointers.address;
   top->ranges->primitiveOffset = skipped * sizeof(VkDeviceAddress);
   allocate_structure(top);

   assert_in_range(count_checked_hits(built(top)), RAY_COUNT * 3 / 4, RAY_COUNT - 1);
}

/* A grid whose neighbouring triangles share vertices. Mesa's util packs them. */
static void
check_vertex_format(VkFormat format, enum pipe_format packing, VkIndexType index_type)
{
   enum {
      SIDE = 5,
      TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1),
      STRIDE_B = 32,
      FIRST = 3
   };

   VkFormatProperties properties;
   vkGetPhysicalDeviceFormatProperties(physical_device, format, &properties);
   assert_true(properties.bufferFeatures &
               VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR);

   const struct buffer vertices = create_buffer((size_t)(FIRST + SIDE * SIDE) * STRIDE_B, NULL);
   float points[SIDE * SIDE][4];
   for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
      const size_t row = i / SIDE, column = i % SIDE;
      const float point[4] = {(float)column / SIDE, (float)row / SIDE, random_float() / 4, 1};
      void *stored = (char *)vertices.map + (FIRST + i) * STRIDE_B;
      util_format_pack_rgba(packing, stored, point, 1);
      util_format_unpack_rgba(packing, points[i], stored, 1);
   }

   const VkTransformMatrixKHR transform = {{{0, 2, 0, 1}, {1, 0, 0, 0}, {0, 0, 1, 3}}};
   const size_t index_B = index_type == VK_INDEX_TYPE_UINT16 ? 2 : 4;
   const struct buffer indices = create_buffer((1 + 3 * TRIANGLES) * index_B, NULL);
   struct structure *structure = make_triangles(1, TRIANGLES, 0);
   for (uint32_t i = 0; i < 3 * TRIANGLES; i++) {
      const uint32_t corners[6] = {0, 1, SIDE, SIDE, 1, SIDE + 1}, cell = i / 6;
      const uint32_t index = cell + cell / (SIDE - 1) + corners[i % 6];
      memcpy((char *)indices.map + (1 + i) * index_B, &index, index_B);

      const float *p = points[index];
      memcpy(structure->triangles[i / 3][i % 3], (float[]){2 * p[1] + 1, p[0], p[2] + 3},
             sizeof(float[3]));
   }

   VkAccelerationStructureGeometryTrianglesDataKHR *data =
      &structure->geometries->geometry.triangles;
   data->vertexFormat = format;
   data->vertexData.deviceAddress = vertices.address;
   data->vertexStride = STRIDE_B;
   data->maxVertex = FIRST + SIDE * SIDE - 1;
   data->indexType = index_type;
   data->indexData.deviceAddress = indices.address;
   data->transformData.deviceAddress = create_buffer(sizeof(transform), &transform).address;
   structure->ranges->firstVertex = FIRST;
   structure->ranges->primitiveOffset = index_B;
   allocate_structure(structure);
   check_structure(built(structure));
}

static void
build_from_every_vertex_format(UNUSED void **state)
{
   static const struct {
      VkFormat format;
      enum pipe_format packing;
   } formats[] = {
      {VK_FORMAT_R64G64_SFLOAT, PIPE_FORMAT_R64G64_FLOAT},
      {VK_FORMAT_R64G64B64_SFLOAT, PIPE_FORMAT_R64G64B64_FLOAT},
      {VK_FORMAT_R64G64B64A64_SFLOAT, PIPE_FORMAT_R64G64B64A64_FLOAT},
      {VK_FORMAT_R32G32_SFLOAT, PIPE_FORMAT_R32G32_FLOAT},
      {VK_FORMAT_R32G32B32_SFLOAT, PIPE_FORMAT_R32G32B32_FLOAT},
      {VK_FORMAT_R32G32B32A32_SFLOAT, PIPE_FORMAT_R32G32B32A32_FLOAT},
      {VK_FORMAT_R16G16_SFLOAT, PIPE_FORMAT_R16G16_FLOAT},
      {VK_FORMAT_R16G16B16_SFLOAT, PIPE_FORMAT_R16G16B16_FLOAT},
      {VK_FORMAT_R16G16B16A16_SFLOAT, PIPE_FORMAT_R16G16B16A16_FLOAT},
      {VK_FORMAT_R16G16_SNORM, PIPE_FORMAT_R16G16_SNORM},
      {VK_FORMAT_R16G16_UNORM, PIPE_FORMAT_R16G16_UNORM},
      {VK_FORMAT_R16G16B16_SNORM, PIPE_FORMAT_R16G16B16_SNORM},
      {VK_FORMAT_R16G16B16_UNORM, PIPE_FORMAT_R16G16B16_UNORM},
      {VK_FORMAT_R16G16B16A16_SNORM, PIPE_FORMAT_R16G16B16A16_SNORM},
      {VK_FORMAT_R16G16B16A16_UNORM, PIPE_FORMAT_R16G16B16A16_UNORM},
      {VK_FORMAT_R8G8_SNORM, PIPE_FORMAT_R8G8_SNORM},
      {VK_FORMAT_R8G8_UNORM, PIPE_FORMAT_R8G8_UNORM},
      {VK_FORMAT_R8G8B8_SNORM, PIPE_FORMAT_R8G8B8_SNORM},
      {VK_FORMAT_R8G8B8_UNORM, PIPE_FORMAT_R8G8B8_UNORM},
      {VK_FORMAT_R8G8B8A8_SNORM, PIPE_FORMAT_R8G8B8A8_SNORM},
      {VK_FORMAT_R8G8B8A8_UNORM, PIPE_FORMAT_R8G8B8A8_UNORM},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, PIPE_FORMAT_R10G10B10A2_UNORM},
   };
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      check_vertex_format(formats[i].format, formats[i].packing,
                          i % 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
   }
}

static void
build_a_mix_in_one_command(UNUSED void **state)
{
   struct structure *updated = built(make_triangles(1, 60, ALLOW_UPDATE));
   scatter(updated);
   updated->info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
   updated->info.srcAccelerationStructure = handle_of(updated);
   updated->info.scratchData.deviceAddress =
      create_buffer(updated->sizes.updateScratchSize, NULL).address;

   struct structure *structures[] = {
      make_triangles(3, 20, FAST_TRACE),   make_triangles(1, MANY, FAST_TRACE),
      make_triangles(1, MANY, FAST_BUILD), make_boxes(40, FAST_BUILD),
      make_triangles(2, 400, FAST_TRACE),  updated,
   };
   VkAccelerationStructureBuildGeometryInfoKHR infos[ARRAY_SIZE(structures)];
   const VkAccelerationStructureBuildRangeInfoKHR *ranges[ARRAY_SIZE(structures)];
   for (size_t i = 0; i < ARRAY_SIZE(structures); i++) {
      infos[i] = structures[i]->info;
      ranges[i] = structures[i]->ranges;
   }

   VkCommandBuffer commands = begin_commands();
   VK(CmdBuildAccelerationStructuresKHR)(commands, ARRAY_SIZE(infos), infos, ranges);
   run(commands);
   for (size_t i = 0; i < ARRAY_SIZE(structures); i++)
      check_structure(structures[i]);
}

/* The GPU writes the ranges, in which each geometry has half of its most primitives. */
static void
check_indirect_build(struct structure *structure)
{
   const uint32_t stride_B = 32, count = structure->info.geometryCount;
   const struct buffer ranges = create_buffer((size_t)count * stride_B, NULL);
   uint32_t *max_counts = test_memory(count * sizeof(*max_counts));

   VkCommandBuffer commands = begin_commands();
   for (uint32_t i = 0; i < count; i++) {
      max_counts[i] = structure->primitive_count;
      structure->ranges[i].primitiveCount /= 2;
      vkCmdUpdateBuffer(commands, ranges.handle, (VkDeviceSize)i * stride_B,
                        sizeof(*structure->ranges), &structure->ranges[i]);
   }
   barrier(commands);
   const PFN_vkCmdBuildAccelerationStructuresIndirectKHR build =
      VK(CmdBuildAccelerationStructuresIndirectKHR);
   build(commands, 1, &structure->info, &ranges.address, &stride_B,
         (const uint32_t *[]){max_counts});
   run(commands);

   assert_in_range(count_checked_hits(structure), RAY_COUNT / 3, RAY_COUNT - 1);
}

static void
build_indirectly(UNUSED void **state)
{
   if (!has_indirect_builds) {
      print_message("the driver has no indirect builds\n");
      skip();
   }

   check_indirect_build(make_triangles(3, 20, 0));
   for (size_t i = 0; i < ARRAY_SIZE(builders); i++)
      check_indirect_build(make_triangles(2, 700, builders[i]));

   struct structure *bottom = built(make_triangles(1, 4, 0));
   check_indirect_build(make_instances(40, &bottom, 1, 0));
}

static void
update_in_place(UNUSED void **state)
{
   struct structure *structures[] = {
      make_triangles(2, 30, ALLOW_UPDATE),
      make_triangles(1, MANY, ALLOW_UPDATE | FAST_BUILD),
      make_boxes(50, ALLOW_UPDATE),
   };
   for (size_t i = 0; i < ARRAY_SIZE(structures); i++) {
      scatter(built(structures[i]));
      VkCommandBuffer commands = begin_commands();
      record_update(commands, structures[i], structures[i]);
      run(commands);
      check_structure(structures[i]);
   }
}

static void
update_into_another_structure(UNUSED void **state)
{
   struct structure *source = built(make_triangles(1, 200, ALLOW_UPDATE));
   struct structure *destination = make_triangles(1, 200, ALLOW_UPDATE);

   VkCommandBuffer commands = begin_commands();
   record_update(commands, source, destination);
   run(commands);
   check_structure(destination);
   check_structure(source);
}

static void
update_both_levels_and_trace(UNUSED void **state)
{
   struct structure *bottom = built(make_triangles(1, 20, ALLOW_UPDATE));
   struct structure *top = built(make_instances(50, &bottom, 1, ALLOW_UPDATE));
   scatter(bottom);
   scatter(top);

   VkCommandBuffer commands = begin_commands();
   record_update(commands, bottom, bottom);
   record_update(commands, top, top);
   const struct rays *rays = bind_rays(commands, top);
   record_rays(commands);
   run(commands);
   assert_int_equal(compare_hits(rays), RAY_COUNT);
}

static const struct CMUnitTest tests[] = {
   TEST(build_triangles),
   TEST(build_boxes),
   TEST(build_nothing),
   TEST(build_with_inactive_triangles),
   TEST(build_instances),
   TEST(build_instances_from_pointers),
   TEST(build_from_every_vertex_format),
   TEST(build_a_mix_in_one_command),
   TEST(build_indirectly),
   TEST(update_in_place),
   TEST(update_into_another_structure),
   TEST(update_both_levels_and_trace),
};

const struct test_list build_tests = {tests, ARRAY_SIZE(tests)};
