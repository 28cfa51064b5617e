/* SPDX-License-Identifier: MIT */

/* Finds races between the threads of one work-group, whatever order they happen to run in.
 *
 * A write reaches another thread once the writer has fenced that kind of memory, and then
 * the group has passed a barrier or the other thread has fenced too.
 */

#pragma once

#include "races.h"

enum space {
   SPACE_GLOBAL,
   SPACE_LOCAL,
};

/* One instruction of one thread. */
struct thread_access {
   enum space space;
   enum access access;
   uint8_t thread; /* its slot */
   uint32_t instruction_offset;
   uint32_t size_B;
   uint64_t unused_dwords;
};

struct group_races;

/* The history of a new group. It reuses the first of a list of spare ones, which may be
 * empty. NULL if out of memory.
 */
struct group_races *group_races_take(struct group_races **spares);
void group_races_give_back(struct group_races **spares, struct group_races *races);
void group_races_free(struct group_races *spares);

/* Notes the lanes' accesses. Sets the race if they have one, unless that is set already. */
void group_races_access(struct group_races *races, const struct thread_access *access,
                        uint32_t mask, const uint64_t *addresses, struct race *race);

void group_races_fence(struct group_races *races, enum space space, unsigned thread);

/* All threads have come to the barrier. */
void group_races_barrier(struct group_races *races);
