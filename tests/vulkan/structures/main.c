/* SPDX-License-Identifier: MIT */

/* Acceleration structures through Vulkan alone, on whatever driver the loader
 * finds. Usage: structures [PATTERN].
 */

#include <stdlib.h>

#include "tests.h"
#include "util/u_dynarray.h"

int
start_test(UNUSED void **state)
{
   srand48(1);
   return 0;
}

static int
start_group(void **state)
{
   open_device(state);
   create_ray_pipeline();
   return 0;
}

static int
end_group(void **state)
{
   destroy_ray_pipeline();
   return close_device(state);
}

int
main(int argc, char **argv)
{
   const struct test_list lists[] = {build_tests, copy_tests,     command_buffer_tests,
                                     frame_tests, pipeline_tests, image_tests,
                                     queue_tests, sparse_tests};
   struct util_dynarray all = {0};
   for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
      util_dynarray_append_array(&all, struct CMUnitTest, lists[i].tests, lists[i].count);

   if (argc > 1)
      cmocka_set_test_filter(argv[1]);
   const int failures = _cmocka_run_group_tests("structures", all.data,
                                                util_dynarray_num_elements(&all, struct CMUnitTest),
                                                start_group, end_group);
   util_dynarray_fini(&all);
   return failures != 0;
}
