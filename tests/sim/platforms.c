/* SPDX-License-Identifier: MIT */

/* What differs between platforms, in commands and in limits. */

#include "dev/intel_device_info.h"
#include "rig.h"

static void
its_description_agrees_with_mesas(UNUSED void **state)
{
   struct intel_device_info devinfo;
   assert_true(intel_get_device_info_for_build(rig_platform->pci_id, &devinfo));
   assert_int_equal(rig_platform->verx10, devinfo.verx10);
   assert_int_equal(rig_platform->register_B, devinfo.grf_size);
   assert_int_equal(rig_platform->has_int64, devinfo.has_64bit_int);
   assert_int_equal(rig_platform->has_float64, devinfo.has_64bit_float);
   assert_int_equal(rig_platform->has_device_memory, devinfo.has_local_mem);
   assert_int_equal(rig_platform->has_indirect_dispatch, devinfo.has_indirect_unroll);
}

static void
limit_threads(unsigned code)
{
#if GFX_VER >= 20
   EMIT(STATE_COMPUTE_MODE, .AsyncComputeThreadLimit = code, .AsyncComputeThreadLimitMask = 7);
#else
   EMIT(STATE_COMPUTE_MODE, .PixelAsyncComputeThreadLimit = code,
        .PixelAsyncComputeThreadLimitMask = 7);
#endif
}

static void
a_group_over_the_thread_limit_hangs_if_it_shares(UNUSED void **state)
{
   /* Code 1 is two threads, or four on gfx12.5, and code 7 is 48 or 96. histogram has 64. */
   rig_reset((struct sim_options){0});
   limit_threads(1);
   rig_dispatch("add_one", 1, IN, OUT, NO_POST_SYNC);
   rig_run();

   limit_threads(GFX_VER < 20 ? 4 : 7);
   rig_dispatch("histogram", 1, IN, OUT, NO_POST_SYNC);
   if (rig_platform->has_variable_registers)
      rig_run();
   else
      rig_expect_fault(SIM_HANG_KERNEL, "groups of 64 threads");

   sim_set_engine(rig.gpu, SIM_ENGINE_RENDER);
   rig_dispatch("histogram", 1, IN, OUT, NO_POST_SYNC);
   rig_run();

   sim_set_engine(rig.gpu, SIM_ENGINE_COMPUTE);
   limit_threads(GFX_VER < 20 ? 5 : 0);
   rig_dispatch("histogram", 1, IN, OUT, NO_POST_SYNC);
   rig_run();
}

static void
a_cached_post_sync_is_hidden_from_an_incoherent_streamer(UNUSED void **state)
{
   for (int cached = 0; cached < 2; cached++) {
      rig_reset((struct sim_options){0});
      struct GENX(COMPUTE_WALKER) walker =
         rig_walker(rig_kernel("add_one"), 1, IN, OUT, FLUSHING_POST_SYNC);
      if (cached)
         walker.body.PostSync.MOCS = 1 << 1;
      rig_emit_walker(&walker);
      rig_wait_until(SPARE, SIM_EQUAL, 1);
      if (cached && !rig_platform->coherent_streamer)
         rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "it polls");
      else
         rig_run();
   }
}

static void
an_invalidation_of_the_aux_table_can_be_polled(UNUSED void **state)
{
   const uint32_t aux_invalidation = 0x42c8, first_gpr = 0x2600;
   rig_reset((struct sim_options){0});
   for (int done = 1; done >= 0; done--) {
      const uint32_t offset = done ? aux_invalidation : first_gpr;
      EMIT(MI_LOAD_REGISTER_IMM, .RegisterOffset = offset, .DataDWord = 1);
      EMIT(MI_SEMAPHORE_WAIT, .WaitMode = PollingMode, .RegisterPollMode = true,
           .CompareOperation = COMPARE_SAD_EQUAL_SDD, .SemaphoreAddress = offset);
      if (done)
         rig_run();
      else
         rig_expect_fault(SIM_HANG_WAIT, "register 0x2600, which stays 1");
   }
}

