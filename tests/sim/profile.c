/* SPDX-License-Identifier: MIT */

/* Source lines in faults and profiles, and the L1's counters. */

#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

#define FAR_DWORDS (64 * BUFFER_DWORDS)

static void
skip_without_lines(void)
{
   if (!rig_kernel("stray")->lines) {
      print_message("only a debug build with intel_clc has source lines\n");
      skip();
   }
}

/* It loads in[round x step], and its first lanes a jump further. */
static void
stray(uint32_t rounds, uint32_t step, uint32_t jump)
{
   rig_reset((struct sim_options){0});
   memcpy(rig.in, (uint32_t[]){rounds, step, jump}, 3 * sizeof(*rig.in));
   rig_dispatch("stray", 1, IN, OUT, NO_POST_SYNC);
}

static void
a_fault_names_its_line_and_lists_its_neighbours(UNUSED void **state)
{
   skip_without_lines();
   stray(2, FAR_DWORDS, 0);
   const struct sim_fault *fault = rig_expect_fault(SIM_FAULT_ACCESS, "outside every buffer");

   char text[100];
   snprintf(text, sizeof(text), "at +0x%x, eu_kernels.cl:%u < eu_kernels.cl:%u)",
            fault->instruction_offset, rig.out[0], rig.out[1]);
   if (!strstr(fault->message, text))
      fail_msg("\"%s\" does not say \"%s\"", fault->message, text);

   snprintf(text, sizeof(text), "\n=> +0x%04x  send(", fault->instruction_offset);
   const char *line = strstr(fault->listing, text);
   assert_non_null(line);
   assert_non_null(strstr(line + 1, "\n   +0x"));
}

static void
a_stray_access_is_told_against_its_own_buffer(UNUSED void **state)
{
   /* This is nearer to out. */
   stray(2, (OUT - IN) / 4 - 16, 0);
   rig_expect_fault(SIM_FAULT_ACCESS, "past in, of 262144 bytes, which this instruction otherwise");
   stray(1, 0, FAR_DWORDS);
   rig_expect_fault(SIM_FAULT_ACCESS, "it ends 16515076 bytes past in");
}

static void
lines_add_up_to_the_kernels_instructions(UNUSED void **state)
{
   static const char *const names[] = {"diverge16", "diverge32", "look_back", "histogram"};
   for (unsigned i = 0; i < ARRAY_SIZE(names); i++) {
      rig_reset((struct sim_options){.threads = 2});
      assert_true(sim_enable_profile(rig.gpu));
      for (unsigned j = 1; j < BUFFER_DWORDS; j++)
         rig.in[j] = j * 2654435761u >> 8;
      rig_dispatch(names[i], 4, IN, OUT, NO_POST_SYNC);
      rig_run();

      const struct sim_kernel *kernel = sim_get_kernel(rig.gpu, 0);
      struct sim_line_count *counts = sim_count_lines(rig.gpu, kernel);
      uint64_t sum = 0;
      for (const struct sim_line_count *count = counts; count->instructions; count++) {
         assert_true(count[0].instructions >= count[1].instructions);
         sum += count->instructions;
      }
      assert_int_equal(sum,
                       kernel->counters.eu_instructions + kernel->counters.polling_instructions);
      free(counts);

      sim_reset_counters(rig.gpu);
      counts = sim_count_lines(rig.gpu, kernel);
      assert_int_equal(counts->instructions, 0);
      free(counts);
   }
}

static uint64_t
instructions_of_load_far(uint32_t rounds)
{
   stray(rounds, 0, 0);
   assert_true(sim_enable_profile(rig.gpu));
   rig_run();

   char line[64];
   snprintf(line, sizeof(line), "eu_kernels.cl:%u", rig.out[0]);
   struct sim_line_count *counts = sim_count_lines(rig.gpu, sim_get_kernel(rig.gpu, 0));
   const struct sim_line_count *count = counts;
   while (count->instructions && strcmp(count->line, line) != 0)
      count++;
   const uint64_t instructions = count->instructions;
   free(counts);
   return instructions;
}

static void
a_line_in_a_loop_is_counted_each_time(UNUSED void **state)
{
   skip_without_lines();
   const uint64_t once = instructions_of_load_far(1);
   const uint64_t round = instructions_of_load_far(2) - once;
   assert_true(round > 0);
   assert_int_equal(instructions_of_load_far(100), once + 99 * round);
}

static struct sim_counters
profile(void)
{
   assert_true(sim_enable_profile(rig.gpu));
   rig_run();
   return sim_total_counters(rig.gpu);
}

static struct sim_counters
read_round(uint32_t rounds, uint32_t step)
{
   stray(rounds, step, 0);
   return profile();
}

static void
a_line_misses_once_while_the_l1_has_room(UNUSED void **state)
{
   const struct sim_counters one = read_round(1, 0);
   assert_int_equal(read_round(1000, 0).l1_misses, one.l1_misses);
   assert_int_equal(read_round(1000, 16).l1_misses, one.l1_misses + 999);
   assert_int_equal(read_round(1000, 4).l1_misses, one.l1_misses + 249);

   /* It writes one line. */
   assert_int_equal(one.l3_B, 64 * (one.l1_misses + 1));
   assert_int_equal(one.l1_evicted_lines, 0);
}

static void
a_fence_evicts_what_the_group_has_loaded(UNUSED void **state)
{
   struct sim_counters counters[2];
   for (unsigned i = 0; i < 2; i++) {
      rig_reset((struct sim_options){0});
      rig.in[1] = i ? WITH_ACQUIRE : 0;
      rig_dispatch("hand_over", 2, IN, OUT, NO_POST_SYNC);
      counters[i] = profile();
   }
   assert_int_equal(counters[0].l1_evicted_lines, 0);

   /* The arguments, and in[1]. */
   assert_in_range(counters[1].l1_evicted_lines, 2, 3);
}

int
run_profile_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_fault_names_its_line_and_lists_its_neighbours),
      cmocka_unit_test(a_stray_access_is_told_against_its_own_buffer),
      cmocka_unit_test(lines_add_up_to_the_kernels_instructions),
      cmocka_unit_test(a_line_in_a_loop_is_counted_each_time),
      cmocka_unit_test(a_line_misses_once_while_the_l1_has_room),
      cmocka_unit_test(a_fence_evicts_what_the_group_has_loaded),
   };
   return cmocka_run_group_tests_name("profile", tests, NULL, NULL);
}
