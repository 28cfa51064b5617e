/* SPDX-License-Identifier: MIT */

/* What a batch must do on any device. */

#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "small.grl.h"

#define GROUP_B (SMALL_GROUP_SIZE * sizeof(uint32_t))

static uint32_t
advanced(uint32_t value, uint32_t steps)
{
   while (steps--)
      value = value * 1664525 + 1013904223;
   return value;
}

static void
buffers_keep_bytes_at_any_offset(UNUSED void **state)
{
   const uint64_t address = upload("abcdefghijk", 11);
   assert_int_equal(address % 64, 0);
   assert_ran(runner_write(runner, address + 1, "XY", 2));
   assert_ran(runner_fill(runner, address + 7, '-', 3));

   char text[11] = "";
   assert_ran(runner_read(runner, address + 1, text, 10));
   assert_string_equal(text, "XYdefg---k");
}

static void
ranges_outside_a_buffer_are_refused(UNUSED void **state)
{
   struct runner_buffer buffer;
   char bytes[8] = "";
   assert_ran(runner_buffer_create(runner, "short", 10, NULL, &buffer));
   const uint64_t address = buffer.address;
   assert_refused(runner_read(runner, address + 4, bytes, 7), "no one buffer");
   assert_refused(runner_fill(runner, address + 1, 0, UINT64_MAX), "no one buffer");

   runner_buffer_destroy(runner, &buffer);
   assert_refused(runner_write(runner, address, bytes, 1), "no one buffer");
}

static void
too_little_memory_names_the_buffer(UNUSED void **state)
{
   struct runner_buffer buffer;
   assert_refused(runner_buffer_create(runner, "giant", 1ull << 50, NULL, &buffer), "giant");
   assert_non_null(strstr(runner_error(), "too little memory"));
   assert_int_equal(buffer.address, 0);

   struct runner_batch *batch = new_batch();
   assert_int_equal(allocate(batch, GRL_MEMORY_KERNEL, 1ull << 50).address, 0);
   assert_refused(runner_submit(batch, NULL), "too little memory");
}

static void
each_launch_has_its_own_arguments(UNUSED void **state)
{
   const uint64_t wanted[][4] = {
      {1, 0x200000003, 4, 0x500000006},
      {1, 0x200000003, 7, 0x500000006},
      {0, 0, 0, 0},
      {8, 0, 0, 0x900000000},
   };
   uint64_t found[ARRAY_SIZE(wanted)][4];
   const uint64_t out = upload(memset(found, 0xff, sizeof(found)), sizeof(found));

   struct runner_batch *batch = new_batch();
   for (unsigned i = 0; i < ARRAY_SIZE(wanted); i++) {
      grl_small_echo(runner_batch_commands(batch), wanted[i][0],
                     (struct small_pair){wanted[i][1], wanted[i][2]}, out + i * sizeof(found[0]),
                     wanted[i][3]);
   }
   submit(batch);

   assert_ran(runner_read(runner, out, found, sizeof(found)));
   assert_memory_equal(found, wanted, sizeof(wanted));
}

static void
kernels_follow_pointers_from_a_table(UNUSED void **state)
{
   const uint64_t last = upload(&(struct small_link){0, 300}, sizeof(struct small_link));
   const uint64_t sum = upload(NULL, sizeof(uint64_t));

   struct runner_batch *batch = new_batch();
   const struct grl_allocation table =
      allocate(batch, GRL_MEMORY_TABLE, 2 * sizeof(struct small_link));
   grl_small_sum_list(runner_batch_commands(batch), table.address, sum);

   struct small_link *links = table.map;
   links[0] = (struct small_link){table.address + sizeof(*links), 1};
   links[1] = (struct small_link){last, 20};
   submit(batch);
   assert_int_equal(read_dword(sum), 321);
}

static void
kernels_have_constants_and_scratch(UNUSED void **state)
{
   static const uint32_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
   uint32_t values[4 * SMALL_GROUP_SIZE];
   for (unsigned i = 0; i < ARRAY_SIZE(values); i++)
      values[i] = 255 - i;
   const uint64_t address = upload(values, sizeof(values));

   struct runner_batch *batch = new_batch();
   grl_small_look_up(runner_batch_commands(batch), address, 4);
   submit(batch);

   assert_ran(runner_read(runner, address, values, sizeof(values)));
   for (unsigned i = 0; i < ARRAY_SIZE(values); i++)
      assert_int_equal(values[i], (255 - i) * primes[i % 16]);
}

