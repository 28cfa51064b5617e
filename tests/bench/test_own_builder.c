/* SPDX-License-Identifier: MIT */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/work.h"
#include "scene/own_builder.h"

static const struct mesh square = {
   .vertices = (float[][3]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}},
   .triangles = (uint32_t[][3]){{0, 1, 2}, {2, 1, 3}},
   .vertex_count = 4,
   .triangle_count = 2,
   .indexed = true,
};

static bool
is_valid(struct own_builder *own, const struct call *call)
{
   return !*own_builder_validate_one(own, call).error;
}

static void
check_that_every_run_is_needed(const struct workload *workload)
{
   struct device device = device_open(&(struct runner_options){0}, "test");

   for (enum work work = 0; work < WORK_COUNT; work++) {
      struct own_builder own = own_builder(&device);
      const struct call *call = builder_prepare(&own.base, workload, work);

      for (unsigned run = 0; run < 2; run++) {
         own_builder_rewind(&own);
         uint32_t first_word;
         assert_true(
            runner_read(device.runner, own.scratch.address, &first_word, sizeof(first_word)));
         assert_int_equal(first_word, UINT32_MAX);
         assert_false(is_valid(&own, call));
         own.base.run(&own.base);
         assert_true(is_valid(&own, call));
      }
      builder_release(&own.base);
   }
   device_close(&device);
}

static void
rewound_triangles_are_invalid_until_the_next_run(UNUSED void **state)
{
   check_that_every_run_is_needed(&(struct workload){.mesh = &square});
}

static void
rewound_instances_are_invalid_until_the_next_run(UNUSED void **state)
{
   check_that_every_run_is_needed(&(struct workload){.mesh = &square, .instance_count = 20});
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(rewound_triangles_are_invalid_until_the_next_run),
      cmocka_unit_test(rewound_instances_are_invalid_until_the_next_run),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
