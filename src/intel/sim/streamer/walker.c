/* SPDX-License-Identifier: MIT */

/* Checks a walker, and hands it to the scheduler or to an executor. */

#include "base/registers.h"
#include "streamer.h"

/* Before the walker's body. */
#define INDIRECT_DISPATCH_DWORDS 6

/* More can only come from counts that were never set. */
#define MAX_GROUPS (UINT64_C(1) << 32)

/* The streamer runs no further ahead of the kernels than this. */
#define MAX_WALKERS 64

#define WALKER(name) FIELD(command, COMPUTE_WALKER, name)

static uint32_t
decode_local_memory_B(const struct command *command)
{
   static const uint16_t odd_sizes_KiB[] = {24, 48, 96, 128, 192, 256, 384};
   const unsigned code = WALKER(SharedLocalMemorySize);
   if (command->generation != GFX125 && code - 8 < ARRAY_SIZE(odd_sizes_KiB))
      return odd_sizes_KiB[code - 8] << 10;
   return code ? 512u << MIN2(code, 16) : 0;
}

/* The dimensions are where the groups' IDs end, not their count. */
static struct sim_walker
decode_walker(struct streamer *streamer, const struct command *command,
              const uint32_t dimensions[3])
{
   struct sim_walker walker = {
      .address = streamer->address,
      .kernel = kernels_get(streamer->kernels,
                            streamer->state.instruction_base + WALKER(KernelStartPointer)),
      .state = streamer->state,
      .first_group = {WALKER(ThreadGroupIDStartingX), WALKER(ThreadGroupIDStartingY),
                      WALKER(ThreadGroupIDStartingZ)},
      .simd_width = 8 << WALKER(SIMDSize),
      .group_threads = WALKER(NumberofThreadsinGPGPUThreadGroup),
      .last_thread_mask = WALKER(ExecutionMask),
      .local_memory_B = decode_local_memory_B(command),
      .arguments_offset = WALKER(IndirectDataStartAddress),
      .arguments_B = WALKER(IndirectDataLength),
      .local_size = {WALKER(LocalXMaximum) + 1, WALKER(LocalYMaximum) + 1,
                     WALKER(LocalZMaximum) + 1},
      .emit_local_ids = WALKER(GenerateLocalID) ? WALKER(EmitLocal) : 0,
      .walk_order = WALKER(WalkOrder),
      .has_inline_data = WALKER(EmitInlineParameter),
      .binding_table_offset = WALKER(BindingTablePointer),
      .sampler_state_offset = WALKER(SamplerStatePointer),
      .has_post_sync = WALKER(Operation) != POST_SYNC_NONE,
      .has_barrier = WALKER(NumberOfBarriers) || WALKER(BarrierEnable),
      .btd_mode = WALKER(BTDMode),
      .variable_registers = streamer->variable_registers,
   };
   walker.thread_registers = thread_registers(&walker, WALKER(RegistersPerThread));
   if (!walker.kernel)
      streamer_fault(streamer, SIM_FAULT_HOST, "out of memory");

   memcpy(walker.inline_data, command->dwords + command->length - ARRAY_SIZE(walker.inline_data),
          sizeof(walker.inline_data));
   for (unsigned i = 0; i < 3; i++)
      walker.groups[i] = dimensions[i] - MIN2(walker.first_group[i], dimensions[i]);
   return walker;
}

static uint64_t
count_groups(struct streamer *streamer, const struct sim_walker *walker)
{
   const uint32_t *groups = walker->groups;
   uint64_t count;
   if (__builtin_mul_overflow((uint64_t)groups[0] * groups[1], groups[2], &count) ||
       count > MAX_GROUPS) {
      streamer_fault(streamer, SIM_HANG_KERNEL, "hang: kernel %s is given %u x %u x %u groups",
                     walker->kernel->name, groups[0], groups[1], groups[2]);
   }
   return count;
}

