/* SPDX-License-Identifier: MIT */

/* The command streamer, on what Mesa's mi_builder emits. */

#include "decoder/intel_decoder.h"
#include "rig.h"
#include "util/compiler.h"
#include "util/macros.h"

#define __gen_get_batch_dwords(data, dwords)  ((void)(data), rig_emit(dwords))
#define __gen_address_offset(address, offset) ((address) + (offset))
#define __gen_get_batch_address(data, location) \
   (BATCH_ADDRESS + 4 * ((const uint32_t *)(location)-rig.batch))
#define __gen_get_write_fencing_status(data) (&(bool){false})

#define MI_BUILDER_CAN_WRITE_BATCH true

#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "common/mi_builder.h"

static struct mi_builder builder, *const b = &builder;

static int
start(UNUSED void **state)
{
   static const struct intel_device_info dg2 = {.ver = 12, .verx10 = 125};
   rig_reset((struct sim_options){.max_commands = 100000});
   mi_builder_init(b, &dg2, NULL);
   mi_builder_set_mocs(b, 2);
   return 0;
}

static void
the_alu_matches_the_host(UNUSED void **state)
{
   static const uint64_t values[] = {0, 1, 37, UINT32_MAX, 0x123456789abcdef0, UINT64_MAX};
   for (unsigned i = 0; i < ARRAY_SIZE(values) * ARRAY_SIZE(values); i++) {
      const uint64_t x = values[i / ARRAY_SIZE(values)], y = values[i % ARRAY_SIZE(values)];
      memcpy(rig.in, (uint64_t[]){x, y}, 2 * sizeof(x));
      const struct mi_value mx = mi_mem64(IN), my = mi_mem64(IN + 8);

      uint64_t expected[16];
      size_t count = 0;
#define CHECK(value, host) \
   (mi_store(b, mi_mem64(OUT + 8 * count), value), expected[count++] = (host))
      CHECK(mi_iadd(b, mx, my), x + y);
      CHECK(mi_isub(b, mx, my), x - y);
      CHECK(mi_iand(b, mx, mi_inot(b, my)), x & ~y);
      CHECK(mi_ior(b, mx, my), x | y);
      CHECK(mi_ult(b, mx, my), -(uint64_t)(x < y));
      CHECK(mi_ieq(b, mx, my), -(uint64_t)(x == y));
      CHECK(mi_ushr_imm(b, mx, 37), x >> 37);
      CHECK(mi_imul_imm(b, mx, 1001), x * 1001);
      CHECK(mi_udiv32_imm(b, mi_mem32(IN), 7), (uint32_t)x / 7);
      CHECK(mi_load_mem64_offset(b, IN, mi_imm(8)), y);
      CHECK(mx, x);
      rig_run();
      assert_memory_equal(rig.out, expected, count * sizeof(*expected));
   }
}

static void
a_loop_jumps_back_until_its_condition_fails(UNUSED void **state)
{
   struct mi_goto_target top = MI_GOTO_TARGET_INIT;
   mi_store(b, mi_mem64(OUT), mi_imm(0));
   mi_goto_target(b, &top);
   mi_store(b, mi_mem64(OUT), mi_iadd_imm(b, mi_mem64(OUT), 3));
   mi_goto_if(b, mi_ult(b, mi_mem64(OUT), mi_imm(100)), &top);
   rig_run();
   assert_int_equal(rig.out[0], 102);
   assert_int_equal(sim_total_counters(rig.gpu).backward_jumps, 33);
}

static void
a_predicate_skips_a_store(UNUSED void **state)
{
   mi_store(b, mi_reg64(0x2400), mi_imm(5));
   for (uint64_t other = 4; other <= 5; other++) {
      mi_store(b, mi_reg64(0x2408), mi_imm(other));
      EMIT(MI_PREDICATE, .LoadOperation = LOAD_LOADINV, .CompareOperation = COMPARE_SRCS_EQUAL);
      mi_store_if(b, mi_mem32(OUT + 4 * other), mi_reg32(0x2400));
   }
   rig_run();
   assert_int_equal(rig.out[4], 5);
   assert_int_equal(rig.out[5], 0);
}

