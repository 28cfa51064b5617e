/* SPDX-License-Identifier: MIT */

#include "memory.h"

#include <stdatomic.h>

void
memory_init(struct memory *memory, void *ralloc_context)
{
   util_dynarray_init(&memory->buffers.regions, ralloc_context);
   caches_init(&memory->caches);
}

void
memory_settle(struct memory *memory)
{
   caches_flush_all(&memory->caches, &memory->buffers);
}

/* A semaphore is polled while kernels run, and a post-sync is written meanwhile. */
uint64_t
memory_load(const struct region *region, uint64_t address, unsigned size_B)
{
   const volatile any_u32 *dwords = region_pointer(region, address);
   const uint64_t value = dwords[0] | (size_B == 8 ? (uint64_t)dwords[1] << 32 : 0);
   atomic_thread_fence(memory_order_acquire);
   return value;
}

void
memory_store(const struct region *region, uint64_t address, uint64_t value, unsigned size_B)
{
   memset(region_tag(region, address), 0, size_B / 4 * sizeof(*region->tags));
   memcpy(region_pointer(region, address), &value, size_B);
}

void
memory_post_sync(const struct region *region, uint64_t address, uint64_t value, uint16_t tag)
{
   uint16_t *tags = region_tag(region, address);
   tags[0] = tags[1] = tag ? tag | TAG_ATOMIC : 0;
   atomic_thread_fence(memory_order_release);
   memcpy(region_pointer(region, address), &value, sizeof(value));
}

const struct sim_kernel *
memory_hidden_writer(const struct memory *memory, const struct region *region, uint64_t address,
                     enum cache_level needed)
{
   const uint16_t tag = __atomic_load_n(region_tag(region, address), __ATOMIC_RELAXED);
   return caches_hide_from_streamer(&memory->caches, tag, needed);
}
