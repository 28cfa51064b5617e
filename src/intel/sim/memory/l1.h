/* SPDX-License-Identifier: MIT */

/* Counts the traffic of a DSS's L1. It holds addresses and no data, and decides nothing. */

#pragma once

#include "races.h"

/* An estimate of what local memory leaves of the cache. */
#define L1_B    (128 << 10)
#define L1_WAYS 4

struct l1_line {
   uint64_t number;
   uint32_t life;   /* it is empty unless this is the cache's */
   uint16_t dwords; /* that it holds */
   bool dirty;
};

/* It starts at zero. */
struct l1 {
   uint32_t life, line_count;
   uint32_t flushes; /* how many of the streamer's it has followed */

   /* Each set's most recently used line comes first. */
   struct l1_line sets[L1_B / LINE_B / L1_WAYS][L1_WAYS];
};

/* Empties it if the streamer's count of flushes has changed. */
void l1_follow_flushes(struct l1 *l1, uint32_t flushes);

void l1_load(struct l1 *l1, uint64_t address, uint32_t size_B, struct sim_counters *counters);
void l1_store(struct l1 *l1, uint64_t address, uint32_t size_B, struct sim_counters *counters);

/* By a fence. */
void l1_evict(struct l1 *l1, struct sim_counters *counters);
