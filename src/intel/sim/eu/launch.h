/* SPDX-License-Identifier: MIT */

/* A walker, from its command to its post-sync. */

#pragma once

#include "memory/buffers.h"
#include "sim_executor.h"
#include "util/list.h"

#define WALK_ORDER_COUNT 6

struct post_sync {
   const struct region *region; /* NULL if there is none */
   uint64_t address;
   uint64_t value;
   bool timestamp;
   bool stays_in_l3; /* by its MOCS, and the streamer does not look there */
};

struct launch {
   struct sim_walker walker;
   struct post_sync post_sync;
   uint64_t group_count;
   uint16_t tag; /* see caches.h */

   /* The scheduler's own. */
   const struct eu_program *program;
   struct list_head link;
   uint64_t priority;
   uint64_t next_group, group_step;
   uint64_t started_groups, ended_groups;
};
