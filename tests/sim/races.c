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
threads_need_each_barrier(UNUSED void **state)
{
   static const struct {
      unsigned missing;
      const char *message;
   } cases[] = {
      {BEFORE_READING, "local memory, which another thread"},
      {BEFORE_REWRITING, "local memory, which another thread"},
      {BEFORE_COUNTING, "local memory, which another thread"},
      {AFTER_COUNTING, "local memory, which another thread"},
      {FENCING_GLOBAL, "No barrier since has fenced global memory"},
      {0},
   };
   for (unsigned i = 0; i < SEEDS * ARRAY_SIZE(cases); i++) {
      reset(i);
      rig.in[1] = ALL_BARRIERS & ~cases[i / SEEDS].missing;
      rig_dispatch("pass_round", 1, IN, OUT, NO_POST_SYNC);
      if (cases[i / SEEDS].message)
         rig_expect_fault(SIM_FAULT_RACE, cases[i / SEEDS].message);
      else
         rig_run();
   }
}

enum store_order {
   UNORDERED,
   CHECKED,
   STALLED,
   FENCED,
};

static void
store_and_load(enum store_order order, uint64_t loaded)
{
   reset(0);
   EMIT(MI_STORE_DATA_IMM, .Address = OUT + 8, .ImmediateData = 7,
        .ForceWriteCompletionCheck = order == CHECKED);
   if (order == STALLED)
      stall();
#if GFX_VER >= 20
   EMIT(MI_MEM_FENCE, .FenceType = order == FENCED ? FENCE_TYPE_MI_WRITE : FENCE_TYPE_RELEASE);
#endif
   EMIT(MI_LOAD_REGISTER_MEM, .RegisterAddress = 0x2600, .MemoryAddress = loaded);
}

static void
from_xe2_the_streamer_must_fence_its_stores(UNUSED void **state)
{
   for (enum store_order order = GFX_VER >= 20 ? CHECKED : UNORDERED; order <= FENCED; order++) {
      store_and_load(order, OUT + 8);
      rig_run();
      assert_int_equal(sim_registers(rig.gpu)->gpr[0], 7);
   }
   store_and_load(UNORDERED, OUT + 12);
   rig_run();

   if (GFX_VER >= 20) {
      store_and_load(UNORDERED, OUT + 8);
      rig_expect_fault(SIM_FAULT_RACE, "(byte 8 of out), which the MI_STORE_DATA_IMM at");

      store_and_load(UNORDERED, OUT);
      rig_wait_until(OUT + 8, SIM_EQUAL, 7);
      rig_run();

      store_and_load(UNORDERED, OUT);
      rig_wait_until(OUT + 8, SIM_EQUAL, 0);
      rig_expect_fault(SIM_FAULT_RACE, "with no MI_MEM_FENCE between");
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
      cmocka_unit_test(threads_need_each_barrier),
      cmocka_unit_test(from_xe2_the_streamer_must_fence_its_stores),
      cmocka_unit_test(a_warning_lets_the_batch_go_on),
   };
   return cmocka_run_group_tests_name("races", tests, NULL, NULL);
}
