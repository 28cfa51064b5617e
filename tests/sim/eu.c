/* SPDX-License-Identifier: MIT */

/* Compiled kernels against the host's C, and the faults of kernels. */

#include <math.h>
#include <stdio.h>
#include <xmmintrin.h>

#include "rig.h"
#include "util/rand_xor.h"
#include "util/u_math.h"

#define as_uint fui

#define GROUPS 16
#define ITEMS  ((size_t)GROUPS * GROUP_SIZE)

static void
fill_input(void)
{
   /* Integers and floats at every edge. Denormals are among the integers. */
   static const uint32_t edges[] = {
      0,          1,          0xffff,     0x10000,    0x7fffffff, 0x80000000, 0xffffffff,
      0x3f800000, 0xbfc00000, 0x40200000, 0x7f800000, 0xff800000, 0x7fc00000, 0x4f000000,
      0xcf000000, 0x4f800000, 0x4f7fffff, 0x00800000, 0x7f7fffff, 0x3f000000,
   };
   uint64_t seed[2];
   s_rand_xorshift128plus(seed, false);
   for (unsigned i = 0; i < BUFFER_DWORDS; i++)
      rig.in[i] = rand_xorshift128plus(seed) >> 20;

   uint32_t *pair = rig.in;
   for (unsigned i = 0; i < ARRAY_SIZE(edges) * ARRAY_SIZE(edges); i++) {
      *pair++ = edges[i / ARRAY_SIZE(edges)];
      *pair++ = edges[i % ARRAY_SIZE(edges)];
   }
}

static void
for_each_width_and_alu(const char *kernel, void (*check)(unsigned width))
{
   for (unsigned i = GFX_VER < 20 ? 0 : 2; i < 6; i++) {
      const unsigned width = 8 << i / 2;
      char name[32];
      snprintf(name, sizeof(name), "%s%u", kernel, width);
      rig_reset((struct sim_options){.seed = i, .portable_lanes = i % 2});
      fill_input();
      rig_dispatch(name, GROUPS, IN, OUT, NO_POST_SYNC);
      rig_run();
      assert_int_equal(sim_total_counters(rig.gpu).threads, ITEMS / width);
      check(width);
   }
}

static bool
is_denormal(uint32_t bits)
{
   return (bits & 0x7fffffff) - 1 < 0x7fffff;
}

static void
check_result(const char *expression, const uint32_t *in, uint32_t found, uint32_t expected)
{
   /* The host keeps denormals, which the next test is about. */
   const bool on_floats = strstr(expression, "x)") || strstr(expression, "x ") ||
                          strstr(expression, "x,") || strstr(expression, ")x");
   if (on_floats && (is_denormal(in[0]) || is_denormal(in[1]) || is_denormal(expected)))
      return;
   if (found != expected)
      fail_msg("%s of 0x%x, 0x%x is 0x%x, not 0x%x", expression, in[0], in[1], found, expected);
}

static void
check_cases(UNUSED unsigned width)
{
   for (size_t item = 0; item < ITEMS; item++) {
      const uint32_t *in = &rig.in[2 * item], *found = &rig.out[item * EU_CASE_SLOTS];
      const uint32_t a = in[0], b = in[1];

      /* Quiet, since the host's fminf() treats a signalling NaN apart. */
      const float x = isnan(uif(a)) ? NAN : uif(a), y = isnan(uif(b)) ? NAN : uif(b);
#define CHECK(device, host)    check_result(#device, in, *found++, (uint32_t)(host));
#define CHECK_SAME(expression) CHECK(expression, expression)
      EU_CASES(CHECK_SAME, CHECK)
   }
}

static void
arithmetic_matches_the_host(UNUSED void **state)
{
   for_each_width_and_alu("cases", check_cases);
}

static void
denormals_are_flushed_and_the_callers_mode_is_kept(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   rig.in[0] = fui(0x1p-100f);
   rig.in[1] = fui(0x1p-30f);
   rig_dispatch("cases16", 1, IN, OUT, NO_POST_SYNC);
   const unsigned mode = _mm_getcsr() & ~_MM_EXCEPT_MASK;
   rig_run();
   assert_int_equal(_mm_getcsr() & ~_MM_EXCEPT_MASK, mode);

#define TEXT(expression, ...) #expression,
   static const char *const cases[] = {EU_CASES(TEXT, TEXT)};
   unsigned product = 0;
   while (strcmp(cases[product], "BITS((x * y))") != 0)
      product++;
   assert_int_equal(rig.out[product], 0);
}

static uint32_t
steps_of(size_t item)
{
   uint32_t steps = 0;
   for (uint32_t value = rig.in[item] % 1000; value > 1 && (steps++, value != 5);)
      value = value % 2 ? 3 * value + 1 : value / 2;
   return steps;
}

static void
check_divergence(unsigned width)
{
   for (size_t item = 0; item < ITEMS; item++) {
      const size_t first = item / width * width;
      uint32_t expected[5] = {steps_of(item), [4] = steps_of(first + steps_of(item) % width)};
      for (unsigned lane = 0; lane < width; lane++) {
         const uint32_t steps = steps_of(first + lane);
         expected[1] += first + lane < item ? steps : 0;
         expected[2] = MAX2(expected[2], steps);
         expected[3] |= steps % 2 << lane;
      }
      assert_memory_equal(&rig.out[5 * item], expected, sizeof(expected));
   }
}

