/* SPDX-License-Identifier: MIT */

/* Metakernels that drive real kernels on the software GPU. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/brw_kernel.h"
#include "example.grl.h"
#include "grl_source_lines.h"
#include "runner/runner.h"

#define VALUE_COUNT 1000

static uint64_t
upload(struct runner *runner, const void *data, size_t size_B)
{
   struct runner_buffer buffer;
   assert_true(runner_buffer_create(runner, "data", size_B, data, &buffer));
   return buffer.address;
}

/* Returns whether the model missed a flush. Otherwise the sum must be right. */
static bool
sum_misses_a_flush(struct runner_options options, uint32_t debug)
{
   struct runner *runner = runner_open(&options);
   assert_non_null(runner);

   uint32_t values[VALUE_COUNT];
   for (unsigned i = 0; i < VALUE_COUNT; i++)
      values[i] = i + 1;
   struct example_state state = {.count = VALUE_COUNT};
   const struct example_job job = {
      .state = upload(runner, &state, sizeof(state)),
      .values = upload(runner, values, sizeof(values)),
      .mode = EXAMPLE_MARK,
   };

   struct runner_batch *batch = runner_batch_create(runner, debug);
   grl_example_sum(runner_batch_commands(batch), job);
   struct runner_result result;
   const bool done = runner_submit(batch, &result);

   if (done) {
      assert_true(runner_read(runner, job.values, values, sizeof(values)));
      assert_true(runner_read(runner, job.state, &state, sizeof(state)));
      assert_int_equal(values[0], VALUE_COUNT * (VALUE_COUNT + 1) / 2);
      assert_int_equal(state.passes, 10);
   } else {
      assert_non_null(result.fault);
      assert_int_equal(result.fault->kind, SIM_FAULT_MISSING_FLUSH);
   }
   runner_close(runner);
   return !done;
}

static void
loop_waits_for_each_pass(UNUSED void **state)
{
   for (uint64_t seed = 0; seed < 8; seed++)
      assert_false(sum_misses_a_flush((struct runner_options){.seed = seed}, 0));
}

static void
incoherent_streamer_needs_safe_waits(UNUSED void **state)
{
   const struct runner_options options = {.incoherent_streamer = true};
   assert_true(sum_misses_a_flush(options, 0));
   assert_false(sum_misses_a_flush(options, GRL_DEBUG_SAFE_WAITS));
   assert_false(sum_misses_a_flush(options, GRL_DEBUG_FLUSH_L3));
}

static void
kernel_receives_registers_unless_skipped(UNUSED void **state)
{
   static const struct {
      uint32_t in[4], out[4];
   } cases[] = {
      {{5, 0, 0, 9}, {15, 0, 9, 5}},
      {{5, 0, 0, 0}, {1, 1, 1, 1}},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      struct runner *runner = runner_open(&(struct runner_options){0});
      uint32_t out[4] = {1, 1, 1, 1};
      const uint64_t out_address = upload(runner, out, sizeof(out));

      struct runner_batch *batch = runner_batch_create(runner, 0);
      grl_example_record_if(runner_batch_commands(batch),
                            upload(runner, cases[i].in, sizeof(cases[i].in)), out_address);
      assert_true(runner_submit(batch, NULL));
      assert_true(runner_read(runner, out_address, out, sizeof(out)));
      assert_memory_equal(out, cases[i].out, sizeof(out));
      runner_close(runner);
   }
}

static void
kernels_read_constants_and_a_struct(UNUSED void **state)
{
   static const uint32_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
   const struct example_mixture mixture = {{1, 200}, 50000, {10, 20, 30, 40, 50}, 7ull << 40};
   uint32_t values[EXAMPLE_GROUP_SIZE];
   uint64_t out[EXAMPLE_GROUP_SIZE] = {0};
   for (unsigned i = 0; i < EXAMPLE_GROUP_SIZE; i++)
      values[i] = 3 * i;

   struct runner *runner = runner_open(&(struct runner_options){0});
   const uint64_t values_address = upload(runner, values, sizeof(values));
   const uint64_t out_address = upload(runner, out, sizeof(out));
   struct runner_batch *batch = runner_batch_create(runner, 0);
   grl_example_read_constants(runner_batch_commands(batch), values_address, out_address, mixture);
   assert_true(runner_submit(batch, NULL));
   assert_true(runner_read(runner, values_address, values, sizeof(values)));
   assert_true(runner_read(runner, out_address, out, sizeof(out)));

   for (unsigned i = 0; i < EXAMPLE_GROUP_SIZE; i++) {
      const unsigned root = 3 * (EXAMPLE_GROUP_SIZE - 1 - i) % 8;
      assert_int_equal(values[i], root * root);
      assert_int_equal(out[i], (7ull << 40) + 50200 + (i % 2 ? 50ull : 10ull) * primes[i % 12]);
   }
   runner_close(runner);
}

