/* SPDX-License-Identifier: MIT */

/* Finds missing flushes.
 *
 * No data is cached: a store reaches memory at once. Instead it tags the dword
 * with its walker, and each walker's record says how far its writes would have
 * come on hardware. Reading what would not have come far enough is a fault.
 */

#pragma once

#include "buffers.h"

#define TAG_COUNT 0x4000

/* Set in the tag of an atomic, which is done in L3. */
#define TAG_ATOMIC 0x8000

enum cache_level {
   CACHE_L1,     /* seen only by the writer's DSS */
   CACHE_L3,     /* seen by all kernels, and by a coherent streamer */
   CACHE_MEMORY, /* seen by all */
};

struct writer {
   const struct sim_kernel *kernel;
   uint64_t post_sync_address;
   enum cache_level level; /* once it has ended */
   bool ended;

   /* A kernel that fences at device scope passes on its writes by itself. */
   bool fenced;

   /* If a wait has ordered it before later walkers, the tag of their first. */
   uint16_t first_reader;
};

struct caches {
   /* The writes of tags below the first have all reached memory. 0 is no tag. */
   uint16_t first_tag, next_tag;

   /* Whether a walker was waited for and not flushed. Only then are kernels'
    * reads checked.
    */
   bool stale;

   struct writer writers[TAG_COUNT];
};

void caches_init(struct caches *caches);

/* A new walker's tag, or 0 if there is none left until caches_flush_all(). */
uint16_t caches_add_writer(struct caches *caches, const struct writer *writer);

static inline void
caches_end_writer(struct caches *caches, uint16_t tag)
{
   caches->writers[tag].ended = true;
}

/* The writes of every walker so far reach that level when the walker ends. */
void caches_flush(struct caches *caches, enum cache_level level);

/* As between batches. No walker may be running. */
void caches_flush_all(struct caches *caches, struct buffers *buffers);

/* The streamer has waited for all walkers, or for those with that post-sync. */
void caches_note_stall(struct caches *caches);
void caches_note_semaphore(struct caches *caches, uint64_t address);

/* The kernel whose write, with that tag, the reader would not see; or NULL. */
const struct sim_kernel *caches_hide_from_kernel(const struct caches *caches, uint16_t tag,
                                                 uint16_t reader_tag);
const struct sim_kernel *caches_hide_from_streamer(const struct caches *caches, uint16_t tag,
                                                   enum cache_level needed);