static void
lanes_diverge_and_come_together(UNUSED void **state)
{
   for_each_width_and_alu("diverge", check_divergence);
}

static void
barriers_and_atomics_make_a_histogram(UNUSED void **state)
{
   rig_reset((struct sim_options){.threads = 4});
   fill_input();
   rig_dispatch("histogram", BUFFER_DWORDS / 1024, IN, OUT, NO_POST_SYNC);
   rig_run();

   uint32_t expected[1024] = {0};
   for (unsigned i = 0; i < BUFFER_DWORDS; i++)
      expected[rig.in[i] % 1024]++;
   assert_memory_equal(rig.out, expected, sizeof(expected));

   const struct sim_counters counters = sim_get_kernel(rig.gpu, 0)->counters;
   assert_int_equal(counters.atomics, BUFFER_DWORDS);
   assert_int_equal(counters.local_atomics, BUFFER_DWORDS);
   assert_int_equal(counters.barriers, 2 * BUFFER_DWORDS / 16);
}

static uint64_t
instructions_for_iterations(unsigned iterations)
{
   rig_reset((struct sim_options){.seed = iterations});
   rig.in[0] = 2 * iterations;
   rig_dispatch("run_away", 1, IN, OUT, NO_POST_SYNC);
   rig_run();
   assert_int_equal(sim_total_counters(rig.gpu).written_B, 4 * GROUP_SIZE * iterations);
   return sim_total_counters(rig.gpu).eu_instructions;
}

static void
every_iteration_counts_the_same(UNUSED void **state)
{
   const uint64_t one = instructions_for_iterations(1);
   const uint64_t each = instructions_for_iterations(2) - one;
   assert_true(each > 0);
   assert_int_equal(instructions_for_iterations(1001), one + 1000 * each);
}

static void
a_stray_write_names_kernel_and_buffer(UNUSED void **state)
{
   rig_reset((struct sim_options){.threads = 2});
   const uint64_t walker_address = BATCH_ADDRESS + rig.batch_length * sizeof(*rig.batch);
   rig_dispatch("add_one", BUFFER_DWORDS / GROUP_SIZE, IN, OUT + 4, NO_POST_SYNC);
   const struct sim_fault *fault = rig_expect_fault(SIM_FAULT_ACCESS, "4 bytes past out");
   assert_string_equal(fault->kernel, "add_one");
   assert_int_equal(fault->address, OUT + sizeof(rig.out));
   assert_int_equal(fault->walker_address, walker_address);

   /* The GPU lives on. */
   rig_dispatch("add_one", 1, IN, SPARE, NO_POST_SYNC);
   rig_run();
   assert_int_equal(rig.spare[GROUP_SIZE - 1], 1);
}

static void
other_bad_accesses_fault(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   rig_dispatch("add_one", 1, IN - 4, OUT, NO_POST_SYNC);
   rig_expect_fault(SIM_FAULT_ACCESS, "4 bytes before in");
   rig_dispatch("add_one", 1, IN, BATCH_ADDRESS, NO_POST_SYNC);
   rig_expect_fault(SIM_FAULT_ACCESS, "read-only");
   rig_dispatch("record_order", 1, IN + 2, OUT, NO_POST_SYNC);
   rig_expect_fault(SIM_FAULT_ACCESS, "not aligned");

   /* It was given no scratch surface. */
   rig.in[0] = 8;
   rig_dispatch("private_array", 1, IN, OUT, NO_POST_SYNC);
   rig_expect_fault(SIM_FAULT_ACCESS, "outside every buffer");
}

static void
from_xe2_a_barrier_does_not_wait_for_ended_threads(UNUSED void **state)
{
   for (unsigned seed = 0; seed < 8; seed++) {
      rig_reset((struct sim_options){.seed = seed});
      rig.in[0] = 1;
      rig.in[1] = 5;
      rig_dispatch("skip_barrier", 1, IN, OUT, NO_POST_SYNC);
      if (GFX_VER < 20) {
         rig_expect_fault(SIM_HANG_KERNEL, "3 of 4 threads wait at a barrier");
      } else {
         rig_run();
         assert_int_equal(rig.out[GROUP_SIZE - 1], 5);
      }
   }
}

static void
kernels_that_cannot_end_hang(UNUSED void **state)
{
   rig_reset((struct sim_options){.threads = 2, .max_thread_instructions = 20000000});
   rig.in[0] = 1;
   rig_dispatch("run_away", 1, IN, OUT, NO_POST_SYNC);
   rig_expect_fault(SIM_HANG_KERNEL, "no thread ended");

   /* Nobody has the first ticket. */
   rig_dispatch("look_back", 2, IN, SPARE, NO_POST_SYNC);
   rig_expect_fault(SIM_HANG_KERNEL, "polls memory");
}

int
run_eu_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_matches_the_host),
      cmocka_unit_test(denormals_are_flushed_and_the_callers_mode_is_kept),
      cmocka_unit_test(lanes_diverge_and_come_together),
      cmocka_unit_test(barriers_and_atomics_make_a_histogram),
      cmocka_unit_test(every_iteration_counts_the_same),
      cmocka_unit_test(a_stray_write_names_kernel_and_buffer),
      cmocka_unit_test(other_bad_accesses_fault),
      cmocka_unit_test(from_xe2_a_barrier_does_not_wait_for_ended_threads),
      cmocka_unit_test(kernels_that_cannot_end_hang),
   };
   return cmocka_run_group_tests_name("eu", tests, NULL, NULL);
}
