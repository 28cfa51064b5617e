/* SPDX-License-Identifier: MIT */

/* Runs the groups of all launched walkers, in a shuffled and overlapping order. */

#pragma once

#include "launch.h"
#include "memory/memory.h"
#include "sim_platform.h"

struct eu_unit;

/* So that each can hold two groups. */
#define MAX_WORKERS (SIM_DSS_COUNT / 2)

/* A child of the ralloc context. The units are the shared functions, by SFID. */
struct scheduler *scheduler_create(void *context, const struct sim_options *options,
                                   struct memory *memory, const struct eu_unit *units);
void scheduler_destroy(struct scheduler *scheduler);

/* Queues a copy. If it has groups, its kernel must be in host memory. False if out of memory. */
bool scheduler_launch(struct scheduler *scheduler, const struct launch *launch);

/* How many have been launched and have not ended. */
unsigned scheduler_walkers(const struct scheduler *scheduler);

/* Any worker may call it, at any time. */
typedef bool scheduler_condition(const void *data);

/* Runs kernels until the condition, if any, has held, or none is left. Nothing
 * runs once it has returned. False after a fault.
 */
bool scheduler_run(struct scheduler *scheduler, scheduler_condition *until, const void *data);
bool scheduler_run_briefly(struct scheduler *scheduler);

const struct sim_fault *scheduler_fault(const struct scheduler *scheduler);

/* Drops whatever a fault has left. */
void scheduler_end_batch(struct scheduler *scheduler);

struct eu_programs *scheduler_programs(const struct scheduler *scheduler);