static void
launch_on_executor(struct streamer *streamer, const struct command *command,
                   const struct sim_walker *walker, uint64_t group_count)
{
   struct sim_executor *executor = streamer->options->executor;
   if (group_count) {
      const uint64_t address = walker->state.general_base + walker->arguments_offset;
      const void *arguments =
         walker->arguments_B ? streamer_host_memory(streamer, address, walker->arguments_B) : NULL;
      streamer_check_executor(streamer, executor->launch(executor, walker, arguments));
      walker->kernel->counters.groups += group_count;
   }

   if (WALKER(Operation) == POST_SYNC_IMMEDIATE) {
      streamer_store(streamer, WALKER(DestinationAddress), WALKER(ImmediateData), 8);
   } else if (WALKER(Operation) == POST_SYNC_TIMESTAMP) {
      streamer_drain(streamer);
      streamer_store(streamer, WALKER(DestinationAddress),
                     sim_timestamp(streamer->options->platform), 8);
   }
}

static void
check_for_eu(struct streamer *streamer, const struct command *command,
             const struct sim_walker *walker)
{
   const struct sim_platform *platform = streamer->options->platform;
   if (WALKER(FloatingPointMode) || WALKER(RoundingMode) || WALKER(SingleProgramFlow) ||
       WALKER(PartitionType))
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "this thread mode is not implemented");

   const unsigned eu_threads =
      MIN2(platform->eu_threads, platform->eu_registers / walker->thread_registers);
   if (walker->simd_width > MAX_LANES || walker->simd_width * 4 < platform->register_B ||
       walker->walk_order >= WALK_ORDER_COUNT || !walker->group_threads ||
       walker->group_threads > platform->dss_eus * eu_threads ||
       walker->local_memory_B > platform->max_local_memory_B) {
      streamer_fault(
         streamer, SIM_FAULT_INVALID,
         "no DSS runs a group of %u SIMD%u threads with %u registers each and %u bytes of local memory",
         walker->group_threads, walker->simd_width, walker->thread_registers,
         walker->local_memory_B);
   }
}

/* The limit holds only while 3D work runs, which the model takes to be always. The source
 * is intel_compute_engine_async_threads_limit() of Mesa 26.1.
 */
static void
check_thread_limit(struct streamer *streamer, const struct sim_walker *walker)
{
   static const uint8_t limits[] = {0, 2, 8, 16, 24, 32, 40, 48};
   const unsigned limit = limits[streamer->thread_limit_code] << (streamer->generation == GFX125);
   if (limit && streamer->engine == SIM_ENGINE_COMPUTE && !walker->variable_registers &&
       walker->group_threads > limit && (walker->has_barrier || walker->local_memory_B)) {
      streamer_fault(streamer, SIM_HANG_KERNEL,
                     "hang: kernel %s has groups of %u threads with a barrier or local memory, and "
                     "STATE_COMPUTE_MODE limits a DSS to %u",
                     walker->kernel->name, walker->group_threads, limit);
   }
}

static uint16_t
add_writer(struct streamer *streamer, const struct command *command, const struct launch *launch)
{
   const bool leaves_l1 = launch->walker.has_post_sync && WALKER(HDCPipelineFlush) &&
                          WALKER(DataportSubsliceCacheFlush);
   const enum cache_level flushed = WALKER(L3flush) ? CACHE_MEMORY : CACHE_L3;
   const struct writer writer = {
      .kernel = launch->walker.kernel,
      .post_sync_address = launch->post_sync.address,
      .level = leaves_l1 ? flushed : CACHE_L1,
   };

   const uint16_t tag = caches_add_writer(&streamer->memory->caches, &writer);
   if (tag)
      return tag;

   /* The tags have run out, and only an idle GPU can take them back. */
   streamer_drain(streamer);
   memory_settle(streamer->memory);
   return caches_add_writer(&streamer->memory->caches, &writer);
}

