/* SPDX-License-Identifier: MIT */

/* Acceleration structures through Vulkan alone, on whatever driver the loader
 * finds. Usage: structures [PATTERN].
 */

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "tests.h"
#include "util/u_dynarray.h"

int
start_test(UNUSED void **state)
{
   srand48(1);
   return 0;
}

/* The software GPU's memory is a file. Mesa's shim would not start under the limit. */
static void
limit_gpu_memory(const char *size_MiB)
{
   const rlim_t size_B = strtoull(size_MiB, NULL, 10) << 20;

   signal(SIGXFSZ, SIG_IGN);
   assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size_B, size_B}), 0);
}

static int
start_group(void **state)
{
   open_device(state);
   create_ray_pipeline();

   const char *size_MiB = getenv("GPU_MEMORY_MIB");
   if (size_MiB)
      limit_gpu_memory(size_MiB);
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
