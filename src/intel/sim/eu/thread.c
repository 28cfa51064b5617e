/* SPDX-License-Identifier: MIT */

/* The life of an EU thread. */

#include <inttypes.h>

#include "base/kernels.h"
#include "compiler/brw_eu_defines.h"
#include "eu.h"

#define MXCSR_FLUSH_DENORMALS 0x8040

void
eu_core_init(struct eu_core *core, const struct eu_shared *shared, uint64_t seed)
{
   core->shared = shared;
   core->random = seed;
   list_inithead(&core->spare_threads);
}

void
eu_core_end_batch(struct eu_core *core)
{
   memset(core->hints, 0, sizeof(core->hints));
   memset(core->programs, 0, sizeof(core->programs));
   core->instructions_since_exit = 0;
}

void
eu_core_finish(struct eu_core *core)
{
   list_for_each_entry_safe(struct eu_thread, thread, &core->spare_threads, link) {
      free(thread->parked);
      free(thread);
   }
   group_races_free(core->spare_races);
}

static struct eu_thread *
allocate_thread(struct eu_core *core)
{
   if (!list_is_empty(&core->spare_threads)) {
      struct eu_thread *thread = list_first_entry(&core->spare_threads, struct eu_thread, link);
      list_del(&thread->link);
      return thread;
   }

   struct eu_thread *thread = aligned_alloc(_Alignof(struct eu_thread), sizeof(*thread));
   if (!thread)
      eu_out_of_memory(core);
   memset(thread, 0, offsetof(struct eu_thread, watch.file));
   memset(thread->file, (uint8_t)next_random(&core->random) | 0x41, FILE_GRF_B);
   *dword_at(thread, FILE_ALL_LANES) = UINT32_MAX;
   return thread;
}

struct eu_thread *
eu_thread_create(struct eu_group *group, const struct eu_program *program, unsigned registers,
                 uint32_t lane_mask)
{
   struct eu_thread *thread = allocate_thread(group->core);
   list_addtail(&thread->link, &group->queued);
   group->thread_count++;

   thread->group = group;
   thread->program = program;
   thread->op = program->ops;
   thread->state = THREAD_RUNNABLE;
   thread->jumped_instructions = thread->jumped_lanes = 0;
   thread->counters = (struct sim_counters){0};
   thread->barrier_phase = 0;
   thread->naps = thread->last_naps = 0;
   thread->slot = 0;
   thread->register_B = group->core->shared->platform->register_B;
   thread->grf_B = registers * thread->register_B;
   thread->port = (struct port_thread){0};
   thread->watch.op = NULL;
   memset(thread->watch.reads, 0, sizeof(thread->watch.reads));

   if (thread->parked_capacity < program->join_count) {
      uint32_t *parked = realloc(thread->parked, program->join_count * sizeof(*parked));
      if (!parked)
         eu_out_of_memory(group->core);
      thread->parked = parked;
      thread->parked_capacity = program->join_count;
   }
   memset(thread->parked, 0, program->join_count * sizeof(*thread->parked));

   /* sr0.2 and sr0.3 are the dispatch and vector masks. */
   *dword_at(thread, FILE_ENABLED) = lane_mask;
   *dword_at(thread, FILE_STATE + 8) = *dword_at(thread, FILE_STATE + 12) = lane_mask;
   *dword_at(thread, FILE_CONTROL) = 0;

   if (program->grf_B > thread->grf_B) {
      eu_fault(thread, SIM_FAULT_INVALID, "it uses %u registers, and its threads are given %u",
               DIV_ROUND_UP(program->grf_B, eu_platform(thread)->register_B), registers);
   }
   return thread;
}

void
eu_thread_release(struct eu_thread *thread)
{
   list_add(&thread->link, &thread->group->core->spare_threads);
   thread->group->thread_count--;
}