static void
an_atomic_returns_the_old_value(UNUSED void **state)
{
   rig.out[0] = 40;
   sim_registers(rig.gpu)->gpr[0] = 2;
   EMIT(MI_ATOMIC, .ATOMICOPCODE = MI_ATOMIC_OP_ADD, .ReturnDataControl = true,
        .MemoryAddress = OUT);
   rig_run();
   assert_int_equal(rig.out[0], 42);
   assert_int_equal(sim_registers(rig.gpu)->gpr[4], 40);
}

static void
a_semaphore_passes_or_hangs_by_its_comparison(UNUSED void **state)
{
   /* Whether 4, 5 and 6 end a wait for 5. */
   static const bool passes[][3] = {
      [SIM_GREATER] = {0, 0, 1}, [SIM_GREATER_OR_EQUAL] = {0, 1, 1}, [SIM_LESS] = {1, 0, 0},
      [SIM_EQUAL] = {0, 1, 0},   [SIM_LESS_OR_EQUAL] = {1, 1, 0},    [SIM_NOT_EQUAL] = {1, 0, 1},
   };
   for (unsigned i = 0; i < 3 * ARRAY_SIZE(passes); i++) {
      rig.in[0] = 4 + i % 3;
      rig_wait_until(IN, i / 3, 5);
      if (passes[i / 3][i % 3]) {
         rig_run();
         continue;
      }
      const struct sim_fault *fault = rig_expect_fault(SIM_HANG_WAIT, "no kernel is left");
      assert_int_equal(fault->address, IN);
      assert_int_equal(fault->comparison, i / 3);
      assert_int_equal(fault->wanted, 5);
      assert_int_equal(fault->found, rig.in[0]);
   }
}

static void
bad_batches_fault(UNUSED void **state)
{
   EMIT(MI_BATCH_BUFFER_START, .BatchBufferStartAddress = BATCH_ADDRESS);
   rig_expect_fault(SIM_HANG_BATCH, "after 100000 commands");

   EMIT(MI_BATCH_BUFFER_START, .BatchBufferStartAddress = IN / 2);
   rig_expect_fault(SIM_FAULT_ACCESS, "outside every buffer");

   mi_store(b, mi_mem32(OUT + sizeof(rig.out)), mi_imm(1));
   rig_expect_fault(SIM_FAULT_ACCESS, "4 bytes past out");

   mi_store(b, mi_mem64(OUT), mi_imm(1));
   rig.batch[1] += 4; /* mi_builder would not misalign it */
   assert_int_equal(rig_expect_fault(SIM_FAULT_ACCESS, "not qword-aligned")->address, OUT + 4);

   *rig_emit(1) = UINT32_MAX;
   rig_expect_fault(SIM_FAULT_INVALID, "is no command");

   rig.in[0] = 3;
   const struct mi_value count = mi_value_to_gpr(b, mi_mem32(IN));
   mi_store(b, mi_mem64(OUT),
            mi_math_binop(b, MI_ALU_SHL, mi_imm(1), count, MI_ALU_STORE, MI_ALU_ACCU));
   rig_expect_fault(SIM_FAULT_INVALID, "cannot shift by 3");
}

static void
state_for_draws_is_skipped_and_a_draw_is_refused(UNUSED void **state)
{
   EMIT(3DSTATE_DRAWING_RECTANGLE, .ClippedDrawingRectangleXMax = 0xffff,
        .ClippedDrawingRectangleYMax = 0xffff);
   EMIT(3DPRIMITIVE);
   const struct sim_fault *fault = rig_expect_fault(SIM_FAULT_UNIMPLEMENTED, "3DPRIMITIVE");
   assert_int_equal(fault->command_address,
                    BATCH_ADDRESS + sizeof(uint32_t) * GFX125_3DSTATE_DRAWING_RECTANGLE_length);
}

/* If its length is misread, a dword of it turns the store off, or the store is lost. */
static void
check_command(const struct intel_group *command, unsigned length)
{
   const uint32_t skip_the_rest = 1 << 23 | 15; /* MI_SET_PREDICATE */
   uint32_t *dwords = rig_emit(length);

   dwords[0] = command->opcode | (length - command->bias);
   for (unsigned i = 1; i < length; i++)
      dwords[i] = skip_the_rest;
   rig.out[0] = 0;
   mi_store(b, mi_mem32(OUT), mi_imm(7));
   rig_run();
   assert_int_equal(rig.out[0], 7);
}