static void
a_loop_follows_its_data_in_each_submission(UNUSED void **state)
{
   uint32_t values[1000];
   for (unsigned i = 0; i < ARRAY_SIZE(values); i++)
      values[i] = i + 1;
   const uint64_t address = upload(NULL, sizeof(values));
   const uint64_t counts = upload(NULL, sizeof(struct small_state));
   const uint64_t seen = upload(NULL, sizeof(uint32_t));

   struct runner_batch *batch = new_batch();
   grl_small_sum(runner_batch_commands(batch), counts, address,
                 allocate(batch, GRL_MEMORY_STREAMER, 8).address, seen);

   static const struct small_state cases[] = {{1000, 10}, {1, 0}, {33, 6}};
   for (const struct small_state *wanted = cases; wanted < cases + ARRAY_SIZE(cases); wanted++) {
      assert_ran(runner_write(runner, address, values, sizeof(values)));
      assert_ran(runner_write(runner, counts, &(struct small_state){wanted->count}, 8));
      const struct runner_result result = submit(batch);

      assert_int_equal(read_dword(address), wanted->count * (wanted->count + 1) / 2);
      assert_int_equal(read_dword(seen), wanted->passes);
      assert_int_equal(result.counters->walkers, wanted->passes);

      /* One for both loads of a pass, and none for its semaphore. */
      assert_int_equal(result.opencl.read_backs, runner_is_model(runner) ? 0 : wanted->passes + 1);
   }
}

static void
streamer_and_kernels_see_each_others_writes(UNUSED void **state)
{
   const uint64_t values = upload(NULL, GROUP_B), copies = upload(NULL, 3 * sizeof(uint64_t));
   struct runner_batch *batch = new_batch();
   struct grl_batch *commands = runner_batch_commands(batch);

   /* More stores than the executor holds back, some to the same place. */
   for (uint32_t i = 0; i < 100; i++)
      grl_small_store(commands, values + i % SMALL_GROUP_SIZE * sizeof(i), i);
   grl_small_store_and_copy(commands, values, 500, values, copies);
   grl_small_store_and_copy(commands, values + 4, 600, values, copies + 8);
   grl_small_advance(commands, values, 1);
   grl_small_store_and_copy(commands, values, 700, values, copies + 16);
   submit(batch);

   const uint32_t wanted[] = {500, 97, 500, 600, 700, advanced(600, 1)};
   for (unsigned i = 0; i < ARRAY_SIZE(wanted); i++)
      assert_int_equal(read_dword(copies + i * sizeof(i)), wanted[i]);
   assert_int_equal(read_dword(values + GROUP_B - 4), advanced(95, 1));
}

static void
a_stall_waits_for_kernels_that_overlapped(UNUSED void **state)
{
   /* More than the executor has queues. */
   enum {
      SLOW_KERNELS = 11
   };
   const uint32_t steps = runner_is_model(runner) ? 100 : 200000;
   const uint64_t slow = upload(NULL, SLOW_KERNELS * GROUP_B), quick = upload(NULL, GROUP_B);

   struct runner_batch *batch = new_batch();
   struct grl_batch *commands = runner_batch_commands(batch);
   const struct grl_allocation sync = allocate(batch, GRL_MEMORY_STREAMER, 16);
   for (unsigned i = 0; i < SLOW_KERNELS; i++)
      grl_small_overlap(commands, slow + i * GROUP_B, i % 2 ? 1 : steps, quick, sync.address);
   runner_batch_barrier(batch);
   for (unsigned i = SLOW_KERNELS; i--;)
      grl_small_advance(commands, slow + i * GROUP_B, 1);
   submit(batch);

   assert_int_equal(((uint32_t *)sync.map)[2], advanced(0, SLOW_KERNELS));
   for (unsigned i = 0; i < SLOW_KERNELS; i++)
      assert_int_equal(read_dword(slow + i * GROUP_B), advanced(0, i % 2 ? 2 : steps + 1));
}