uint8_t *
eu_spawn(struct eu_thread *parent, uint64_t kernel_address, unsigned registers, uint32_t lane_mask)
{
   struct eu_core *core = parent->group->core;
   kernel_address &= ADDRESS_MASK;
   const struct eu_program **program =
      &core->programs[kernel_address / 64 % ARRAY_SIZE(core->programs)];
   if (!*program || (*program)->address != kernel_address) {
      port_fetch(eu_port(parent), kernel_address, 8);
      *program = eu_programs_get(core->shared->programs, kernel_address);
      if (!*program)
         eu_out_of_memory(core);
   }

   struct eu_thread *thread = eu_thread_create(parent->group, *program, registers, lane_mask);
   return memset(thread->file, 0, thread->grf_B);
}

void
eu_apply_float_mode(struct eu_thread *thread)
{
   static const unsigned rounding[] = {
      [BRW_RND_MODE_RTNE] = _MM_ROUND_NEAREST,
      [BRW_RND_MODE_RU] = _MM_ROUND_UP,
      [BRW_RND_MODE_RD] = _MM_ROUND_DOWN,
      [BRW_RND_MODE_RTZ] = _MM_ROUND_TOWARD_ZERO,
   };
   const uint32_t control = *dword_at(thread, FILE_CONTROL);
   const unsigned mode = HOST_FLOAT_MODE |
                         rounding[(control & BRW_CR0_RND_MODE_MASK) >> BRW_CR0_RND_MODE_SHIFT] |
                         (control & BRW_CR0_FP32_DENORM_PRESERVE ? 0 : MXCSR_FLUSH_DENORMALS);
   if ((_mm_getcsr() & ~_MM_EXCEPT_MASK) != mode)
      _mm_setcsr(mode);
}

static const struct eu_position *
position_of(const struct eu_thread *thread)
{
   return &thread->program->positions[thread->op - thread->program->ops];
}

static uint64_t
executed_instructions(const struct eu_thread *thread)
{
   return thread->jumped_instructions + position_of(thread)->instructions;
}

void
eu_thread_run(struct eu_thread *thread, int budget)
{
   struct eu_core *core = thread->group->core;
   const uint64_t before = executed_instructions(thread) + thread->counters.polling_instructions;

   thread->budget = budget;
   thread->state = THREAD_RUNNABLE;
   eu_apply_float_mode(thread);
   for (const struct eu_op *op = thread->op; op;)
      op = op->run(thread, op);

   if (thread->state == THREAD_ENDED) {
      struct sim_counters *counters = eu_counters(thread);
      counters->threads++;
      counters->eu_instructions += executed_instructions(thread);
      counters->eu_lanes += thread->jumped_lanes + position_of(thread)->lanes;
      counters_add(&thread->group->counters, counters);
      core->instructions_since_exit = 0;
      return;
   }

   const uint64_t limit = core->shared->options->max_thread_instructions;
   core->instructions_since_exit +=
      executed_instructions(thread) + thread->counters.polling_instructions - before;
   if (core->instructions_since_exit > limit)
      eu_fault(thread, SIM_HANG_KERNEL, "hang: no thread ended in %" PRIu64 " instructions", limit);
}

struct port *
eu_port(struct eu_thread *thread)
{
   return &thread->group->port;
}

uint8_t *
eu_local_memory(struct eu_thread *thread)
{
   return thread->group->local_memory;
}

uint32_t
eu_random_below(struct eu_thread *thread, uint32_t limit)
{
   return random_below(&thread->group->core->random, limit);
}

const struct sim_platform *
eu_platform(const struct eu_thread *thread)
{
   return thread->group->core->shared->platform;
}

const struct sim_walker *
eu_walker(const struct eu_thread *thread)
{
   return &thread->group->launch->walker;
}

struct sim_counters *
eu_counters(struct eu_thread *thread)
{
   return &thread->counters;
}

unsigned
eu_dss(const struct eu_thread *thread)
{
   return thread->group->dss;
}

unsigned
eu_slot(const struct eu_thread *thread)
{
   return thread->slot;
}