/* The commands are those that Mesa's own reader finds in genxml. */
static void
all_state_for_draws_is_skipped_by_its_length(UNUSED void **state)
{
   for (const int *verx10 = (int[]){125, 200, 300, 0}; *verx10; verx10++) {
      struct intel_spec *spec = intel_spec_load(&(struct intel_device_info){.verx10 = *verx10});
      unsigned count = 0;

      rig_reset((struct sim_options){.verx10 = *verx10});
      hash_table_foreach(spec->commands, entry) {
         const struct intel_group *command = entry->data;
         if (strncmp(command->name, "3DSTATE_", strlen("3DSTATE_")) != 0)
            continue;
         check_command(command, command->dw_length ? command->dw_length : 2);
         if (!command->dw_length)
            check_command(command, 129);
         count++;
      }
      assert_in_range(count, 100, 200);
      intel_spec_destroy(spec);
   }
}

static void
a_depth_clear_is_a_draw(UNUSED void **state)
{
   EMIT(3DSTATE_WM_HZ_OP, .DepthBufferClearEnable = true);
   rig_expect_fault(SIM_FAULT_UNIMPLEMENTED, "does not draw");
}

static void
later_generations_have_their_own_layouts(UNUSED void **state)
{
   for (unsigned verx10 = 200; verx10 <= 300; verx10 += 100) {
      rig_reset((struct sim_options){.verx10 = verx10});
      rig_wait_until(IN, SIM_EQUAL, 0);
      rig_expect_fault(SIM_FAULT_INVALID, "it has 4 dwords, not 5");

      rig_wait_until(IN, SIM_EQUAL, 0);
      rig.batch[0]++;
      *rig_emit(1) = 0;
      mi_store(b, mi_mem32(OUT), mi_imm(7));
      rig_run();
      assert_int_equal(rig.out[0], 7);
   }
}

static void
an_unknown_generation_is_refused(UNUSED void **state)
{
   assert_null(sim_create(&(struct sim_options){.verx10 = 120}));
   assert_null(sim_create(&(struct sim_options){.verx10 = 350}));
}

static void
the_reserved_post_sync_faults(UNUSED void **state)
{
   EMIT(
      COMPUTE_WALKER,
      .body.PostSync = {.Operation = 2, .DestinationAddress = OUT, .ImmediateData = 7, .MOCS = 2});
   rig_expect_fault(SIM_FAULT_INVALID, "post-sync operation 2");
   assert_int_equal(rig.out[0], 0);
}

static void
buffers_may_touch_but_not_overlap(UNUSED void **state)
{
   char bytes[8];
   assert_false(sim_map(rig.gpu, &(struct sim_buffer){"x", IN - 4, 8, bytes}));
   assert_false(sim_map(rig.gpu, &(struct sim_buffer){"x", IN + 4, 8, bytes}));
   assert_true(sim_map(rig.gpu, &(struct sim_buffer){"x", IN - 8, 8, bytes}));
   assert_string_equal(sim_find_buffer(rig.gpu, IN - 1)->name, "x");
   sim_unmap(rig.gpu, IN - 8);
   assert_null(sim_find_buffer(rig.gpu, IN - 1));
}

int
run_streamer_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(the_alu_matches_the_host, start),
      cmocka_unit_test_setup(a_loop_jumps_back_until_its_condition_fails, start),
      cmocka_unit_test_setup(a_predicate_skips_a_store, start),
      cmocka_unit_test_setup(an_atomic_returns_the_old_value, start),
      cmocka_unit_test_setup(a_semaphore_passes_or_hangs_by_its_comparison, start),
      cmocka_unit_test_setup(bad_batches_fault, start),
      cmocka_unit_test_setup(state_for_draws_is_skipped_and_a_draw_is_refused, start),
      cmocka_unit_test_setup(all_state_for_draws_is_skipped_by_its_length, start),
      cmocka_unit_test_setup(a_depth_clear_is_a_draw, start),
      cmocka_unit_test_setup(later_generations_have_their_own_layouts, start),
      cmocka_unit_test(an_unknown_generation_is_refused),
      cmocka_unit_test_setup(the_reserved_post_sync_faults, start),
      cmocka_unit_test_setup(buffers_may_touch_but_not_overlap, start),
   };
   return cmocka_run_group_tests_name("streamer", tests, NULL, NULL);
}
