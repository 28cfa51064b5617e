/* SPDX-License-Identifier: MIT */

#include "rig.h"

#include "dev/intel_device_info.h"
#include "genX_grl_walker.h"

#define ARGUMENTS_ADDRESS UINT64_C(0x200000)
#define KERNELS_ADDRESS   UINT64_C(0x10000000)
#define KERNEL_SPACE_B    0x100000

struct rig rig;
const struct sim_platform *rig_platform;
static struct intel_device_info devinfo;

uint32_t *
rig_emit(unsigned dwords)
{
   assert_true(rig.batch_length + dwords <= ARRAY_SIZE(rig.batch));
   rig.batch_length += dwords;
   return &rig.batch[rig.batch_length - dwords];
}

static void
map(const char *name, uint64_t address, const void *data, uint64_t size_B, bool read_only)
{
   assert_true(
      sim_map(rig.gpu, &(struct sim_buffer){name, address, size_B, (void *)data, read_only}));
}

void
rig_reset(struct sim_options options)
{
   sim_destroy(rig.gpu);
   memset(&rig, 0, sizeof(rig));
   options.threads = MAX2(options.threads, 1);
   options.platform = options.verx10 ? NULL : rig_platform;
   options.races = options.races ? options.races : SIM_RACES_IGNORE;
   rig.gpu = sim_create(&options);
   assert_non_null(rig.gpu);
   map("batch", BATCH_ADDRESS, rig.batch, sizeof(rig.batch), true);
   map("arguments", ARGUMENTS_ADDRESS, rig.arguments, sizeof(rig.arguments), true);
   map("in", IN, rig.in, sizeof(rig.in), false);
   map("out", OUT, rig.out, sizeof(rig.out), false);
   map("spare", SPARE, rig.spare, sizeof(rig.spare), false);

#if GFX_VER >= 30
   EMIT(STATE_COMPUTE_MODE, .EnableVariableRegisterSizeAllocation = true,
        .EnableVariableRegisterSizeAllocationMask = true);
#endif
}

const struct grl_kernel *
rig_kernel(const char *name)
{
   const struct grl_kernel *kernel;
   for (unsigned i = 0; (kernel = grl_get_kernel(&devinfo, i)); i++) {
      if (strcmp(kernel->name, name) == 0)
         return kernel;
   }
   abort();
}

struct GENX(COMPUTE_WALKER) rig_walker(const struct grl_kernel *kernel, unsigned groups,
                                       uint64_t in, uint64_t out, enum rig_post_sync post_sync)
{
   const size_t index = rig.walker_count++;
   const uint64_t address = KERNELS_ADDRESS + index * KERNEL_SPACE_B;
   map(kernel->name, address, kernel->code, kernel->code_B, true);
   assert_true(sim_name_kernel(rig.gpu, address, kernel->name, NULL));
   assert_true(sim_set_kernel_lines(rig.gpu, address, kernel->lines));

   /* After 32 bytes of system values. */
   rig.arguments[index][4] = in;
   rig.arguments[index][5] = out;

   const struct grl_dispatch dispatch = {
      .kernel = kernel,
      .arguments_B = sizeof(rig.arguments[0]),
      .groups = {groups, 1, 1},
      .post_sync_address = post_sync ? SPARE : 0,
      .post_sync_value = 1,
   };
   const struct grl_batch batch = {
      .devinfo = &devinfo, .mocs = 2, .post_sync_mocs = grl_uncached_mocs(&devinfo)};
   struct GENX(COMPUTE_WALKER) walker =
      grl_walker(&batch, &dispatch, address, ARGUMENTS_ADDRESS + index * sizeof(rig.arguments[0]),
                 dispatch.post_sync_address);
   walker.body.PostSync.DataportSubsliceCacheFlush = post_sync == FLUSHING_POST_SYNC;
   return walker;
}

void
rig_emit_walker(const struct GENX(COMPUTE_WALKER) * walker)
{
   GENX(COMPUTE_WALKER_pack)(NULL, rig_emit(GENX(COMPUTE_WALKER_length)), walker);
}

void
rig_dispatch(const char *name, unsigned groups, uint64_t in, uint64_t out,
             enum rig_post_sync post_sync)
{
   const struct GENX(COMPUTE_WALKER) walker =
      rig_walker(rig_kernel(name), groups, in, out, post_sync);
   rig_emit_walker(&walker);
}

void
rig_wait_until(uint64_t address, enum sim_comparison comparison, uint32_t value)
{
   EMIT(MI_SEMAPHORE_WAIT, .WaitMode = PollingMode, .CompareOperation = comparison,
        .SemaphoreDataDword = value, .SemaphoreAddress = address);
}

static const struct sim_fault *
execute(void)
{
   EMIT(MI_BATCH_BUFFER_END);
   rig.batch_length = 0;
   return sim_execute(rig.gpu, BATCH_ADDRESS);
}

void
rig_run(void)
{
   const struct sim_fault *fault = execute();
   if (fault)
      fail_msg("%s", fault->message);
}

const struct sim_fault *
rig_expect_fault(enum sim_fault_kind kind, const char *in_message)
{
   const struct sim_fault *fault = execute();
   if (!fault || fault->kind != kind || !strstr(fault->message, in_message))
      fail_msg("expected \"%s\", got \"%s\"", in_message, fault ? fault->message : "no fault");
   return fault;
}

int
main(int argc, char **argv)
{
   rig_platform = argc > 1 ? sim_find_platform(argv[1]) : sim_get_platform(0);
   if (!rig_platform || rig_platform->verx10 != GFX_VERx10 ||
       !intel_get_device_info_for_build(rig_platform->pci_id, &devinfo))
      return EXIT_FAILURE;

   int failures = run_eu_tests() + run_platform_tests() + run_spliced_tests() + run_race_tests() +
                  run_profile_tests();
   failures += run_sparse_tests();
#if GFX_VERx10 == 125
   if (rig_platform->coherent_streamer)
      failures += run_streamer_tests() + run_ordering_tests();
#endif
   sim_destroy(rig.gpu);
   return failures != 0;
}
