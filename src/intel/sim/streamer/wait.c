/* SPDX-License-Identifier: MIT */

/* Stalls, flushes and semaphores. */

#include <inttypes.h>

#include "streamer.h"

#define BARRIER_IMMEDIATE   0
#define BARRIER_STAGE_GPGPU 4

void
streamer_drain(struct streamer *streamer)
{
   struct sim_executor *executor = streamer->options->executor;
   if (executor)
      streamer_check_executor(streamer, executor->finish(executor));
   else
      streamer_run_kernels(streamer, NULL, NULL);
}

static enum cache_level
flushed_level(const struct streamer *streamer, const struct command *command)
{
   const bool data_cache = FIELD(command, PIPE_CONTROL, DCFlushEnable);
   const bool pipeline = data_cache || FIELD(command, PIPE_CONTROL, HDCPipelineFlushEnable);

   /* Only in 3D mode does a flush of the pipeline take the untyped cache with it. */
   const bool untyped =
      FIELD(command, PIPE_CONTROL, UntypedDataPortCacheFlushEnable) || !streamer->gpgpu;
   if (!pipeline || !untyped)
      return CACHE_L1;
   return data_cache ? CACHE_MEMORY : CACHE_L3;
}

static void
stall_and_flush(struct streamer *streamer, enum cache_level level)
{
   struct sim_executor *executor = streamer->options->executor;
   if (executor)
      streamer_check_executor(streamer, executor->stall(executor));
   else
      streamer_drain(streamer);

   streamer->wait_counters->stalls++;
   streamer->wait_counters->l3_flushes += level == CACHE_MEMORY;
   streamer->jumps_since_wait = 0;
   memory_stall(streamer->memory, level);
}

void
resource_barrier(struct streamer *streamer, const struct command *command)
{
   if (FIELD(command, RESOURCE_BARRIER, PredicateEnable) && !streamer_predicate(streamer))
      return;
   if (FIELD(command, RESOURCE_BARRIER, BarrierType) != BARRIER_IMMEDIATE)
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "split barriers are not implemented");

   /* Other stages hold only draws. */
   if (FIELD(command, RESOURCE_BARRIER, SignalStage) & BARRIER_STAGE_GPGPU)
      stall_and_flush(streamer,
                      FIELD(command, RESOURCE_BARRIER, L1DataportUAVFlush) ? CACHE_L3 : CACHE_L1);
}

void
pipe_control(struct streamer *streamer, const struct command *command)
{
   const bool stall = FIELD(command, PIPE_CONTROL, CommandStreamerStallEnable);
   const enum post_sync_operation write = FIELD(command, PIPE_CONTROL, PostSyncOperation);
   if (FIELD(command, PIPE_CONTROL, LRIPostSyncOperation) ||
       FIELD(command, PIPE_CONTROL, StoreDataIndex) || write == POST_SYNC_DEPTH_COUNT)
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "this post-sync is not implemented");

   /* A post-sync follows all earlier walkers. An executor's queue sees to that, but not to a clock.
    */
   if (streamer->options->executor ? write == POST_SYNC_TIMESTAMP : write != POST_SYNC_NONE)
      streamer_drain(streamer);
   if (stall)
      stall_and_flush(streamer, flushed_level(streamer, command));
   else
      caches_flush(&streamer->memory->caches, flushed_level(streamer, command));

   if (write != POST_SYNC_NONE) {
      const uint64_t value = write == POST_SYNC_TIMESTAMP
                                ? sim_timestamp(streamer->options->platform)
                                : FIELD(command, PIPE_CONTROL, ImmediateData);
      streamer_store(streamer, FIELD(command, PIPE_CONTROL, Address), value, 8);
   }
   if (stall)
      streamer_complete_stores(streamer);
}

struct semaphore {
   const struct streamer *streamer;
   const struct region *region;
   uint64_t address;
   enum sim_comparison comparison;
   uint32_t wanted;
};

static bool
satisfies(const struct semaphore *semaphore, uint32_t found)
{
   const uint32_t wanted = semaphore->wanted;
   const bool outcomes[] = {
      [SIM_GREATER] = found > wanted, [SIM_GREATER_OR_EQUAL] = found >= wanted,
      [SIM_LESS] = found < wanted,    [SIM_LESS_OR_EQUAL] = found <= wanted,
      [SIM_EQUAL] = found == wanted,  [SIM_NOT_EQUAL] = found != wanted,
   };
   return outcomes[semaphore->comparison];
}

/* The kernel that wrote the word where the streamer cannot see it, or NULL. A
 * coherent streamer that polls sees any write in the end.
 */
