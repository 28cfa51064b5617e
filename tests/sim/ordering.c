/* SPDX-License-Identifier: MIT */

/* The shuffled order, and the flushes that a wait needs. */

#include <string.h>

#include "rig.h"
#include "util/macros.h"

#define GROUPS 200

static void
record_order(uint64_t seed, uint32_t *order)
{
   rig_reset((struct sim_options){.seed = seed});
   rig_dispatch("record_order", GROUPS, IN, OUT, NO_POST_SYNC);
   rig_run();
   memcpy(order, rig.out, GROUPS * sizeof(*order));
}

static void
a_seed_fixes_the_order_of_groups(UNUSED void **state)
{
   uint32_t first[GROUPS], again[GROUPS], other[GROUPS];
   record_order(1, first);
   record_order(1, again);
   record_order(2, other);
   assert_memory_equal(first, again, sizeof(first));
   assert_memory_not_equal(first, other, sizeof(first));

   unsigned runs[GROUPS] = {0};
   for (unsigned i = 0; i < GROUPS; i++)
      assert_int_equal(runs[first[i] % GROUPS]++, 0);
}

static void
a_group_may_wait_for_one_that_has_started(UNUSED void **state)
{
   for (unsigned threads = 1; threads <= 16; threads *= 4) {
      rig_reset((struct sim_options){.threads = threads});
      rig_dispatch("look_back", GROUPS, IN, OUT, NO_POST_SYNC);
      rig_run();
      assert_int_equal(rig.out[GROUPS - 1], GROUPS);
   }
}

static void
eight_groups_are_resident(UNUSED void **state)
{
   rig_reset((struct sim_options){.max_thread_instructions = 1000000});
   rig.in[1] = 8;
   rig_dispatch("meet", 8, IN, OUT, NO_POST_SYNC);
   rig_run();
   assert_int_equal(rig.in[0], 8);
}

/* As in Mesa's common builder, which encodes each structure of a call by a walker of its own. */
static void
ordered_groups_may_wait_for_the_next_few_of_their_walker(UNUSED void **state)
{
   const unsigned walkers = 12;
   for (unsigned seed = 0; seed < 4; seed++) {
      rig_reset((struct sim_options){
         .seed = seed, .ordered_groups = true, .max_thread_instructions = 1000000});
      for (size_t i = 0; i < walkers; i++) {
         rig.in[2 * i + 1] = 8;
         rig_dispatch("meet", 8, IN + 2 * i * sizeof(*rig.in), OUT, NO_POST_SYNC);
      }
      rig_run();
      for (size_t i = 0; i < walkers; i++)
         assert_int_equal(rig.in[2 * i], 8);
   }
}

static void
a_hang_tells_of_the_groups_that_cannot_start(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   rig_dispatch("sum_one_word", SIM_DSS_COUNT + 3, IN, OUT, NO_POST_SYNC);
   rig_expect_fault(SIM_HANG_KERNEL, "3 more groups cannot start");
}

static struct sim_counters
wait_for_first(unsigned groups, unsigned steps)
{
   rig_reset((struct sim_options){0});
   rig.in[1] = steps;
   rig_dispatch("wait_for_first", groups, IN, OUT, NO_POST_SYNC);
   rig_run();
   return sim_total_counters(rig.gpu);
}

static void
polling_is_counted_apart_from_work(UNUSED void **state)
{
   const struct sim_counters alone[] = {wait_for_first(1, 20000), wait_for_first(1, 200000)};
   const struct sim_counters all[] = {wait_for_first(8, 20000), wait_for_first(8, 200000)};
   assert_int_equal(alone[1].polling_instructions, 0);
   assert_true(all[1].polling_instructions > all[0].polling_instructions);

   /* A longer wait adds nothing but the work that is waited for. */
   assert_int_equal(all[1].eu_instructions - all[0].eu_instructions,
                    alone[1].eu_instructions - alone[0].eu_instructions);
   assert_int_equal(all[1].read_B, all[0].read_B);
}

static void
a_loop_that_gets_somewhere_is_work(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   rig.in[0] = 1;
   rig_dispatch("sum_one_word", 1, IN, OUT, NO_POST_SYNC);
   rig_run();
   assert_int_equal(sim_total_counters(rig.gpu).polling_instructions, 0);

   rig.in[0] = 0;
   rig_dispatch("sum_one_word", 1, IN, OUT, NO_POST_SYNC);
   rig_expect_fault(SIM_HANG_KERNEL, "polls memory");
}

/* Adds one twice, with whatever the caller emits in between. */
static void
first_pass(struct sim_options options, enum rig_post_sync post_sync)
{
   rig_reset(options);
   rig_dispatch("add_one", GROUPS, IN, OUT, post_sync);
}

static void
second_pass(void)
{
   rig_dispatch("add_one", GROUPS, OUT, IN, NO_POST_SYNC);
}

static bool
added_two(void)
{
   rig_run();
   for (unsigned i = 0; i < GROUPS * GROUP_SIZE; i++) {
      if (rig.in[i] != 2)
         return false;
   }
   return true;
}

static void
flush(bool data_cache)
{
   EMIT(PIPE_CONTROL, .CommandStreamerStallEnable = true, .HDCPipelineFlushEnable = true,
        .UntypedDataPortCacheFlushEnable = true, .DCFlushEnable = data_cache);
}

