/* SPDX-License-Identifier: MIT */

/* How often a build launches kernels and waits for them. Each wait idles the GPU. */

#include <inttypes.h>

#include "harness/suite.h"
#include "sim_platform.h"

struct budget {
   uint32_t triangles;
   uint64_t walkers;
   uint64_t stalls;      /* where the streamer is coherent with L3 */
   uint64_t safe_stalls; /* elsewhere */
};

static bool
needs_l3_flushed(struct gpu *gpu)
{
   return (gpu->debug & GRL_DEBUG_FLUSH_L3) ||
          !sim_platform_of(runner_gpu(gpu->runner))->coherent_streamer;
}

/* One more is the runner's, which ends every batch. */
static void
expect_a_flush_a_read_back(struct gpu *gpu)
{
   assert_int_equal(gpu->counters.l3_flushes,
                    (needs_l3_flushed(gpu) ? gpu->counters.read_backs : 0) + 1);
}

static void
expect_within(struct gpu *gpu, const struct budget *budget)
{
   const struct sim_counters *counters = &gpu->counters;
   const bool safe = needs_l3_flushed(gpu);

   print_message("%u triangles: %" PRIu64 " walkers and %" PRIu64 " stalls\n", budget->triangles,
                 counters->walkers, counters->stalls);
   assert_in_range(counters->walkers, 1, budget->walkers);
   assert_in_range(counters->stalls, 0, safe ? budget->safe_stalls : budget->stalls);
   expect_a_flush_a_read_back(gpu);
}

/* The triangles are the same under every seed, so that the tree has as many levels. */
static struct structure *
build_row(struct gpu *gpu, uint32_t triangles, VkBuildAccelerationStructureFlagsKHR flags)
{
   struct geometry *row = new_triangles(gpu);

   for (uint32_t i = 0; i < triangles; i++)
      add_triangle_at(row, (float)i, 0, 0, 1);
   return build_geometry(row, flags);
}

static void
builds(struct gpu *gpu)
{
   static const struct budget budgets[BUILDERS][3] = {
      [SAH] = {{1, 5, 5, 6}, {500, 6, 5, 6}, {4000, 9, 6, 9}},
      [FAST] = {{1, 5, 5, 6}, {500, 6, 5, 6}, {4000, 13, 13, 13}},
      [BEST] = {{1, 5, 5, 6}, {500, 11, 10, 11}, {4000, 14, 11, 14}},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(budgets[0]); i++) {
      build_row(gpu, budgets[gpu->builder][i].triangles, 0);
      expect_within(gpu, &budgets[gpu->builder][i]);
   }
}

/* The one stall is the end of the batch. */
static const struct budget one_dispatch = {0, 1, 1, 1};

static struct geometry *
random_geometry(struct gpu *gpu, VkGeometryTypeKHR type, uint32_t count)
{
   if (type == VK_GEOMETRY_TYPE_TRIANGLES_KHR)
      return random_sheet(gpu, count);
   if (type == VK_GEOMETRY_TYPE_AABBS_KHR)
      return random_aabbs(gpu, count);

   struct structure *target = build_geometry(random_soup(gpu, 20), 0);
   return random_instances(gpu, count, &target, 1);
}

static void
small_work_is_one_dispatch(struct gpu *gpu)
{
   const uint32_t counts[] = {0, 1, 100, 256};

   for (unsigned i = 0; i < 3 * ARRAY_SIZE(counts); i++) {
      struct structure *structure =
         build_geometry(random_geometry(gpu, i % 3, counts[i / 3]), UPDATABLE);
      expect_within(gpu, &one_dispatch);
      deform_all(structure);
      update_elsewhere(structure);
      expect_within(gpu, &one_dispatch);
   }
}

static void
the_bunny(struct gpu *gpu)
{
   build_geometry(load_bunny(gpu), 0);
   assert_in_range(gpu->counters.read_backs, 1, 2);
   expect_a_flush_a_read_back(gpu);
}

static void
an_update_in_place_is_one_dispatch(struct gpu *gpu)
{
   for (VkGeometryTypeKHR type = 0; type <= VK_GEOMETRY_TYPE_INSTANCES_KHR; type++) {
      update(build_geometry(random_geometry(gpu, type, CROWD), UPDATABLE));
      expect_within(gpu, &one_dispatch);
   }
}

static void
work_follows_primitives(struct gpu *gpu)
{
   gpu_skip_unless_model(gpu, "only it counts instructions");

   enum {
      COUNT = 4096
   };
   struct geometry *soup = random_soup(gpu, COUNT), *singles[COUNT];
   for (uint32_t i = 0; i < COUNT; i++) {
      singles[i] = new_triangles(gpu);
      for (unsigned corner = 0; corner < 3; corner++) {
         const float *vertex = corner_at(soup, i, corner);
         add_vertex(singles[i], vertex[0], vertex[1], vertex[2]);
      }
      add_corners(singles[i], 0, 1, 2);
   }

   build_untraced(new_structure(gpu, &soup, 1, 0), false);
   const uint64_t as_one = gpu->counters.eu_instructions;
   build_untraced(new_structure(gpu, singles, COUNT, 0), false);
   print_message("%" PRIu64 " instructions, from %" PRIu64 "\n", gpu->counters.eu_instructions,
                 as_one);
   assert_in_range(gpu->counters.eu_instructions, 1, 2 * as_one);
}

const struct test budget_tests[] = {
   TEST(builds, EVERY_SEED),
   TEST(the_bunny, ONCE),
   TEST(small_work_is_one_dispatch, EACH_BUILDER),
   TEST(an_update_in_place_is_one_dispatch, ONE_BUILDER),
   TEST(work_follows_primitives, EACH_BUILDER),
   {0},
};