static const struct sim_kernel *
hidden_writer(const struct semaphore *semaphore)
{
   if (!semaphore->streamer->options->incoherent_streamer || !semaphore->region->buffer.map)
      return NULL;
   return memory_hidden_writer(semaphore->streamer->memory, semaphore->region, semaphore->address,
                               CACHE_MEMORY);
}

static uint32_t
peek(const struct semaphore *semaphore)
{
   return memory_load(semaphore->region, semaphore->address, 4);
}

static bool
is_signalled(const void *semaphore)
{
   return satisfies(semaphore, peek(semaphore)) && !hidden_writer(semaphore);
}

static uint32_t
poll_once(struct streamer *streamer, const struct semaphore *semaphore)
{
   if (semaphore->region->buffer.map)
      return peek(semaphore);
   return streamer_load(streamer, semaphore->address, 4);
}

_Noreturn static void
report_hang(struct streamer *streamer, const struct semaphore *semaphore, uint32_t found)
{
   static const char *const symbols[] = {">", ">=", "<", "<=", "==", "!="};
   struct sim_fault *fault = &streamer->fault;
   fault->address = semaphore->address;
   fault->comparison = semaphore->comparison;
   fault->wanted = semaphore->wanted;
   fault->found = found;

   const struct sim_kernel *writer = hidden_writer(semaphore);
   if (writer && satisfies(semaphore, found)) {
      streamer_fault(streamer, SIM_FAULT_MISSING_FLUSH,
                     "missing flush: it polls 0x%" PRIx64 " in %s, which kernel %s wrote, with no "
                     "flush of the data cache between",
                     semaphore->address, semaphore->region->buffer.name, writer->name);
   }
   streamer_fault(streamer, SIM_HANG_WAIT,
                  "hang: it waits until the dword at 0x%" PRIx64 " in %s is %s %u, but that is %u "
                  "and no kernel is left to change it",
                  semaphore->address, semaphore->region->buffer.name,
                  symbols[semaphore->comparison], semaphore->wanted, found);
}

/* No register changes by itself here. */
static void
wait_for_register(struct streamer *streamer, const struct semaphore *semaphore)
{
   const uint32_t found = streamer_read_register(streamer, semaphore->address);
   if (!satisfies(semaphore, found)) {
      streamer_fault(streamer, SIM_HANG_WAIT,
                     "hang: it waits for register 0x%" PRIx64 ", which stays %u",
                     semaphore->address, found);
   }
}

void
mi_semaphore_wait(struct streamer *streamer, const struct command *command)
{
   if (!FIELD(command, MI_SEMAPHORE_WAIT, WaitMode) ||
       FIELD(command, MI_SEMAPHORE_WAIT, IndirectSemaphoreDataDword))
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED,
                     "only polling for a constant is implemented");

   const uint64_t address = FIELD(command, MI_SEMAPHORE_WAIT, SemaphoreAddress) & ADDRESS_MASK;
   struct semaphore semaphore = {
      .streamer = streamer,
      .address = address,
      .comparison = FIELD(command, MI_SEMAPHORE_WAIT, CompareOperation),
      .wanted = FIELD(command, MI_SEMAPHORE_WAIT, SemaphoreDataDword),
   };
   if (semaphore.comparison > SIM_NOT_EQUAL)
      streamer_fault(streamer, SIM_FAULT_INVALID, "%u is no comparison", semaphore.comparison);

   if (FIELD(command, MI_SEMAPHORE_WAIT, RegisterPollMode)) {
      wait_for_register(streamer, &semaphore);
      return;
   }

   semaphore.address = streamer_translate(streamer, address);
   semaphore.region = streamer_region(streamer, semaphore.address, 4, false);

   /* To poll for what a store is about to bring does no harm. */
   if (semaphore.region->buffer.map && !satisfies(&semaphore, peek(&semaphore)))
      streamer_check_load(streamer, semaphore.address, 4);

   streamer->wait_counters->semaphore_waits++;
   streamer->jumps_since_wait = 0;

   if (streamer->options->executor) {
      if (satisfies(&semaphore, poll_once(streamer, &semaphore)))
         return;
      streamer_drain(streamer);
   } else {
      streamer_run_kernels(streamer, is_signalled, &semaphore);
   }

   /* While kernels are left, the wait ended on a value that one of them has since changed. */
   const uint32_t found = poll_once(streamer, &semaphore);
   if (!scheduler_walkers(streamer->scheduler) &&
       (!satisfies(&semaphore, found) || hidden_writer(&semaphore)))
      report_hang(streamer, &semaphore, found);
   caches_note_semaphore(&streamer->memory->caches, semaphore.address);
}