/* In each round they follow a slow kernel's stall, and in the end they are joined again. */
static void
kernels_in_a_row_follow_the_stall_before_them(UNUSED void **state)
{
   enum {
      KERNELS = 20,
      ROUNDS = 3
   };
   const uint32_t steps = runner_is_model(runner) ? 10 : 200000;
   const uint64_t values = upload(NULL, KERNELS * GROUP_B);

   struct runner_batch *batch = new_batch();
   struct grl_batch *commands = runner_batch_commands(batch);
   for (unsigned round = 0; round < ROUNDS; round++) {
      for (unsigned i = 0; i < KERNELS; i++)
         grl_small_advance(commands, values + i * GROUP_B, steps);
      for (unsigned i = 0; i < KERNELS; i++)
         grl_small_start(commands, values + i * GROUP_B, i % 4 ? 1 : steps);
      runner_batch_barrier(batch);
   }
   submit(batch);

   for (unsigned i = 0; i < KERNELS; i++) {
      assert_int_equal(read_dword(values + i * GROUP_B),
                       advanced(0, ROUNDS * (steps + (i % 4 ? 1 : steps))));
   }
}

/* Among few places, so that many copies read or overwrite what others have just used. */
static void
copies_and_stores_keep_their_order_without_read_backs(UNUSED void **state)
{
   uint32_t wanted[48], found[ARRAY_SIZE(wanted)];
   for (uint32_t i = 0; i < ARRAY_SIZE(wanted); i++)
      wanted[i] = i;
   const uint64_t words = upload(wanted, sizeof(wanted)), seen = upload(NULL, 3 * sizeof(uint64_t));

   struct runner_batch *batch = new_batch();
   struct grl_batch *commands = runner_batch_commands(batch);
   unsigned short seed[3] = {1};
   for (uint32_t i = 0; i < 300; i++) {
      const size_t to = nrand48(seed) % ARRAY_SIZE(wanted),
                   from = nrand48(seed) % ARRAY_SIZE(wanted);
      if (i % 3)
         grl_small_copy(commands, words + from * sizeof(i), words + to * sizeof(i));
      else
         grl_small_store(commands, words + to * sizeof(i), 100 + i);
      wanted[to] = i % 3 ? wanted[from] : 100 + i;
   }
   assert_int_equal(submit(batch).opencl.read_backs, 0);
   assert_ran(runner_read(runner, words, found, sizeof(found)));
   assert_memory_equal(found, wanted, sizeof(wanted));

   /* A load sees a copy to a place that it has just read. */
   batch = new_batch();
   commands = runner_batch_commands(batch);
   grl_small_store_and_copy(commands, seen + 16, 7, words, seen);
   grl_small_copy(commands, seen + 16, words);
   grl_small_store_and_copy(commands, seen + 20, 0, words, seen + 8);
   submit(batch);
   assert_int_equal(read_dword(seen), wanted[0]);
   assert_int_equal(read_dword(seen + 8), 7);
}

static void
a_long_batch_is_chained(UNUSED void **state)
{
   const uint64_t values = upload(NULL, GROUP_B);
   struct runner_batch *batch = new_batch();
   for (unsigned i = 0; i < 300; i++)
      grl_small_advance(runner_batch_commands(batch), values, i % 3);

   assert_int_equal(submit(batch).counters->walkers, 300);
   assert_int_equal(read_dword(values), advanced(0, 300));
}

static void
a_hang_is_reported_and_the_runner_lives_on(UNUSED void **state)
{
   const uint64_t word = upload(NULL, sizeof(uint32_t));
   struct runner_batch *batch = new_batch();
   grl_small_wait_for(runner_batch_commands(batch), word, 1);

   struct runner_result result;
   assert_false(runner_submit(batch, &result));
   assert_int_equal(result.fault->kind, SIM_HANG_WAIT);
   assert_int_equal(result.fault->address, word);

   assert_ran(runner_write(runner, word, &(uint32_t){1}, sizeof(uint32_t)));
   assert_null(submit(batch).fault);
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(buffers_keep_bytes_at_any_offset),
      cmocka_unit_test(ranges_outside_a_buffer_are_refused),
      cmocka_unit_test(too_little_memory_names_the_buffer),
      cmocka_unit_test(each_launch_has_its_own_arguments),
      cmocka_unit_test(kernels_follow_pointers_from_a_table),
      cmocka_unit_test(kernels_have_constants_and_scratch),
      cmocka_unit_test(a_loop_follows_its_data_in_each_submission),
      cmocka_unit_test(streamer_and_kernels_see_each_others_writes),
      cmocka_unit_test(a_stall_waits_for_kernels_that_overlapped),
      cmocka_unit_test(kernels_in_a_row_follow_the_stall_before_them),
      cmocka_unit_test(copies_and_stores_keep_their_order_without_read_backs),
      cmocka_unit_test(a_long_batch_is_chained),
      cmocka_unit_test(a_hang_is_reported_and_the_runner_lives_on),
   };
   return run_on_device(tests, argc, argv);
}
