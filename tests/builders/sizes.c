/* SPDX-License-Identifier: MIT */

/* What an application must reserve, and what it may not ask for. */

#include "harness/suite.h"

static struct structure *
describe(struct gpu *gpu, VkGeometryTypeKHR type, VkBuildAccelerationStructureFlagsKHR flags)
{
   struct geometry *empty = new_geometry(gpu, type);
   struct structure *structure = new_structure(gpu, &empty, 1, flags);

   upload_inputs(structure);
   return structure;
}

static struct grl_sizes
sizes_for(const struct structure *structure, uint32_t count)
{
   struct grl_sizes sizes;

   assert_int_equal(grl_get_build_sizes(&structure->info, &count, &sizes), GRL_SUCCESS);
   return sizes;
}

static void
bytes_a_triangle(struct gpu *gpu)
{
   const uint64_t count = 1000000;
   const struct grl_sizes plain =
      sizes_for(describe(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, 0), count);
   const struct grl_sizes updatable =
      sizes_for(describe(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, UPDATABLE), count);

   print_message(
      "structure %.1f, updatable %.1f; scratch %.1f, updatable %.1f, for an update %.1f\n",
      plain.structure_B / 1e6, updatable.structure_B / 1e6, plain.build_scratch_B / 1e6,
      updatable.build_scratch_B / 1e6, updatable.update_scratch_B / 1e6);
   assert_in_range(plain.structure_B, 64 * count, 108 * count);
   assert_in_range(updatable.structure_B, 64 * count, 140 * count);
   assert_in_range(plain.build_scratch_B, 1, 96 * count);
   assert_in_range(updatable.build_scratch_B, 1, 96 * count);
   assert_in_range(updatable.update_scratch_B, 0, 32 * count);
}

/* With the guard bytes of every other test, this shows that any smaller build fits. */
static void
sizes_never_shrink(struct gpu *gpu)
{
   for (unsigned i = 0; i < 6; i++) {
      const struct structure *structure = describe(gpu, i / 2, i % 2 ? UPDATABLE : 0);
      struct grl_sizes last = {0};

      for (uint32_t count = 0; count <= GRL_MAX_INSTANCES; count += 1 + count / 5000) {
         const struct grl_sizes sizes = sizes_for(structure, count);

         expect(sizes.structure_B >= last.structure_B &&
                   sizes.build_scratch_B >= last.build_scratch_B &&
                   sizes.update_scratch_B >= last.update_scratch_B,
                "%u primitives of type %u need less than fewer do", count, i / 2);
         last = sizes;
      }
   }
}

static void
fewer_than_queried(struct gpu *gpu)
{
   const uint32_t counts[] = {0, 1, 7, 512, 513, 1099};

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct geometry *soup = random_soup(gpu, counts[i]);
      struct structure *structure = new_structure(gpu, &soup, 1, UPDATABLE);

      structure->max_counts[0] = counts[i] < 512 ? 512 : 1100;
      update(build(structure));
   }
}

static void
sizes_have_64_bits(struct gpu *gpu)
{
   const struct grl_sizes sizes =
      sizes_for(describe(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, UPDATABLE), GRL_MAX_PRIMITIVES);

   assert_in_range(sizes.structure_B, 64ull * GRL_MAX_PRIMITIVES, 140ull * GRL_MAX_PRIMITIVES);
   assert_in_range(sizes.build_scratch_B, 1ull << 32, 96ull * GRL_MAX_PRIMITIVES);
}

/* Beside a good build, which must not be recorded either. */
static void
expect_refused(struct structure *structure, enum grl_result result)
{
   struct gpu *gpu = structure->gpu;
   struct geometry *soup = random_soup(gpu, 3);
   const struct grl_build jobs[] = {
      prepare_build(new_structure(gpu, &soup, 1, 0)),
      {.info = &structure->info, .ranges = structure->ranges},
   };
   struct grl_sizes sizes;

   assert_int_equal(grl_get_build_sizes(&structure->info, structure->max_counts, &sizes), result);
   assert_int_equal(grl_cmd_build(gpu_commands(gpu), jobs, ARRAY_SIZE(jobs)), result);
   gpu_run(gpu);
   assert_int_equal(gpu->counters.walkers, 0);
}

