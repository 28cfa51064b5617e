/* SPDX-License-Identifier: MIT */

/* Tells polling from work. A thread polls if it comes back to the same read with the
 * same registers, and has changed no memory on the way. It would then go round for
 * ever if nobody else wrote, so that round is not counted, and its turn ends.
 */

#include "eu.h"

#define ARCHITECTURE_B (FILE_TEMPS - FILE_ACCUMULATOR)

static bool
has_same_registers(const struct eu_thread *thread)
{
   const uint8_t *then = thread->watch.file, *now = thread->file;
   return memcmp(then + FILE_ACCUMULATOR, now + FILE_ACCUMULATOR, ARCHITECTURE_B) == 0 &&
          memcmp(then, now, thread->grf_B) == 0;
}

static void
start_watch(struct eu_thread *thread)
{
   struct eu_watch *watch = &thread->watch;
   watch->op = thread->op;
   watch->age = 0;
   watch->jumped_instructions = thread->jumped_instructions;
   watch->jumped_lanes = thread->jumped_lanes;
   watch->counters = thread->counters;
   memcpy(watch->file + FILE_ACCUMULATOR, thread->file + FILE_ACCUMULATOR, ARCHITECTURE_B);
   memcpy(watch->file, thread->file, thread->grf_B);
}

static void
discount_round(struct eu_thread *thread)
{
   struct eu_watch *watch = &thread->watch;
   watch->counters.polling_instructions += thread->jumped_instructions - watch->jumped_instructions;
   watch->age = 0;
   thread->counters = watch->counters;
   thread->jumped_instructions = watch->jumped_instructions;
   thread->jumped_lanes = watch->jumped_lanes;
   thread->state = THREAD_POLLED;
}

void
eu_note_read(struct eu_thread *thread, uint64_t address)
{
   /* Registers are compared only where an instruction repeats its address. */
   struct eu_watch *watch = &thread->watch;
   const uint64_t key = address ^ (uintptr_t)thread->op << 16 ^ watch->writes << 48;
   uint64_t *last = &watch->reads[thread->op->send.ordinal % ARRAY_SIZE(watch->reads)];
   if (likely(*last != key)) {
      *last = key;
      return;
   }

   if (!watch->op) {
      watch->patience = 2;
      start_watch(thread);
   } else if (watch->op == thread->op) {
      if (has_same_registers(thread))
         discount_round(thread);
      else
         start_watch(thread);
   } else if (++watch->age > watch->patience) {
      /* The thread has left that loop, or this one has more reads: Brent's cycle finding. */
      watch->patience *= 2;
      start_watch(thread);
   }
}

void
eu_note_write(struct eu_thread *thread)
{
   thread->watch.writes++;
   thread->watch.op = NULL;
}
