/* SPDX-License-Identifier: MIT */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/frame.h"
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

static uint32_t
count_valid(struct own_builder *own, const struct call *call)
{
   struct own_memory memory = own_builder_read_memory(own, call);
   uint64_t *answers_B = builder_read_answers(&own->base, call);
   const struct step *query = call_query(call);
   uint32_t count = 0;

   for (uint32_t i = 0; i < call->count; i++) {
      struct validation validation;
      const bool valid = own_builder_validate(&memory, call, i, &validation);
      if (i - query->first < query->count)
         assert_int_equal(answers_B[i], valid ? validation.header.size_B : UINT64_MAX);
      count += valid;
   }
   free(answers_B);
   own_memory_finish(&memory);
   return count;
}

static void
every_run_of_a_frame_writes_all_its_structures_and_answers(UNUSED void **state)
{
   struct device device = device_open(&(struct runner_options){0}, "test");
   struct frame frame = frame_create(&square, FRAME_MAX_SHRINK / 2);
   struct own_builder own = own_builder(&device);
   const struct call *call =
      builder_prepare(&own.base, &(struct workload){.mesh = &square, .frame = &frame}, WORK_SAH);

   for (unsigned run = 0; run < 2; run++) {
      own_builder_rewind(&own);
      assert_int_equal(count_valid(&own, call), 0);
      own.base.run(&own.base);
      assert_int_equal(count_valid(&own, call), 20 + 2 + 2 + 1);
   }
   builder_release(&own.base);
   frame_finish(&frame);
   device_close(&device);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(rewound_triangles_are_invalid_until_the_next_run),
      cmocka_unit_test(rewound_instances_are_invalid_until_the_next_run),
      cmocka_unit_test(every_run_of_a_frame_writes_all_its_structures_and_answers),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
