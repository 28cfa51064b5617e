/* SPDX-License-Identifier: MIT */

/* The command streamer. It runs on the caller's thread, as far ahead of the
 * kernels as the batch allows: they run only while it waits.
 */

#pragma once

#include <setjmp.h>

#include "base/commands.h"
#include "base/kernels.h"
#include "eu/scheduler.h"
#include "memory/memory.h"

/* What a PIPE_CONTROL or a walker writes when it is done. */
enum post_sync_operation {
   POST_SYNC_NONE = 0,
   POST_SYNC_IMMEDIATE = 1,
   POST_SYNC_DEPTH_COUNT = 2, /* reserved in a walker */
   POST_SYNC_TIMESTAMP = 3,
};

/* A store that a later load may pass. */
struct pending_store {
   uint64_t address;
   unsigned size_B;
   const char *command_name;
   uint64_t command_address;
};

struct streamer {
   const struct sim_options *options;
   struct memory *memory;
   struct kernels *kernels;
   struct scheduler *scheduler;
   enum generation generation;
   enum sim_engine engine;

   /* These last from one batch to the next. */
   struct sim_registers registers;
   struct hash_table_u64 *other_registers; /* by offset; they hold a value and do nothing */
   struct sim_state state;
   bool gpgpu; /* PIPELINE_SELECT */

   /* STATE_COMPUTE_MODE */
   bool variable_registers;
   unsigned thread_limit_code;

   uint64_t address; /* of the command being executed */
   uint64_t next_address;
   uint64_t return_address; /* 0 outside a second-level batch */
   const char *command_name;
   bool skipping; /* MI_SET_PREDICATE */
   bool ended;
   unsigned jumps_since_wait;

   /* A ring of the latest. */
   struct pending_store stores[64];
   unsigned store_count;
   struct hash_table_u64 *warned; /* the commands whose races have been printed */

   /* Those of the last walker's kernel, which is charged for waits. */
   struct sim_counters *wait_counters;
   bool walker_unread; /* no register has been loaded since that walker */

   struct sim_fault fault;
   jmp_buf on_fault;
};

/* A child of the ralloc context. NULL if out of memory. */
struct streamer *streamer_create(void *context, const struct sim_options *options,
                                 struct memory *memory, struct kernels *kernels,
                                 struct scheduler *scheduler);

/* As sim_execute(). */
const struct sim_fault *streamer_execute(struct streamer *streamer, uint64_t batch_address);

/* Ends the batch. The message follows the command's name and address. */
_Noreturn void streamer_fault(struct streamer *streamer, enum sim_fault_kind kind,
                              const char *format, ...) PRINTFLIKE(3, 4);

/* As scheduler_run(), but a kernel's fault ends the batch. */
void streamer_run_kernels(struct streamer *streamer, scheduler_condition *until, const void *data);

static inline bool
streamer_predicate(const struct streamer *streamer)
{
   return streamer->registers.predicate_result & 1;
}

/* access.c. Sizes are 4 or 8. */
const struct region *streamer_region(struct streamer *streamer, uint64_t address, uint64_t size_B,
                                     bool write);
void *streamer_host_memory(struct streamer *streamer, uint64_t address, uint64_t size_B);
uint64_t streamer_load(struct streamer *streamer, uint64_t address, unsigned size_B);
void streamer_store(struct streamer *streamer, uint64_t address, uint64_t value, unsigned size_B);
void streamer_check_alignment(struct streamer *streamer, uint64_t address, unsigned size_B);
void streamer_check_executor(struct streamer *streamer, const char *error);

/* Where a semaphore or a post-sync lies, if its address is sparse. */
uint64_t streamer_translate(struct streamer *streamer, uint64_t address);

/* registers.c */
uint32_t streamer_read_register(struct streamer *streamer, uint32_t offset);

/* stores.c */
void streamer_note_store(struct streamer *streamer, uint64_t address, unsigned size_B);
void streamer_complete_stores(struct streamer *streamer);
void streamer_check_load(struct streamer *streamer, uint64_t address, unsigned size_B);

/* wait.c. Runs all walkers to their end. */
void streamer_drain(struct streamer *streamer);

typedef void command_handler(struct streamer *streamer, const struct command *command);

/* access.c */
command_handler mi_store_data_imm, mi_copy_mem_mem, mi_atomic;

/* math.c */
command_handler mi_math;

/* registers.c */
command_handler mi_load_register_imm, mi_load_register_reg, mi_load_register_mem,
   mi_store_register_mem, mi_predicate;

/* state.c */
command_handler pipeline_select, state_base_address, state_compute_mode, cfe_state,
   binding_table_pool_alloc, btd_state;

/* stores.c */
command_handler mi_mem_fence;

/* wait.c */
command_handler mi_semaphore_wait, pipe_control, resource_barrier;

/* walker.c */
command_handler compute_walker, execute_indirect_dispatch;
