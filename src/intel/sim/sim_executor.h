/* SPDX-License-Identifier: MIT */

/* What stands behind the command streamer and runs its walkers. */

#pragma once

#include "sim.h"

/* What earlier commands have set. */
struct sim_state {
   /* STATE_BASE_ADDRESS */
   uint64_t general_base;
   uint64_t surface_base;
   uint64_t dynamic_base;
   uint64_t instruction_base;
   uint64_t bindless_surface_base;
   uint64_t bindless_sampler_base;

   /* 3DSTATE_BINDING_TABLE_POOL_ALLOC */
   uint64_t binding_table_base;

   /* CFE_STATE's Scratch Space Buffer field, in place in its dword. */
   uint32_t scratch_surface;

   /* The dwords of 3DSTATE_BTD. */
   uint32_t btd[6];
};

/* A COMPUTE_WALKER that its predicate let through. */
struct sim_walker {
   uint64_t address; /* of the command */
   struct sim_kernel *kernel;
   struct sim_state state;

   uint32_t groups[3]; /* resolved if indirect; any may be 0 */
   uint32_t first_group[3];
   uint32_t simd_width;
   uint32_t group_threads;
   uint32_t last_thread_mask; /* the lanes of each group's last thread */
   uint32_t local_memory_B;
   bool has_post_sync;

   /* The argument block, at state.general_base plus the offset. */
   uint32_t arguments_offset;
   uint32_t arguments_B;

   /* For the EU alone. */
   uint32_t local_size[3];
   uint32_t emit_local_ids; /* a bit for each of X, Y and Z */
   uint32_t walk_order;
   bool has_inline_data;
   uint32_t inline_data[8];
   uint32_t binding_table_offset;
   uint32_t sampler_state_offset;
   bool has_barrier;
   bool btd_mode;
   bool variable_registers; /* STATE_COMPUTE_MODE */
   uint32_t thread_registers;
};

/* An in-order queue on another device. Each call takes effect after all earlier
 * ones, so the streamer does not wait at a stall, and writes a post-sync as soon
 * as launch() returns. It calls finish() for a timestamp, for a semaphore that is
 * not yet satisfied, and at the end of a batch.
 *
 * A hook returns NULL, or a message that ends the batch with SIM_FAULT_HOST.
 */
struct sim_executor {
   /* The arguments last only for the call. No group count is 0. */
   const char *(*launch)(struct sim_executor *executor, const struct sim_walker *walker,
                         const void *arguments);
   const char *(*finish)(struct sim_executor *executor);

   /* Does not block. Until then, a walker without a post-sync may overlap what follows it. */
   const char *(*stall)(struct sim_executor *executor);

   /* The streamer's accesses, 4 or 8 bytes each, within a buffer that has no map. */
   const char *(*load)(struct sim_executor *executor, uint64_t address, void *data,
                       unsigned size_B);
   const char *(*store)(struct sim_executor *executor, uint64_t address, const void *data,
                        unsigned size_B);

   /* May be NULL. A load and a store of one dword, whose value the streamer does not need. */
   const char *(*copy)(struct sim_executor *executor, uint64_t to, uint64_t from);
};
