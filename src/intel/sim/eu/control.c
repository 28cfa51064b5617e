/* SPDX-License-Identifier: MIT */

/* Control flow. Lanes that leave are parked at the join where they come back.
 * When none is left, the thread jumps to the next place where some may.
 */

#include "base/fault.h"
#include "eu.h"

static uint32_t
predicate_lanes(struct eu_thread *thread, const struct eu_op *op)
{
   const uint32_t flag =
      *word_at(thread, op->predicate) | (uint32_t)*word_at(thread, op->predicate + 2) << 16;
   return op->invert ? ~flag : flag;
}

static const struct eu_op *
jump(struct eu_thread *thread, const struct eu_op *op)
{
   thread->jumped_instructions += op->branch.instructions;
   thread->jumped_lanes += op->branch.lanes;
   return op + op->branch.distance;
}

static const struct eu_op *
go_on_with(struct eu_thread *thread, const struct eu_op *op, uint32_t lanes)
{
   *dword_at(thread, FILE_ENABLED) = lanes;
   return lanes ? op + 1 : jump(thread, op);
}

/* if, else, break, cont and halt. */
const struct eu_op *
eu_op_leave(struct eu_thread *thread, const struct eu_op *op)
{
   const uint32_t enabled = *dword_at(thread, FILE_ENABLED);
   const uint32_t leaving = enabled & predicate_lanes(thread, op);
   thread->parked[op->branch.join] |= leaving;
   return go_on_with(thread, op, enabled & ~leaving);
}

const struct eu_op *
eu_op_join(struct eu_thread *thread, const struct eu_op *op)
{
   const uint32_t parked = thread->parked[op->branch.join];
   thread->parked[op->branch.join] = 0;
   return go_on_with(thread, op, *dword_at(thread, FILE_ENABLED) | parked);
}

const struct eu_op *
eu_op_while(struct eu_thread *thread, const struct eu_op *op)
{
   const uint32_t enabled = *dword_at(thread, FILE_ENABLED);
   const uint32_t looping = enabled & predicate_lanes(thread, op);
   if (!looping)
      return op + 1;

   thread->parked[op->branch.join] |= enabled & ~looping;
   *dword_at(thread, FILE_ENABLED) = looping;
   return --thread->budget > 0 ? jump(thread, op) : end_turn(thread, jump(thread, op));
}

/* Gives each lane the OR, or the AND, of its cluster's flags. */
const struct eu_op *
eu_op_reduce_flag(struct eu_thread *thread, const struct eu_op *op)
{
   const unsigned width = 1u << (op->parameter & ~REDUCE_ALL);
   const uint32_t flag = *dword_at(thread, op->flag);
   uint32_t result = 0;
   for (unsigned lane = 0; lane < MAX_LANES; lane += width) {
      const uint32_t cluster = BITFIELD_MASK(width) << lane;
      if (op->parameter & REDUCE_ALL ? (flag & cluster) == cluster : (flag & cluster) != 0)
         result |= cluster;
   }
   *dword_at(thread, FILE_TEMP_PREDICATE) = result;
   return run_next(thread, op);
}

const struct eu_op *
eu_op_set_float_mode(struct eu_thread *thread, const struct eu_op *op)
{
   eu_apply_float_mode(thread);
   return op + 1;
}

const struct eu_op *
eu_op_wait_for_barrier(struct eu_thread *thread, const struct eu_op *op)
{
   if (thread->barrier_phase != thread->group->barrier_phase)
      return op + 1;
   thread->state = THREAD_AT_BARRIER;
   return end_turn(thread, op + 1);
}

const struct eu_op *
eu_op_refuse(struct eu_thread *thread, const struct eu_op *op)
{
   thread->op = op;
   eu_fault(thread, op->parameter, "%s", op->refusal);
}

const struct eu_op *
eu_op_report_hazard(struct eu_thread *thread, const struct eu_op *op)
{
   struct sim_fault why = {.kind = SIM_FAULT_RACE};
   fault_print(&why, "%s", op->refusal);
   eu_report(thread, op, &why);
   return op + 1;
}

const struct eu_op *
eu_op_count(UNUSED struct eu_thread *thread, const struct eu_op *op)
{
   atomic_fetch_add_explicit(op->runs, 1, memory_order_relaxed);
   return op + 1;
}
