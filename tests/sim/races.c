/* SPDX-License-Identifier: MIT */

/* What is a race, and what the report says. */

#include "rig.h"

#define SEEDS 4

static void
reset(unsigned seed)
{
   rig_reset((struct sim_options){.seed = seed, .threads = 1 + seed % 2, .races = SIM_RACES_FAULT});
}

static void
stall(void)
{
   EMIT(PIPE_CONTROL, .CommandStreamerStallEnable = true, .HDCPipelineFlushEnable = true,
        .UntypedDataPortCacheFlushEnable = true);
}

static void
hand_over(unsigned seed, unsigned fences)
{
   reset(seed);
   rig.in[1] = fences;
   rig_dispatch("hand_over", 2, IN, OUT, NO_POST_SYNC);
}

static void
groups_need_a_fence_on_each_side(UNUSED void **state)
{
   for (unsigned seed = 0; seed < SEEDS; seed++) {
      hand_over(seed, WITH_RELEASE | WITH_ACQUIRE);
      rig_run();
      assert_int_equal(rig.out[16], 7);
      assert_int_equal(sim_total_counters(rig.gpu).l1_evictions, 2);

      hand_over(seed, WITH_ACQUIRE);
      assert_int_equal(rig_expect_fault(SIM_FAULT_RACE, "That group has not fenced")->address, OUT);
      hand_over(seed, WITH_RELEASE);
      rig_expect_fault(SIM_FAULT_RACE, "(byte 0 of out), which kernel hand_over wrote in another "
                                       "group. This group has not fenced");
   }
}

static void
polling_and_atomics_are_no_races(UNUSED void **state)
{
   for (unsigned seed = 0; seed < SEEDS; seed++) {
      reset(seed);
      rig.in[1] = 1000;
      rig_dispatch("wait_for_first", 8, IN, OUT, NO_POST_SYNC);
      rig_dispatch("look_back", 100, SPARE, SPARE + 64, NO_POST_SYNC);
      rig_run();
      assert_int_equal(rig.spare[16 + 99], 100);
   }
}

static void
a_missing_wait_names_both_kernels(UNUSED void **state)
{
   for (unsigned seed = 0; seed < SEEDS; seed++) {
      for (int waits = 0; waits < 2; waits++) {
         reset(seed);
         rig_dispatch("add_three", 100, IN, OUT, NO_POST_SYNC);
         if (waits)
            stall();
         rig_dispatch("add_one", 100, OUT, SPARE, NO_POST_SYNC);
         if (waits) {
            rig_run();
            continue;
         }

         /* Whichever came first, the other is told. */
         const struct sim_fault *fault = rig_expect_fault(SIM_FAULT_RACE, "no wait between");
         assert_non_null(strstr(fault->message, "kernel add_three"));
         assert_non_null(strstr(fault->message, "kernel add_one"));
      }
   }
}

static void
overwriting_an_input_needs_a_wait(UNUSED void **state)
{
   reset(0);
   rig_dispatch("add_three", 100, IN, OUT, NO_POST_SYNC);
   rig_dispatch("add_one", 100, SPARE, IN, NO_POST_SYNC);
   rig_expect_fault(SIM_FAULT_RACE, "which kernel add_three read, with no wait");
}

/* One walker reads up to a place, while the next writes from there and a third waits for it. */
static void
meet_at(uint64_t border)
{
   reset(0);
   rig_dispatch("add_three", 1, border - 3 * sizeof(uint32_t) * GROUP_SIZE, IN + 0x1000,
                NO_POST_SYNC);
   rig_dispatch("add_one", 1, IN, border, FLUSHING_POST_SYNC);
   rig_wait_until(SPARE, SIM_EQUAL, 1);
   rig_dispatch("add_one", 1, border, IN + 0x2000, NO_POST_SYNC);
}

static void
a_post_sync_does_not_cover_a_line_that_another_walker_loads(UNUSED void **state)
{
   meet_at(OUT + 0x1000);
   rig_run();
   meet_at(OUT + 0x1020);
   rig_expect_fault(SIM_FAULT_RACE, "while kernel add_three loaded the same line");
}

static void
only_the_used_dwords_of_a_block_race(UNUSED void **state)
{
   for (unsigned dword = 0; dword < 8; dword++) {
      reset(0);
      rig_dispatch("store_one", 1, IN, IN + 4 * dword, NO_POST_SYNC);
      rig_dispatch("add_ends", 1, IN, OUT, NO_POST_SYNC);
      if (dword == 0 || dword == 7)
         rig_expect_fault(SIM_FAULT_RACE, "no wait between");
      else
         rig_run();
   }
}

static void
a_warning_lets_the_batch_go_on(UNUSED void **state)
{
   rig_reset((struct sim_options){.races = SIM_RACES_WARN});
   rig_dispatch("hand_over", 2, IN, OUT, NO_POST_SYNC);
   rig_run();
   assert_int_equal(rig.out[16], 7);
}

int
run_race_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(groups_need_a_fence_on_each_side),
      cmocka_unit_test(polling_and_atomics_are_no_races),
      cmocka_unit_test(a_missing_wait_names_both_kernels),
      cmocka_unit_test(overwriting_an_input_needs_a_wait),
      cmocka_unit_test(a_post_sync_does_not_cover_a_line_that_another_walker_loads),
      cmocka_unit_test(only_the_used_dwords_of_a_block_race),
      cmocka_unit_test(a_warning_lets_the_batch_go_on),
   };
   return cmocka_run_group_tests_name("races", tests, NULL, NULL);
}