static void
a_missing_wait_gives_a_wrong_result(UNUSED void **state)
{
   for (unsigned seed = 0; seed < 8; seed++) {
      first_pass((struct sim_options){.seed = seed}, NO_POST_SYNC);
      second_pass();
      assert_false(added_two());
   }
}

static void
a_stall_must_flush(UNUSED void **state)
{
   first_pass((struct sim_options){.threads = 2}, NO_POST_SYNC);
   flush(false);
   second_pass();
   assert_true(added_two());
   assert_int_equal(sim_get_kernel(rig.gpu, 0)->counters.stalls, 1);

   first_pass((struct sim_options){0}, NO_POST_SYNC);
   EMIT(PIPE_CONTROL, .CommandStreamerStallEnable = true);
   second_pass();
   rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "in out, which kernel add_one wrote");
}

static void
a_post_sync_must_flush(UNUSED void **state)
{
   first_pass((struct sim_options){.threads = 2}, FLUSHING_POST_SYNC);
   rig_wait_until(SPARE, SIM_EQUAL, 1);
   second_pass();
   assert_true(added_two());

   first_pass((struct sim_options){0}, BARE_POST_SYNC);
   rig_wait_until(SPARE, SIM_EQUAL, 1);
   second_pass();
   rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "does not flush the data port");
}

/* The last lane of a group that is given OUT + 2 ends in the middle of this dword. */
#define STRADDLED (OUT + GROUP_SIZE * sizeof(*rig.out))

static void
a_misaligned_store_must_be_flushed_from_its_last_dword(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   rig_dispatch("add_one", 1, IN, OUT + 2, NO_POST_SYNC);
   EMIT(PIPE_CONTROL, .CommandStreamerStallEnable = true);
   EMIT(MI_LOAD_REGISTER_MEM, .RegisterAddress = 0x2600, .MemoryAddress = STRADDLED);
   rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "no flush of the data port");
}

static void
a_misaligned_load_is_checked_in_its_last_dword(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   rig_dispatch("add_one", 1, IN, STRADDLED, NO_POST_SYNC);
   EMIT(PIPE_CONTROL, .CommandStreamerStallEnable = true);
   rig_dispatch("add_one", 1, OUT + 2, SPARE, NO_POST_SYNC);
   assert_int_equal(rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "in out")->address, STRADDLED);

   rig_reset((struct sim_options){.races = SIM_RACES_FAULT});
   rig_dispatch("add_one", 1, IN, STRADDLED, NO_POST_SYNC);
   rig_dispatch("add_one", 1, OUT + 2, SPARE, NO_POST_SYNC);
   assert_int_equal(rig_expect_fault(SIM_FAULT_RACE, "with no wait")->address, STRADDLED);
}

static void
wait_and_load(bool incoherent, bool safe)
{
   first_pass((struct sim_options){.incoherent_streamer = incoherent}, FLUSHING_POST_SYNC);
   rig_wait_until(SPARE, SIM_EQUAL, 1);
   if (safe)
      flush(true);
   EMIT(MI_LOAD_REGISTER_MEM, .RegisterAddress = 0x2600, .MemoryAddress = OUT);
}

static void
an_incoherent_streamer_needs_the_data_cache_flushed(UNUSED void **state)
{
   for (int incoherent = 0; incoherent < 2; incoherent++) {
      wait_and_load(incoherent, incoherent);
      rig_run();
      assert_int_equal(sim_registers(rig.gpu)->gpr[0], 1);
   }
   wait_and_load(true, false);
   rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "no flush of the data cache");
}

static void
only_a_coherent_streamer_can_poll_a_kernel(UNUSED void **state)
{
   first_pass((struct sim_options){0}, NO_POST_SYNC);
   rig_wait_until(OUT, SIM_NOT_EQUAL, 0);
   rig_run();

   first_pass((struct sim_options){.incoherent_streamer = true}, NO_POST_SYNC);
   rig_wait_until(OUT, SIM_NOT_EQUAL, 0);
   rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "it polls");
}

int
run_ordering_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_seed_fixes_the_order_of_groups),
      cmocka_unit_test(a_group_may_wait_for_one_that_has_started),
      cmocka_unit_test(eight_groups_are_resident),
      cmocka_unit_test(ordered_groups_may_wait_for_the_next_few_of_their_walker),
      cmocka_unit_test(a_hang_tells_of_the_groups_that_cannot_start),
      cmocka_unit_test(polling_is_counted_apart_from_work),
      cmocka_unit_test(a_loop_that_gets_somewhere_is_work),
      cmocka_unit_test(a_missing_wait_gives_a_wrong_result),
      cmocka_unit_test(a_stall_must_flush),
      cmocka_unit_test(a_post_sync_must_flush),
      cmocka_unit_test(a_misaligned_store_must_be_flushed_from_its_last_dword),
      cmocka_unit_test(a_misaligned_load_is_checked_in_its_last_dword),
      cmocka_unit_test(an_incoherent_streamer_needs_the_data_cache_flushed),
      cmocka_unit_test(only_a_coherent_streamer_can_poll_a_kernel),
   };
   return cmocka_run_group_tests_name("ordering", tests, NULL, NULL);
}
