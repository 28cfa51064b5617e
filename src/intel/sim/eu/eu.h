/* SPDX-License-Identifier: MIT */

/* EU threads, their groups, and the host thread's state that runs them. */

#pragma once

#include <setjmp.h>
#include <xmmintrin.h>

#include "program.h"
#include "scheduler.h"
#include "util/u_math.h"

/* All exceptions masked, rounding to nearest, denormals kept. */
#define HOST_FLOAT_MODE 0x1f80

struct eu_core {
   struct sim_gpu *gpu;
   uint64_t random;

   struct list_head spare_threads;
   uint64_t instructions_since_exit; /* of any thread */

   /* Caches that last for a batch. */
   const struct region *regions[256];
   const struct eu_program *programs[16];

   struct sim_fault fault;
   jmp_buf on_fault;
};

struct eu_group {
   struct eu_core *core;
   struct launch *launch;
   uint32_t id[3];
   unsigned dss;
   struct sim_counters counters;

   unsigned thread_count;   /* queued ones too */
   struct list_head queued; /* spawned, and without a slot */
   struct eu_thread *slots[EU_DSS_THREADS];

   /* The threads that have slots: first those that can run, then those at the barrier. */
   struct eu_thread *threads[EU_DSS_THREADS];
   unsigned runnable_count, slot_count;

   unsigned barrier_arrivals;
   uint64_t barrier_phase;

   _Alignas(16) uint8_t local_memory[];
};

enum eu_thread_state {
   THREAD_RUNNABLE,
   THREAD_POLLED,
   THREAD_AT_BARRIER,
   THREAD_ENDED,
};

struct eu_thread {
   _Alignas(64) uint8_t file[FILE_B];

   const struct eu_op *op; /* where it resumes, or what it is sending */
   const struct eu_program *program;
   struct eu_group *group;
   enum eu_thread_state state;
   unsigned slot;

   /* Its turn ends after so many more messages and loop iterations. */
   int budget;

   /* By join, the lanes that wait there. */
   unsigned parked_capacity;
   uint32_t *parked;

   /* With its place's counts, these give what it has executed. */
   int64_t jumped_instructions, jumped_lanes;

   uint64_t barrier_phase; /* which it waits for */

   /* Hashes of its last atomics that changed nothing. One that repeats is a poll,
    * after which it sits out some turns.
    */
   uint64_t polls[4];
   unsigned naps, last_naps;

   struct list_head link;
};

typedef uint16_t __attribute__((may_alias, aligned(1))) file_u16;
typedef uint32_t __attribute__((may_alias, aligned(1))) file_u32;

static inline file_u16 *
word_at(struct eu_thread *thread, unsigned place)
{
   return (file_u16 *)&thread->file[place];
}

static inline file_u32 *
dword_at(struct eu_thread *thread, unsigned place)
{
   return (file_u32 *)&thread->file[place];
}

static inline uint32_t
op_mask(struct eu_thread *thread, const struct eu_op *op)
{
   const uint32_t predicate = *word_at(thread, op->predicate) ^ op->invert;
   return (*word_at(thread, op->enabled) & predicate) >> op->shift & op->lanes;
}

/* u_foreach_bit() is several times slower, and most of a message's time is in these loops. */
#define foreach_lane(lane, mask) \
   for (uint32_t rest = (mask), lane; rest && (lane = __builtin_ctz(rest), true); rest &= rest - 1)

/* A jump, not a call, once optimised. The chain ends at each branch and message. */
static inline const struct eu_op *
run_next(struct eu_thread *thread, const struct eu_op *op)
{
   return op[1].run(thread, op + 1);
}

static inline const struct eu_op *
end_turn(struct eu_thread *thread, const struct eu_op *resume)
{
   thread->op = resume;
   return NULL;
}

/* SplitMix64. */
static inline uint64_t
next_random(uint64_t *state)
{
   uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
   x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
   x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
   return x ^ x >> 31;
}

static inline uint32_t
random_below(uint64_t *state, uint32_t limit)
{
   return (next_random(state) >> 32) * limit >> 32;
}

/* thread.c */
void eu_core_init(struct eu_core *core, struct sim_gpu *gpu, uint64_t seed);
void eu_core_end_batch(struct eu_core *core);
void eu_core_finish(struct eu_core *core);

/* Calls the function, which may run threads. False if one of them faulted. */
bool eu_core_run(struct eu_core *core, void (*function)(void *data), void *data);
_Noreturn void eu_out_of_memory(struct eu_core *core);

/* Queues a thread in the group. Its GRF holds whatever an earlier thread left. */
struct eu_thread *eu_thread_create(struct eu_group *group, const struct eu_program *program,
                                   uint32_t lane_mask);
void eu_thread_release(struct eu_thread *thread);
void eu_thread_run(struct eu_thread *thread, int budget);

/* Gives the host's vector unit the rounding and denormal modes of cr0. */
void eu_apply_float_mode(struct eu_thread *thread);

/* group.c */
struct eu_group *eu_group_create(struct eu_core *core, struct launch *launch, uint64_t index,
                                 unsigned dss);
void eu_group_start(struct eu_group *group);
void eu_group_destroy(struct eu_group *group);

/* Runs one of its threads for a while. False if that only went on polling. */
bool eu_group_take_turn(struct eu_group *group);
_Noreturn void eu_group_report_polling(struct eu_group *group);
void eu_group_arrive_at_barrier(struct eu_thread *thread, unsigned expected_threads);

/* access.c. Finds the region of an access to global memory, or faults. */
const struct region *eu_find_region(struct eu_thread *thread, uint64_t address, uint32_t size_B,
                                    bool write);
void eu_check_flushed(struct eu_thread *thread, const struct region *region, uint64_t address,
                      uint32_t size_B);

static inline void
eu_tag_write(const struct region *region, uint64_t address, uint32_t size_B, uint16_t tag)
{
   uint16_t *tags = region_tag(region, address);
   for (unsigned i = 0; i < DIV_ROUND_UP(size_B, 4); i++)
      tags[i] = tag;
}
