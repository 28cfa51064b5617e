/* SPDX-License-Identifier: MIT */

/* A work-group on its DSS: payloads, turns and the barrier. */

#include <inttypes.h>

#include "eu.h"

/* A turn lasts a random power of two of messages and iterations, below 2 to this. */
#define TURN_LENGTHS 9

/* The most turns that a thread sits out after a fence. */
#define FENCE_NAPS 256

/* Enough to get round any polling loop. */
#define POLLING_BUDGET 64

/* A thread that polls sits out ever more turns, up to so many. */
#define MAX_POLLING_NAPS 64

/* The low bits of g0.5. */
#define THREAD_NUMBER_PLACE (5 * 4)

struct eu_group *
eu_group_create(struct eu_core *core, struct launch *launch, uint64_t index, unsigned dss)
{
   const uint32_t *counts = launch->walker.groups;
   struct eu_group *group = malloc(sizeof(*group) + launch->walker.local_memory_B);
   if (!group)
      return NULL;

   *group = (struct eu_group){
      .core = core,
      .launch = launch,
      .id = {index % counts[0], index / counts[0] % counts[1], index / counts[0] / counts[1]},
      .dss = dss,
      .counters.groups = 1,
      .port = port_create(core->shared->memory, launch->tag, dss, eu_refuse_access),
      .barrier_phase = 1,
   };
   for (unsigned i = 0; i < 3; i++)
      group->id[i] += launch->walker.first_group[i];
   list_inithead(&group->queued);
   return group;
}

void
eu_group_destroy(struct eu_group *group)
{
   for (unsigned i = 0; i < group->slot_count; i++)
      eu_thread_release(group->threads[i]);
   list_for_each_entry_safe(struct eu_thread, thread, &group->queued, link)
      eu_thread_release(thread);
   if (group->port.group_races)
      group_races_give_back(&group->core->spare_races, group->port.group_races);
   free(group);
}

/* Returns the register after them. */
static unsigned
write_local_ids(struct eu_thread *thread, unsigned index, unsigned reg)
{
   static const uint8_t orders[WALK_ORDER_COUNT][3] = {
      {0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0},
   };
   const struct sim_walker *walker = eu_walker(thread);
   const unsigned register_B = eu_platform(thread)->register_B;

   u_foreach_bit(axis, walker->emit_local_ids) {
      unsigned period = 1;
      for (const uint8_t *faster = orders[walker->walk_order]; *faster != axis; faster++)
         period *= walker->local_size[*faster];

      any_u16 *ids = word_at(thread, reg * register_B);
      for (unsigned lane = 0; lane < walker->simd_width; lane++)
         ids[lane] = (index * walker->simd_width + lane) / period % walker->local_size[axis];
      reg += DIV_ROUND_UP(walker->simd_width * sizeof(*ids), register_B);
   }
   return reg;
}

/* As Mesa's cs_thread_payload expects it. */
static void
write_payload(struct eu_thread *thread, unsigned index)
{
   const struct sim_walker *walker = eu_walker(thread);
   const unsigned register_B = eu_platform(thread)->register_B;
   const uint32_t *id = thread->group->id;
   const uint32_t header[] = {
      walker->arguments_offset,
      id[0],
      index | walker->group_threads << 24,
      walker->sampler_state_offset,
      walker->binding_table_offset,
      walker->state.scratch_surface,
      id[1],
      id[2],
   };
   memcpy(thread->file, header, sizeof(header));

   unsigned reg = write_local_ids(thread, index, 1);
   if (walker->btd_mode) {
      any_u16 *stack_ids = word_at(thread, reg++ * register_B);
      for (unsigned lane = 0; lane < MIN2(walker->simd_width, 16); lane++)
         stack_ids[lane] = index * walker->simd_width + lane;
   }
   if (walker->has_inline_data)
      memcpy(dword_at(thread, reg * register_B), walker->inline_data, sizeof(walker->inline_data));
}

static void
swap_threads(struct eu_group *group, unsigned a, unsigned b)
{
   struct eu_thread *thread = group->threads[a];
   group->threads[a] = group->threads[b];
   group->threads[b] = thread;
}

/* The inverse of Mesa's load_topology_id_intel. */
static uint32_t
topology_id(const struct sim_platform *platform, unsigned dss, unsigned slot)
{
   const unsigned eu = slot / platform->eu_threads, thread = slot % platform->eu_threads;
   if (platform->verx10 < 200)
      return dss << 9 | (eu >> 2 & 1) << 8 | (eu >> 3) << 7 | (eu & 3) << 4 | thread;

   const unsigned slice_shift = platform->verx10 < 300 ? 11 : 14;
   return dss / SIM_SLICE_DSS << slice_shift | dss % SIM_SLICE_DSS << 8 | eu << 4 | thread;
}

