/* SPDX-License-Identifier: MIT */

/* Usage: builders [PATTERN]
 *
 * Runs the cases whose names, AREA/TEST/BUILDER/SEED, match a shell pattern.
 *
 *    GRL_TEST_DEVICE   model (default), model:PLATFORM, opencl or opencl:NAME
 *    GRL_MODEL_RACES   fault (default), warn or ignore
 *    GRL_TEST_SEEDS    how many seeds; each gives other scenes and another schedule
 */

#include <fnmatch.h>
#include <stdio.h>

#include "suite.h"
#include "util/u_debug.h"

static const struct {
   const char *name;
   const struct test *tests;
} areas[] = {
   {"batches", batch_tests},       {"commands", command_tests},
   {"copies", copy_tests},         {"fixtures", fixture_tests},
   {"geometry", geometry_tests},   {"hard", hard_input_tests},
   {"instances", instance_tests},  {"property", property_tests},
   {"quality", quality_tests},     {"rays", ray_tests},
   {"sizes", size_tests},          {"updates", update_tests},
   {"validator", validator_tests}, {"stages", stage_tests},
   {"layouts", layout_tests},      {"budgets", budget_tests},
   {"games", game_input_tests},    {"best", best_tests},
   {"scales", scale_tests},        {"tops", top_level_tests},
};

static const char *const builder_names[BUILDERS] = {"sah", "fast", "best"};

struct variant {
   const struct test *test;
   enum builder builder;
   unsigned seed;
   struct gpu *gpu;
};

static struct runner *runner;

/* Every third seed is a chip whose streamer needs L3 flushed, and has its small builds in stages.
 */
static bool
is_incoherent(unsigned seed)
{
   return seed % 3 == 0;
}

static int
set_up(void **state)
{
   struct variant *variant = *state;
   const struct runner_options options = {
      .device = getenv("GRL_TEST_DEVICE"),
      .seed = variant->seed,
      .threads = 1,
      .incoherent_streamer = is_incoherent(variant->seed),
   };

   if (!runner)
      runner = runner_open(&options);
   expect(runner, "%s", runner_error());

   const struct opencl_device *opencl = runner_opencl(runner);
   expect(!opencl || opencl_has_known_sub_groups(opencl),
          "the builders need a GPU of NVIDIA or Intel, not %s", opencl_name(opencl));

   struct gpu *gpu = variant->gpu = rzalloc(NULL, struct gpu);
   *gpu = (struct gpu){
      .runner = runner,
      .debug = is_incoherent(variant->seed) ? GRL_DEBUG_FLUSH_L3 | GRL_DEBUG_STAGES : 0,
      .builder = variant->builder,
      .seed = variant->seed,
      .random_state = {0x330e, variant->seed, variant->builder},
   };
   util_dynarray_init(&gpu->buffers, gpu);
   util_dynarray_init(&gpu->ranges, gpu);
   return 0;
}

static void
run_variant(void **state)
{
   const struct variant *variant = *state;
   variant->test->run(variant->gpu);
}

/* A new model for each case makes a case run alone as it does among the others.
 * An OpenCL device is kept, with the kernels that it has compiled.
 */
static int
tear_down(void **state)
{
   const struct variant *variant = *state;

   gpu_reset(variant->gpu);
   ralloc_free(variant->gpu);
   if (runner_is_model(runner)) {
      runner_close(runner);
      runner = NULL;
   }
   return 0;
}

static void
add_cases(struct util_dynarray *cases, const char *area, const struct test *test,
          const char *pattern)
{
   const unsigned seeds = test->variants == EVERY_SEED || test->variants == ONE_BUILDER
                             ? debug_get_num_option("GRL_TEST_SEEDS", 3)
                             : 1;

   for (enum builder builder = 0; builder < (test->variants >= ONE_BUILDER ? 1 : BUILDERS);
        builder++) {
      for (unsigned seed = 1; seed <= seeds; seed++) {
         struct variant *variant = ralloc(cases->mem_ctx, struct variant);
         const struct CMUnitTest entry = {
            ralloc_asprintf(variant, "%s/%s/%s/%u", area, test->name, builder_names[builder], seed),
            run_variant,
            set_up,
            tear_down,
            variant,
         };

         *variant = (struct variant){test, builder, seed};
         if (fnmatch(pattern, entry.name, 0) == 0)
            util_dynarray_append(cases, struct CMUnitTest, entry);
      }
   }
}

int
main(int argc, char **argv)
{
   const char *pattern = argc > 1 ? argv[1] : "*";
   struct util_dynarray cases;

   setenv("GRL_MODEL_RACES", "fault", false);
   util_dynarray_init(&cases, ralloc_context(NULL));
   for (unsigned i = 0; i < ARRAY_SIZE(areas); i++) {
      for (const struct test *test = areas[i].tests; test->name; test++)
         add_cases(&cases, areas[i].name, test, pattern);
   }

   const size_t count = util_dynarray_num_elements(&cases, struct CMUnitTest);
   if (count == 0)
      fprintf(stderr, "no case matches '%s'\n", pattern);

   const bool passed =
      count && _cmocka_run_group_tests(pattern, cases.data, count, NULL, NULL) == 0;

   if (runner)
      runner_close(runner);
   ralloc_free(cases.mem_ctx);
   return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
