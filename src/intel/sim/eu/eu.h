/* SPDX-License-Identifier: MIT */

/* EU threads, their groups, and the host thread's state that runs them. */

#pragma once

#include <setjmp.h>
#include <xmmintrin.h>

#include "base/random.h"
#include "launch.h"
#include "programs.h"
#include "util/u_math.h"

/* What all host threads have in common. */
struct eu_shared {
   const struct sim_options *options;
   const struct sim_platform *platform;
   struct memory *memory;
   struct eu_programs *programs;
   const struct eu_unit *units;
};

struct eu_core {
   const struct eu_shared *shared;
   uint64_t random;

   struct list_head spare_threads;
   struct group_races *spare_races;
   uint64_t instructions_since_exit; /* of any thread */

   /* Caches that last for a batch. */
   struct port_hint hints[256];
   const struct eu_program *programs[16];

   struct sim_fault fault;
   jmp_buf on_fault;
};

struct eu_group {
   struct eu_core *core;
   struct launch *launch;
   uint32_t id[3];
   unsigned dss;
   struct sim_counters counters; /* of the threads that have ended */

   struct port port;
   struct eu_thread *sender; /* of the message that uses the port */

   unsigned thread_count;   /* queued ones too */
   struct list_head queued; /* spawned, and without a slot */
   struct eu_thread *slots[SIM_MAX_DSS_THREADS];

   /* The threads that have slots: first those that can run, then those at the barrier. */
   struct eu_thread *threads[SIM_MAX_DSS_THREADS];
   unsigned runnable_count, slot_count;

   unsigned barrier_arrivals, barrier_threads;
   uint64_t barrier_phase;

   _Alignas(16) uint8_t local_memory[];
};

enum eu_thread_state {
   THREAD_RUNNABLE,
   THREAD_POLLED,
   THREAD_AT_BARRIER,
   THREAD_ENDED,
};

/* The thread as it was at a read that it may come back to; see polling.c. */
struct eu_watch {
   uint64_t reads[32]; /* what its last ones read, by instruction */
   uint64_t writes;

   const struct eu_op *op; /* NULL if nothing is watched */
   unsigned age, patience; /* in repeated reads elsewhere */
   int64_t jumped_instructions, jumped_lanes;
   struct sim_counters counters;
   uint8_t file[FILE_TEMPS];
};

struct eu_thread {
   _Alignas(64) uint8_t file[FILE_B];

   const struct eu_op *op; /* where it resumes, or what it is sending */
   const struct eu_program *program;
   struct eu_group *group;
   enum eu_thread_state state;
   unsigned slot;
   unsigned register_B, grf_B;

   /* Its turn ends after so many more messages and loop iterations. */
   int budget;

   /* By join, the lanes that wait there. */
   unsigned parked_capacity;
   uint32_t *parked;

   /* With its position's counts, these give what it has executed. */
   int64_t jumped_instructions, jumped_lanes;
   struct sim_counters counters;

   uint64_t barrier_phase; /* which it waits for */

   /* After a poll or a fence, it sits out some turns. */
   unsigned naps, last_naps;

   struct port_thread port;
   struct list_head link;
   struct eu_watch watch;
};

static inline any_u16 *
word_at(struct eu_thread *thread, unsigned place)
{
   return (any_u16 *)&thread->file[place];
}

static inline any_u32 *
dword_at(struct eu_thread *thread, unsigned place)
{
   return (any_u32 *)&thread->file[place];
}

static inline uint32_t
op_mask(struct eu_thread *thread, const struct eu_op *op)
{
   const uint32_t predicate = *word_at(thread, op->predicate) ^ op->invert;
   return (*word_at(thread, op->enabled) & predicate) >> op->shift & op->lanes;
}

static inline uint32_t
source_lane(struct eu_thread *thread, const struct eu_source *source, unsigned lane)
{
   return dword_at(thread, source->vector)[lane] | *dword_at(thread, source->scalar) |
          source->constant;
}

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

/* thread.c */
void eu_core_init(struct eu_core *core, const struct eu_shared *shared, uint64_t seed);
void eu_core_end_batch(struct eu_core *core);
void eu_core_finish(struct eu_core *core);

/* Queues a thread in the group. Its GRF holds whatever an earlier thread left. */
struct eu_thread *eu_thread_create(struct eu_group *group, const struct eu_program *program,
                                   unsigned registers, uint32_t lane_mask);
void eu_thread_release(struct eu_thread *thread);
void eu_thread_run(struct eu_thread *thread, int budget);

/* Gives the host's vector unit the rounding and denormal modes of cr0. */
void eu_apply_float_mode(struct eu_thread *thread);

/* faults.c */

/* Calls the function, which may run threads. False if one of them faulted. */
bool eu_core_run(struct eu_core *core, void (*function)(void *data), void *data);
_Noreturn void eu_out_of_memory(struct eu_core *core);

/* Both end the batch, unless it is a race and those are only warned of. */
void eu_report(struct eu_thread *thread, const struct eu_op *op, const struct sim_fault *why);
void eu_refuse_access(struct port *port, const void *op, const struct sim_fault *why);

/* group.c */
struct eu_group *eu_group_create(struct eu_core *core, struct launch *launch, uint64_t index,
                                 unsigned dss);
void eu_group_start(struct eu_group *group);
void eu_group_destroy(struct eu_group *group);

/* Runs one of its threads for a while. False if that only went on polling. */
bool eu_group_take_turn(struct eu_group *group);
_Noreturn void eu_group_report_polling(struct eu_group *group, uint64_t unstarted_groups);

/* With 0 expected threads, it waits for all that have not ended. */
void eu_group_arrive_at_barrier(struct eu_thread *thread, unsigned expected_threads);