static void
admit_queued_threads(struct eu_group *group)
{
   unsigned slot = 0;
   list_for_each_entry_safe(struct eu_thread, thread, &group->queued, link) {
      if (group->slot_count == sim_dss_threads(group->core->shared->platform))
         return;
      while (group->slots[slot])
         slot++;

      list_del(&thread->link);
      thread->slot = thread->port.slot = slot;
      *dword_at(thread, FILE_STATE) = topology_id(group->core->shared->platform, group->dss, slot);
      *dword_at(thread, THREAD_NUMBER_PLACE) |= slot;

      group->slots[slot] = group->threads[group->slot_count] = thread;
      swap_threads(group, group->runnable_count++, group->slot_count++);
   }
}

void
eu_group_start(struct eu_group *group)
{
   const struct sim_walker *walker = &group->launch->walker;

   /* Threads that spawn others hand their memory on in ways that are not followed. */
   if (group->core->shared->options->races != SIM_RACES_IGNORE && walker->group_threads > 1 &&
       !walker->btd_mode) {
      group->port.group_races = group_races_take(&group->core->spare_races);
      if (!group->port.group_races)
         eu_out_of_memory(group->core);
   }

   /* Neither zero nor the same twice, so that a read before a write shows. */
   memset(group->local_memory, (uint8_t)next_random(&group->core->random) | 0x41,
          walker->local_memory_B);

   for (unsigned i = 0; i < walker->group_threads; i++) {
      const uint32_t mask = i + 1 < walker->group_threads ? UINT32_MAX : walker->last_thread_mask;
      write_payload(eu_thread_create(group, group->launch->program, walker->thread_registers,
                                     mask & BITFIELD_MASK(walker->simd_width)),
                    i);
   }
   admit_queued_threads(group);
}

static void
open_barrier_if_full(struct eu_group *group)
{
   if (group->barrier_arrivals ==
       (group->barrier_threads ? group->barrier_threads : group->slot_count)) {
      group->barrier_arrivals = 0;
      group->barrier_phase++;
      group->runnable_count = group->slot_count;
      if (group->port.group_races)
         group_races_barrier(group->port.group_races);
   }
}

void
eu_group_arrive_at_barrier(struct eu_thread *thread, unsigned expected_threads)
{
   struct eu_group *group = thread->group;
   if (!eu_walker(thread)->has_barrier)
      eu_fault(thread, SIM_FAULT_INVALID, "it uses a barrier, and its walker gives it none");

   thread->counters.barriers++;
   eu_note_write(thread);
   thread->barrier_phase = group->barrier_phase;
   group->barrier_arrivals++;
   group->barrier_threads = expected_threads;
   open_barrier_if_full(group);
}

/* Under half of the seeds a fence is slow. What other groups do meanwhile shows whether a second
 * one is missing.
 */
void
eu_linger_at_fence(struct eu_thread *thread)
{
   struct eu_core *core = thread->group->core;
   uint64_t *random = &core->random;
   if (thread->group->port.group_races && core->shared->options->seed % 2 == 0 &&
       random_below(random, 2)) {
      thread->naps = random_below(random, FENCE_NAPS);
      thread->budget = 1;
   }
}

bool
eu_group_take_turn(struct eu_group *group)
{
   uint64_t *random = &group->core->random;
   const unsigned index = random_below(random, group->runnable_count);
   struct eu_thread *thread = group->threads[index];
   if (thread->naps) {
      thread->naps--;
      return false;
   }

   const bool was_polling = thread->last_naps;
   eu_thread_run(thread, was_polling ? POLLING_BUDGET : 1 << random_below(random, TURN_LENGTHS));

   const bool polled = thread->state == THREAD_POLLED;
   thread->last_naps = polled ? MIN2(2 * thread->last_naps + 1, MAX_POLLING_NAPS) : 0;
   thread->naps += thread->last_naps;

   if (thread->state == THREAD_AT_BARRIER || thread->state == THREAD_ENDED)
      swap_threads(group, index, --group->runnable_count);
   if (thread->state == THREAD_ENDED) {
      swap_threads(group, group->runnable_count, --group->slot_count);
      group->slots[thread->slot] = NULL;
      eu_thread_release(thread);
      if (group->barrier_arrivals)
         open_barrier_if_full(group);
   }
   admit_queued_threads(group);

   if (group->slot_count && !group->runnable_count) {
      eu_fault(group->threads[0], SIM_HANG_KERNEL,
               "hang: %u of %u threads wait at a barrier, and the rest have ended",
               group->slot_count, group->launch->walker.group_threads);
   }
   return !(polled && was_polling);
}

void
eu_group_report_polling(struct eu_group *group, uint64_t unstarted_groups)
{
   const char *hang = "hang: every thread that can run polls memory that nothing changes";
   if (!unstarted_groups)
      eu_fault(group->threads[0], SIM_HANG_KERNEL, "%s", hang);
   eu_fault(group->threads[0], SIM_HANG_KERNEL,
            "%s. %" PRIu64 " more groups cannot start, since no Xe-core is free", hang,
            unstarted_groups);
}