static void
kernels_are_listed_for_supported_devices(UNUSED void **state)
{
   struct intel_device_info dg2 = {.platform = INTEL_PLATFORM_DG2_G11};
   struct intel_device_info tiger_lake = {.platform = INTEL_PLATFORM_TGL};
   assert_true(grl_supports_device(&dg2));
   assert_false(grl_supports_device(&tiger_lake));

   unsigned listed = 0;
   const struct grl_kernel *kernel;
   for (unsigned i = 0; (kernel = grl_get_kernel(&dg2, i)); i++) {
      listed += strcmp(kernel->source, "example.cl") == 0;
      assert_in_range(kernel->scratch_B, 0, grl_max_scratch_B(&dg2));
   }
   assert_int_equal(listed, 4);
}

static void
dispatch_on_an_unlisted_chip_fails_the_batch(UNUSED void **state)
{
   struct runner *runner = runner_open(&(struct runner_options){0});
   struct grl_batch *batch = runner_batch_commands(runner_batch_create(runner, 0));
   struct intel_device_info unlisted = *batch->devinfo;
   unlisted.platform = INTEL_PLATFORM_TGL;
   batch->devinfo = &unlisted;

   grl_example_record_if(batch, 0x1000, 0x2000);
   assert_true(batch->out_of_memory);
   runner_close(runner);
}

/* Mesa's own form of each kernel, and Mesa's choice of its width, are the reference. */
static void
descriptions_agree_with_mesa(UNUSED void **state)
{
   struct intel_device_info dg2;
   assert_true(intel_get_device_info_for_build(intel_device_name_to_pci_device_id("dg2"), &dg2));
   struct brw_isa_info isa;
   brw_init_isa_info(&isa, &dg2);

   if (!grl_get_kernel(&dg2, 0)->binary) {
      print_message("only intel_clc gives Mesa's form\n");
      skip();
   }

   unsigned relocations = 0;
   const struct grl_kernel *kernel;
   for (unsigned i = 0; (kernel = grl_get_kernel(&dg2, i)); i++) {
      const struct brw_cs_prog_data *program = &kernel->binary->prog_data;
      assert_int_equal(kernel->lanes, brw_cs_get_dispatch_info(&dg2, program, NULL).simd_size);
      assert_int_equal(kernel->start_B, brw_cs_prog_data_prog_offset(program, kernel->lanes));
      assert_memory_equal(kernel->group_size, program->local_size, sizeof(kernel->group_size));
      assert_int_equal(kernel->shared_B, program->base.total_shared);
      assert_int_equal(kernel->uses_barrier, program->uses_barrier);
      assert_int_equal(kernel->argument_count, kernel->binary->arg_count);
      assert_int_equal(kernel->code_B, program->base.program_size);

      const uint64_t address = 0x700001000, constants = address + program->base.const_data_offset;
      struct brw_shader_reloc_value values[] = {
         {BRW_SHADER_RELOC_CONST_DATA_ADDR_LOW, (uint32_t)constants},
         {BRW_SHADER_RELOC_CONST_DATA_ADDR_HIGH, constants >> 32},
      };
      uint8_t *ours = malloc(kernel->code_B), *mesas = malloc(kernel->code_B);
      grl_copy_kernel(kernel, ours, address);
      memcpy(mesas, kernel->binary->code, kernel->code_B);
      brw_write_shader_relocs(&isa, mesas, &program->base, values, ARRAY_SIZE(values));
      assert_memory_equal(ours, mesas, kernel->code_B);
      relocations += kernel->relocation_count;
      free(ours);
      free(mesas);
   }
   assert_true(relocations > 0);
}

static void
mark_leads_to_its_line(UNUSED void **state)
{
   const uint32_t file = 185 << GRL_MARK_LINE_BITS; /* 1 + crc32("example.grl") % 1023 */
   struct grl_source_line found;
   assert_true(grl_find_source_line(file | 3, &found));
   assert_string_equal(found.file, "example.grl");
   assert_string_equal(found.text, "module example;");
   assert_false(grl_find_source_line(file | 4000, &found));
   assert_false(grl_find_source_line(0, &found));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(loop_waits_for_each_pass),
      cmocka_unit_test(incoherent_streamer_needs_safe_waits),
      cmocka_unit_test(kernel_receives_registers_unless_skipped),
      cmocka_unit_test(kernels_read_constants_and_a_struct),
      cmocka_unit_test(kernels_are_listed_for_supported_devices),
      cmocka_unit_test(dispatch_on_an_unlisted_chip_fails_the_batch),
      cmocka_unit_test(descriptions_agree_with_mesa),
      cmocka_unit_test(mark_leads_to_its_line),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
