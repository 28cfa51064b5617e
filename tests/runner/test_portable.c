/* SPDX-License-Identifier: MIT */

/* gpu/portable.h, against what the host works out. It needs sub-groups, which PoCL lacks. */

#include "fixture.h"
#include "lanes.h"
#include "small.grl.h"

static struct lanes_result
work_out(const uint32_t *values, uint32_t lanes, uint32_t lane)
{
   struct lanes_result result = {
      .lanes = lanes,
      .lane = lane,
      .of_next_lane = values[(lane + 1) % lanes],
      .of_mirrored_lane = values[lanes - 1 - lane],
   };
   for (uint32_t i = 0; i < lanes; i++) {
      result.odd_votes |= (values[i] & 1) << i;
      result.odd_rank += i < lane && values[i] & 1;
      result.sum += values[i];
      result.sum_below += i < lane ? values[i] : 0;
   }
   return result;
}

static void
lanes_share_their_values(UNUSED void **state)
{
   uint32_t values[LANES_GROUP_SIZE];
   for (uint32_t i = 0; i < LANES_GROUP_SIZE; i++)
      values[i] = (i + 1) * 2654435761u ^ i * i / 3;
   struct lanes_result results[LANES_GROUP_SIZE];
   const uint64_t out = upload(NULL, sizeof(results));

   struct runner_batch *batch = new_batch();
   grl_small_use_lanes(runner_batch_commands(batch), upload(values, sizeof(values)), out);
   submit(batch);
   assert_ran(runner_read(runner, out, results, sizeof(results)));

   const uint32_t lanes = results[0].lanes == 32 ? 32 : 16;
   for (uint32_t i = 0; i < LANES_GROUP_SIZE; i++) {
      const struct lanes_result wanted = work_out(&values[i - i % lanes], lanes, i % lanes);
      assert_memory_equal(&results[i], &wanted, sizeof(wanted));
   }
}

static void
groups_see_what_others_released(UNUSED void **state)
{
   const bool is_model = runner_is_model(runner);
   const uint64_t leaves = is_model ? 256 : 65536, size_B = 2 * leaves * sizeof(uint32_t);
   const uint64_t arrivals = upload(NULL, size_B), values = upload(NULL, size_B);

   struct runner_batch *batch = new_batch();
   grl_small_pass_on(runner_batch_commands(batch), arrivals, values, leaves);
   for (unsigned run = 0; run < (is_model ? 2 : 100); run++) {
      assert_ran(runner_fill(runner, arrivals, 0, size_B));
      assert_ran(runner_fill(runner, values, 0, size_B));
      submit(batch);
      assert_int_equal(read_dword(values + sizeof(uint32_t)), leaves * (leaves - 1) / 2);
   }
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(lanes_share_their_values),
      cmocka_unit_test(groups_see_what_others_released),
   };
   return run_on_device(tests, argc, argv);
}
