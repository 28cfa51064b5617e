/* SPDX-License-Identifier: MIT */

#include "memory.h"

#include <stdatomic.h>

#include "sim_platform.h"
#include "util/ralloc.h"

bool
memory_init(struct memory *memory, void *ralloc_context, bool seeks_races)
{
   util_dynarray_init(&memory->buffers.regions, ralloc_context);
   memory->buffers.keeps_history = seeks_races;
   caches_init(&memory->caches);
   return !seeks_races || races_init(&memory->races, &memory->caches);
}

bool
memory_count_traffic(struct memory *memory, void *ralloc_context)
{
   if (!memory->l1s)
      memory->l1s = rzalloc_array(ralloc_context, struct l1, SIM_DSS_COUNT);
   return memory->l1s;
}

void
memory_finish(struct memory *memory)
{
   buffers_unmap_all(&memory->buffers);
   races_finish(&memory->races);
}

void
memory_end_walker(struct memory *memory, uint16_t tag)
{
   caches_end_writer(&memory->caches, tag);
   memory->l1_flushes += memory->caches.writers[tag].level >= CACHE_L3;
}

void
memory_stall(struct memory *memory, enum cache_level level)
{
   caches_flush(&memory->caches, level);
   caches_note_stall(&memory->caches);
   memory->l1_flushes += level >= CACHE_L3;
   if (level >= CACHE_L3)
      races_forget(&memory->races, memory->caches.next_tag);
}

/* The streamer's own writes are not followed. */
static void
set_writer(const struct region *region, uint64_t address, unsigned size_B, uint16_t tag)
{
   for (size_t dword = region_dword(region, address), end = dword + size_B / 4; dword < end;
        dword++) {
      region->tags[dword] = tag;
      if (region->episodes)
         region->episodes[dword] = 0;
   }
}

void
memory_settle(struct memory *memory)
{
   caches_flush_all(&memory->caches, &memory->buffers);
   memory->l1_flushes++;
   races_forget(&memory->races, memory->caches.next_tag);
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
   set_writer(region, address, size_B, 0);
   memcpy(region_pointer(region, address), &value, size_B);
}

void
memory_post_sync(const struct region *region, uint64_t address, uint64_t value, uint16_t tag)
{
   set_writer(region, address, sizeof(value), tag ? tag | TAG_ATOMIC : 0);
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