static void
an_indirect_dispatch_reads_its_counts(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   memcpy(&rig.spare[4], (uint32_t[]){3, 2, 1}, 3 * sizeof(*rig.spare));
   const struct GENX(COMPUTE_WALKER) walker =
      rig_walker(rig_kernel("add_one"), 0, IN, OUT, NO_POST_SYNC);
   EMIT(EXECUTE_INDIRECT_DISPATCH, .MOCS = 1, .MaxCount = 1,
        .ArgumentBufferStartAddress = SPARE + 16, .COMPUTE_WALKER_BODY = walker.body);
   if (!rig_platform->has_indirect_dispatch) {
      rig_expect_fault(SIM_FAULT_INVALID, "lacks the command");
      return;
   }

   rig_run();
   assert_int_equal(sim_total_counters(rig.gpu).groups, 6);
   assert_int_equal(rig.out[3 * GROUP_SIZE - 1], 1);
   assert_int_equal(rig.out[(size_t)3 * GROUP_SIZE], 0);
}

#if GFX_VER >= 20
/* It is also the name of the command's opcode. */
#undef RESOURCE_BARRIER

static void
a_resource_barrier_waits_and_may_flush(UNUSED void **state)
{
   for (int flush = 0; flush < 2; flush++) {
      rig_reset((struct sim_options){0});
      rig_dispatch("add_one", 100, IN, OUT, NO_POST_SYNC);
      EMIT(RESOURCE_BARRIER, .ResourceBarrierBody = {.SignalStage = RESOURCE_BARRIER_STAGE_GPGPU,
                                                     .WaitStage = RESOURCE_BARRIER_STAGE_TOP,
                                                     .L1DataportUAVFlush = flush});
      rig_dispatch("add_one", 100, OUT, IN, NO_POST_SYNC);
      if (flush)
         rig_run();
      else
         rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "does not flush");
   }
   for (unsigned i = 0; i < 100 * GROUP_SIZE; i++)
      assert_int_equal(rig.in[i], 2);
}
#endif

#if GFX_VER >= 30
static void
dispatch_with_registers(const char *name, unsigned registers)
{
   struct grl_kernel kernel = *rig_kernel(name);
   kernel.registers = registers;
   rig_reset((struct sim_options){0});
   const struct GENX(COMPUTE_WALKER) walker = rig_walker(&kernel, 1, IN, OUT, NO_POST_SYNC);
   rig_emit_walker(&walker);
}

static void
a_thread_has_the_registers_that_its_walker_asks_for(UNUSED void **state)
{
   assert_true(rig_kernel("cases32")->registers > 32);
   dispatch_with_registers("cases32", 32);
   rig_expect_fault(SIM_FAULT_INVALID, "its threads are given 32");

   /* Its 64 threads fit a DSS only with up to 128 each. */
   dispatch_with_registers("histogram", 128);
   rig_run();
   dispatch_with_registers("histogram", 160);
   rig_expect_fault(SIM_FAULT_INVALID, "with 160 registers each");
}
#endif

int
run_platform_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(its_description_agrees_with_mesas),
      cmocka_unit_test(a_group_over_the_thread_limit_hangs_if_it_shares),
      cmocka_unit_test(a_cached_post_sync_is_hidden_from_an_incoherent_streamer),
      cmocka_unit_test(an_invalidation_of_the_aux_table_can_be_polled),
      cmocka_unit_test(an_indirect_dispatch_reads_its_counts),
#if GFX_VER >= 20
      cmocka_unit_test(a_resource_barrier_waits_and_may_flush),
#endif
#if GFX_VER >= 30
      cmocka_unit_test(a_thread_has_the_registers_that_its_walker_asks_for),
#endif
   };
   return cmocka_run_group_tests_name("platforms", tests, NULL, NULL);
}
