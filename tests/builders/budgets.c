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
      [SAH] = {{1, 5, 5, 6}, {500, 6, 5, 6}, {4000, 11, 6, 11}},
      [FAST] = {{1, 5, 5, 6}, {500, 6, 5, 6}, {4000, 13, 13, 13}},
      [BEST] = {{1, 5, 5, 6}, {500, 11, 10, 11}, {4000, 16, 11, 16}},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(budgets[0]); i++) {
      build_row(gpu, budgets[gpu->builder][i].triangles, 0);
      expect_within(gpu, &budgets[gpu->builder][i]);
   }
}

static void
updates(struct gpu *gpu)
{
   static const struct budget budgets[] = {{100, 2, 2, 2}, {CROWD, 3, 3, 3}};

   for (unsigned i = 0; i < ARRAY_SIZE(budgets); i++) {
      update(build_row(gpu, budgets[i].triangles, UPDATABLE));
      expect_within(gpu, &budgets[i]);
   }
}

static void
the_bunny(struct gpu *gpu)
{
   build_geometry(load_bunny(gpu), 0);
   assert_in_range(gpu->counters.read_backs, 1, 3);
   expect_a_flush_a_read_back(gpu);
}

const struct test budget_tests[] = {
   TEST(builds, EVERY_SEED),
   TEST(updates, EVERY_SEED),
   TEST(the_bunny, ONCE),
   {0},
};
