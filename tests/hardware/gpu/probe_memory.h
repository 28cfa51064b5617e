/* SPDX-License-Identifier: MIT */

#pragma once

#include "grl_shared.h"

#define PROBE_GROUP  64
#define PROBE_GROUPS 256
#define PROBE_VALUES (PROBE_GROUP * PROBE_GROUPS)
#define PROBE_ROUNDS 8

/* Groups of one thread each: twice as many as the largest chip holds at once. */
#define PROBE_LINKS (PROBE_VALUES / 2)

#define PROBE_SMALL_GROUP  32
#define PROBE_LARGE_GROUP  512
#define PROBE_LARGE_GROUPS 16

/* No two fields share a cache line. */
struct probe_memory {
   uint32_t right[16]; /* the first counts the lanes that found what they should */
   uint32_t tickets[16];
   uint64_t by_streamer[PROBE_ROUNDS];
   uint32_t values[PROBE_VALUES];
};

/* What the kernel `fill` leaves in a value. */
#define PROBE_FILLING(index, pass) ((index) + ((pass) + 1) * PROBE_VALUES)

#define PROBE_NEXT_RANDOM(x) ((x)*1664525u + 1013904223u)

/* A step of the kernel `chase`, which is in the first half of the values. */
#define PROBE_CHASE_STEPS 6
#define PROBE_CHASE(values, own, neighbours) \
   ((values)[(own) % PROBE_LINKS] / ((neighbours) % 13 + 1) + (neighbours))
