/* SPDX-License-Identifier: MIT */

/* Runs the groups of all launched walkers, in a shuffled and overlapping order. */

#pragma once

#include "gpu.h"
#include "message.h"
#include "util/list.h"

/* So that each can hold two groups. */
#define MAX_WORKERS (EU_DSS_COUNT / 2)

#define WALK_ORDER_COUNT 6

struct post_sync {
   const struct region *region; /* NULL if there is none */
   uint64_t address;
   uint64_t value;
   bool timestamp;
};

/* A walker, from its command to its post-sync. */
struct launch {
   struct sim_walker walker;
   const struct eu_program *program;
   struct post_sync post_sync;
   uint64_t group_count;
   uint16_t tag; /* see caches.h */

   /* The scheduler's own. */
   struct list_head link;
   uint64_t priority;
   uint64_t next_group, group_step;
   uint64_t started_groups, ended_groups;
};

struct scheduler *scheduler_create(struct sim_gpu *gpu);
void scheduler_destroy(struct scheduler *scheduler);

/* Queues a copy. False if out of memory. */
bool scheduler_launch(struct scheduler *scheduler, const struct launch *launch);

/* How many have been launched and have not ended. */
unsigned scheduler_walkers(const struct scheduler *scheduler);

/* Any worker may call it, at any time. */
typedef bool scheduler_condition(const void *data);

/* Runs kernels until the condition, if any, has held, or none is left. Nothing
 * runs once it has returned. False after a fault, which is in gpu->fault.
 */
bool scheduler_run(struct scheduler *scheduler, scheduler_condition *until, const void *data);
bool scheduler_run_briefly(struct scheduler *scheduler);

/* Drops whatever a fault has left. */
void scheduler_end_batch(struct scheduler *scheduler);