static void
expect_too_large(struct gpu *gpu, VkGeometryTypeKHR type, const uint32_t *counts, uint32_t length)
{
   struct geometry *const empty[] = {new_geometry(gpu, type), new_geometry(gpu, type)};
   struct structure *structure = new_structure(gpu, empty, length, 0);

   upload_inputs(structure);
   for (uint32_t i = 0; i < length; i++)
      structure->max_counts[i] = structure->ranges[i].primitiveCount = counts[i];
   expect_refused(structure, GRL_ERROR_TOO_LARGE);
}

static void
past_the_limits(struct gpu *gpu)
{
   expect_too_large(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, (uint32_t[]){GRL_MAX_PRIMITIVES + 1}, 1);
   expect_too_large(gpu, VK_GEOMETRY_TYPE_AABBS_KHR, (uint32_t[]){GRL_MAX_PRIMITIVES, 1}, 2);
   expect_too_large(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, (uint32_t[]){UINT32_MAX, 2}, 2);
   expect_too_large(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR, (uint32_t[]){GRL_MAX_INSTANCES + 1}, 1);

   struct structure *structure = describe(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, 0);
   structure->info.geometryCount = GRL_MAX_GEOMETRIES + 1;
   expect_refused(structure, GRL_ERROR_TOO_LARGE);
}

static void
unsupported_inputs(struct gpu *gpu)
{
   struct structure *structure = describe(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR, 0);

   assert_false(grl_supports_vertex_format(VK_FORMAT_R32G32B32_SINT));
   structure->vk->geometry.triangles.vertexFormat = VK_FORMAT_R32G32B32_SINT;
   structure->max_counts[0] = structure->ranges->primitiveCount = 1;
   expect_refused(structure, GRL_ERROR_UNSUPPORTED_INPUT);

   struct geometry *const mixed[] = {random_soup(gpu, 1), random_aabbs(gpu, 1)};
   structure = new_structure(gpu, mixed, 2, 0);
   upload_inputs(structure);
   expect_refused(structure, GRL_ERROR_UNSUPPORTED_INPUT);
}

static struct {
   const struct grl_driver *real;
   unsigned allocations_left;
} scarce;

static struct grl_allocation
allocate_until_none_is_left(struct grl_batch *batch, enum grl_memory memory, uint64_t size_B)
{
   if (scarce.allocations_left == 0) {
      batch->out_of_memory = true;
      return (struct grl_allocation){0};
   }
   scarce.allocations_left--;
   return scarce.real->allocate(batch, memory, size_B);
}

static void
out_of_memory_at_every_point(struct gpu *gpu)
{
   struct geometry *soup = random_soup(gpu, CROWD);
   struct structure *structure = new_structure(gpu, &soup, 1, 0);
   const struct grl_build job = prepare_build(structure);
   enum grl_result result = GRL_ERROR_OUT_OF_MEMORY;
   unsigned limit;

   for (limit = 0; result == GRL_ERROR_OUT_OF_MEMORY; limit++) {
      struct runner_batch *batch = runner_batch_create(gpu->runner, gpu->debug);
      struct grl_batch *commands = runner_batch_commands(batch);
      struct grl_driver driver = *commands->driver;

      driver.allocate = allocate_until_none_is_left;
      scarce.real = commands->driver;
      scarce.allocations_left = limit;
      commands->driver = &driver;

      result = grl_cmd_build(commands, &job, 1);
      assert_int_equal(result, commands->out_of_memory ? GRL_ERROR_OUT_OF_MEMORY : GRL_SUCCESS);
      runner_batch_destroy(batch);
   }
   assert_in_range(limit, 2, 1000);
}

const struct test size_tests[] = {
   TEST(bytes_a_triangle, EACH_BUILDER),
   TEST(sizes_never_shrink, EACH_BUILDER),
   TEST(fewer_than_queried, EVERY_SEED),
   TEST(sizes_have_64_bits, EACH_BUILDER),
   TEST(past_the_limits, ONCE),
   TEST(unsupported_inputs, ONCE),
   TEST(out_of_memory_at_every_point, EACH_BUILDER),
   {0},
};
