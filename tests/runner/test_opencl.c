/* SPDX-License-Identifier: MIT */

/* What only an OpenCL device does. */

#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "small.grl.h"

static struct runner *shared_runner;

/* A runner compiles a file once, so a test of compilation needs its own. */
static int
open_own_runner(UNUSED void **state)
{
   shared_runner = runner;
   runner = runner_open(&(struct runner_options){.device = "opencl"});
   return !runner;
}

static int
close_own_runner(UNUSED void **state)
{
   unsetenv("GRL_OPENCL_OPTIONS");
   runner_close(runner);
   runner = shared_runner;
   return 0;
}

static struct runner_batch *
record_echo(uint32_t value, uint64_t out)
{
   struct runner_batch *batch = new_batch();
   grl_small_echo(runner_batch_commands(batch), value, (struct small_pair){0}, out, 0);
   return batch;
}

static void
an_absent_device_is_told_from_those_present(UNUSED void **state)
{
   assert_refused(runner_open(&(struct runner_options){.device = "opencl:abacus"}), "\"abacus\"");
   assert_non_null(strstr(runner_error(), runner_device_name(runner)));
   assert_refused(runner_open(&(struct runner_options){.device = "opencl2"}), "is no device");
}

static void
options_reach_the_compiler(UNUSED void **state)
{
   setenv("GRL_OPENCL_OPTIONS", "-DBIAS=40", true);
   const uint64_t out = upload(NULL, 4 * sizeof(uint64_t));
   submit(record_echo(2, out));
   assert_int_equal(read_dword(out), 42);
}

static void
a_compile_error_quotes_the_compiler(UNUSED void **state)
{
   setenv("GRL_OPENCL_OPTIONS", "-DBIAS=undeclared", true);
   assert_refused(runner_submit(record_echo(2, 0), NULL), "small.cl does not compile");
   assert_non_null(strstr(runner_error(), "undeclared"));
}

static void
a_profile_counts_launches_by_kernel(UNUSED void **state)
{
   const uint64_t values = upload(NULL, 256 * sizeof(uint32_t));
   const uint64_t counts = upload(&(struct small_state){8}, sizeof(struct small_state));
   struct runner_batch *batch = new_batch();
   const uint64_t sync = allocate(batch, GRL_MEMORY_STREAMER, 16).address;
   grl_small_advance(runner_batch_commands(batch), values, 1000);
   grl_small_sum(runner_batch_commands(batch), counts, values, sync, sync + 8);

   opencl_set_profiling(runner_opencl(runner), true);
   const struct runner_result result = submit(batch);
   opencl_set_profiling(runner_opencl(runner), false);

   const struct opencl_kernel_time *kernels = result.opencl.kernels;
   assert_int_equal(result.opencl.kernel_count, 2);
   assert_string_equal(kernels[0].name, "advance");
   assert_int_equal(kernels[0].launches, 1);
   assert_string_equal(kernels[1].name, "fold");
   assert_int_equal(kernels[1].launches, 3);
   assert_true(kernels[0].ms > 0 && kernels[1].ms > 0 && result.opencl.read_back_ms > 0);
   assert_true(kernels[0].ms + kernels[1].ms + result.opencl.read_back_ms <= result.ms);

   assert_int_equal(submit(batch).opencl.kernel_count, 0);
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_absent_device_is_told_from_those_present),
      cmocka_unit_test_setup_teardown(options_reach_the_compiler, open_own_runner,
                                      close_own_runner),
      cmocka_unit_test_setup_teardown(a_compile_error_quotes_the_compiler, open_own_runner,
                                      close_own_runner),
      cmocka_unit_test(a_profile_counts_launches_by_kernel),
   };
   return run_on_device(tests, argc, argv);
}
