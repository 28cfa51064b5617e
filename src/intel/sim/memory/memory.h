/* SPDX-License-Identifier: MIT */

/* Global memory, and how the command streamer reaches it. Kernels go through port.h. */

#pragma once

#include "buffers.h"
#include "caches.h"
#include "l1.h"
#include "races.h"
#include "sparse.h"

struct memory {
   struct buffers buffers;
   struct trtt trtt;
   struct caches caches;
   struct races races;

   /* One for each DSS if their traffic is counted, or NULL; and how often all were flushed. */
   struct l1 *l1s;
   _Atomic uint32_t l1_flushes;
};

/* False if out of memory. Finish it either way. */
bool memory_init(struct memory *memory, void *ralloc_context, bool seeks_races);
void memory_finish(struct memory *memory);

/* Gives it L1s. False if out of memory. */
bool memory_count_traffic(struct memory *memory, void *ralloc_context);

/* Its post-sync may follow. */
void memory_end_walker(struct memory *memory, uint16_t tag);

/* The streamer has waited for all walkers, and has their writes flushed to that level. */
void memory_stall(struct memory *memory, enum cache_level level);

/* As between batches, every write becomes visible to all. No walker may be running. */
void memory_settle(struct memory *memory);

/* These pass the kernels' caches by. Sizes are 4 or 8, within a region that has a map. */
uint64_t memory_load(const struct region *region, uint64_t address, unsigned size_B);
void memory_store(const struct region *region, uint64_t address, uint64_t value, unsigned size_B);

/* Stores 8 bytes. With a walker's tag, they stay in L3 until that walker's writes leave it. */
void memory_post_sync(const struct region *region, uint64_t address, uint64_t value, uint16_t tag);

/* The kernel whose write to the dword has not yet reached that level, or NULL. */
const struct sim_kernel *memory_hidden_writer(const struct memory *memory,
                                              const struct region *region, uint64_t address,
                                              enum cache_level needed);