static bool
has_room(const void *scheduler)
{
   return scheduler_walkers(scheduler) < MAX_WALKERS;
}

static void
launch_on_eu(struct streamer *streamer, const struct command *command,
             const struct sim_walker *walker, uint64_t group_count)
{
   const struct sim_platform *platform = streamer->options->platform;
   struct launch launch = {.walker = *walker, .group_count = group_count};
   if (group_count) {
      check_for_eu(streamer, command, walker);
      check_thread_limit(streamer, walker);
      streamer_host_memory(streamer, walker->kernel->address, 8);
   }

   if (walker->has_post_sync) {
      const uint64_t address = streamer_translate(streamer, WALKER(DestinationAddress));
      streamer_check_alignment(streamer, address, 8);
      launch.post_sync = (struct post_sync){
         .region = streamer_region(streamer, address, 8, true),
         .address = address,
         .value = WALKER(ImmediateData),
         .timestamp = WALKER(Operation) == POST_SYNC_TIMESTAMP,
         .stays_in_l3 = !platform->coherent_streamer && WALKER(MOCS) != platform->uncached_mocs,
      };
   }

   streamer_run_kernels(streamer, has_room, streamer->scheduler);
   launch.tag = add_writer(streamer, command, &launch);
   if (!scheduler_launch(streamer->scheduler, &launch))
      streamer_fault(streamer, SIM_FAULT_HOST, "out of memory");
}

static void
walk(struct streamer *streamer, const struct command *command, const uint32_t dimensions[3])
{
   if (!streamer->gpgpu)
      streamer_fault(streamer, SIM_FAULT_INVALID, "the GPGPU pipeline is not selected");
   if (WALKER(Operation) == POST_SYNC_DEPTH_COUNT)
      streamer_fault(streamer, SIM_FAULT_INVALID, "post-sync operation 2 is reserved");

   const struct sim_walker walker = decode_walker(streamer, command, dimensions);
   const uint64_t group_count = count_groups(streamer, &walker);
   walker.kernel->counters.walkers++;
   streamer->wait_counters = &walker.kernel->counters;
   streamer->walker_unread = true;

   if (streamer->options->executor)
      launch_on_executor(streamer, command, &walker, group_count);
   else
      launch_on_eu(streamer, command, &walker, group_count);
}

void
compute_walker(struct streamer *streamer, const struct command *command)
{
   if (WALKER(PredicateEnable) && !streamer_predicate(streamer))
      return;

   const uint32_t dimensions[] = {WALKER(ThreadGroupIDXDimension), WALKER(ThreadGroupIDYDimension),
                                  WALKER(ThreadGroupIDZDimension)};
   walk(streamer, command,
        WALKER(IndirectParameterEnable) ? streamer->registers.dispatch_dim : dimensions);
}

void
execute_indirect_dispatch(struct streamer *streamer, const struct command *command)
{
#define DISPATCH(name) FIELD(command, EXECUTE_INDIRECT_DISPATCH, name)
   if (!streamer->options->platform->has_indirect_dispatch)
      streamer_fault(streamer, SIM_FAULT_INVALID, "this platform lacks the command");
   if (DISPATCH(MaxCount) != 1 || DISPATCH(CountBufferIndirectEnable))
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "only a single dispatch is implemented");
   if (DISPATCH(PredicateEnable) && !streamer_predicate(streamer))
      return;

   uint32_t dimensions[3];
   for (size_t i = 0; i < ARRAY_SIZE(dimensions); i++) {
      const uint64_t address = DISPATCH(ArgumentBufferStartAddress) + i * sizeof(*dimensions);
      dimensions[i] = streamer_load(streamer, address, 4);
   }
#undef DISPATCH

   /* Its last dwords are a walker's, but for the header. */
   const unsigned skipped = INDIRECT_DISPATCH_DWORDS - 1;
   walk(
      streamer,
      &(struct command){command->dwords + skipped, command->length - skipped, command->generation},
      dimensions);
}
