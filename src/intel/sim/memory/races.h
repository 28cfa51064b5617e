/* SPDX-License-Identifier: MIT */

/* Finds races between work-groups, whatever order they happen to run in.
 *
 * Memory here is always up to date, so the question is what a read could have got on
 * hardware. There a write may stay in its DSS's L1 until a fence or a flush writes it back,
 * and any other L1 may hold the old line until a fence or a flush drops it.
 */

#pragma once

#include <stdatomic.h>

#include "caches.h"

#define LINE_B 64

/* Writes of one group that reach L3 together. */
struct episode {
   uint16_t tag;
   uint8_t dss;
   bool partial;                     /* they may fill only part of a dword */
   _Atomic uint32_t written_back_at; /* UINT32_MAX until then */
};

struct races {
   const struct caches *caches; /* NULL if races are not sought */
   struct episode *episodes;    /* a ring */
   _Atomic uint32_t next_episode;

   /* It ticks at each fence. */
   _Atomic uint32_t clock;

   /* What came before these lies behind a stall with a flush. */
   uint32_t first_episode;
   uint16_t first_tag;
};

/* A work-group. All but the first two start at zero. */
struct racer {
   uint16_t tag;
   uint8_t dss;
   uint32_t invalidated_at;
   uint32_t cached[2]; /* its open episodes, by whether they are partial */
   uint32_t uncached;  /* its last of writes straight to L3 */
};

enum access {
   ACCESS_LOAD,
   ACCESS_STORE,
   ACCESS_UNCACHED_STORE,
   ACCESS_ATOMIC,
};

struct race {
   enum {
      RACE_NONE,
      RACE_READ_WITHOUT_WAIT,
      RACE_WRITE_WITHOUT_WAIT,
      RACE_NOT_WRITTEN_BACK,
      RACE_NOT_INVALIDATED,
      RACE_LINE_RELOADED,

      /* Within a group, by what the other thread did. */
      RACE_READ_WITHOUT_BARRIER,
      RACE_WRITE_WITHOUT_BARRIER,
      RACE_BARRIER_WITHOUT_FENCE,
   } kind;
   uint64_t address;
   const struct region *region; /* NULL for local memory */
   uint16_t other_tag;
   uint16_t loader_tag; /* for RACE_LINE_RELOADED */

   /* Within a group. */
   bool writes;
   uint32_t other_offset; /* of the other thread's instruction */
};

static inline bool
races_are_sought(const struct races *races)
{
   return races->caches;
}

/* False if out of memory. */
bool races_init(struct races *races, const struct caches *caches);
void races_finish(struct races *races);

/* All walkers so far have ended, and no L1 holds anything. */
void races_forget(struct races *races, uint16_t next_tag);

/* Notes an access. Sets the race if it has one, unless that is set already. */
void races_access(struct races *races, struct racer *racer, const struct region *region,
                  uint64_t address, uint32_t size_B, uint64_t unused_dwords, enum access access,
                  struct race *race);

void races_fence(struct races *races, struct racer *racer, bool writes_back, bool invalidates);

/* Sets the fault's kind and address, and says who the other side is and what is missing. Its
 * instruction offset is the other side's, if that is known.
 */
void races_explain(const struct races *races, const struct race *race, struct sim_fault *fault);
