/* SPDX-License-Identifier: MIT */

/* Sends a message to its shared function. */

#include "compiler/brw_eu_defines.h"
#include "eu.h"

#define BITS(value, high, low) ((value) >> (low)&BITFIELD_MASK((high) - (low) + 1))

static void
gateway_message(struct eu_thread *thread, const struct eu_message *message)
{
   const unsigned function = BITS(message->desc, 2, 0);
   if (function == BRW_MESSAGE_GATEWAY_SFID_BARRIER_MSG)
      eu_group_arrive_at_barrier(thread, ((const uint32_t *)message->src0)[2] >> 24);
   else if (!message->eot)
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "gateway message %u is not implemented", function);
}

static void *
payload(struct eu_thread *thread, unsigned place, unsigned length)
{
   if (place + length * EU_REG_B > FILE_GRF_B)
      eu_fault(thread, SIM_FAULT_INVALID, "a message runs past the last register");
   return &thread->file[place];
}

static void
send_message(struct eu_thread *thread, const struct eu_op *op, uint32_t mask)
{
   const struct eu_send *send = &op->send;
   const uint32_t desc = send->desc_place ? *dword_at(thread, send->desc_place) : send->desc;
   const uint32_t ex_desc =
      send->ex_desc_place ? *dword_at(thread, send->ex_desc_place) : send->ex_desc;
   const unsigned src0_length = BITS(desc, 28, 25);
   const unsigned src1_length = send->ex_bso ? send->src1_length : BITS(ex_desc, 10, 6);
   const unsigned dst_length = BITS(desc, 24, 20);

   const struct eu_message message = {
      .sfid = send->sfid,
      .desc = desc,
      .ex_desc = ex_desc,
      .ex_bso = send->ex_bso,
      .eot = send->eot,
      .exec_size = send->exec_size,
      .first_lane = send->first_lane,
      .mask = mask,
      .src0 = payload(thread, send->src0, src0_length),
      .src1 = payload(thread, send->src1, src1_length),
      .dst = send->has_dst ? payload(thread, op->dst, dst_length) : &thread->file[FILE_TEMPS],
      .src0_length = src0_length,
      .src1_length = src1_length,
      .dst_length = dst_length,
   };
   static_assert(FILE_B - FILE_TEMPS >= 32 * EU_REG_B, "any reply to null fits the temporaries");

   static const struct eu_unit gateway = {gateway_message, true};
   struct eu_group *group = thread->group;
   struct eu_core *core = group->core;
   const struct eu_unit *unit =
      send->sfid == BRW_SFID_MESSAGE_GATEWAY ? &gateway : &core->shared->units[send->sfid];
   eu_shared_function *receive = unit->receive;
   if (!receive) {
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "shared function %u is not implemented (0x%08x)",
               send->sfid, desc);
   }

   group->sender = thread;
   group->port.counters = &thread->counters;
   group->port.last_region =
      &core->regions[(uintptr_t)op / sizeof(*op) % ARRAY_SIZE(core->regions)];
   thread->counters.messages++;
   if (unit->only_moves_bits) {
      receive(thread, &message);
   } else {
      _mm_setcsr(HOST_FLOAT_MODE);
      receive(thread, &message);
      eu_apply_float_mode(thread);
      eu_note_write(thread);
   }
}

const struct eu_op *
eu_op_send(struct eu_thread *thread, const struct eu_op *op)
{
   thread->op = op;
   const uint32_t mask = op_mask(thread, op);
   if (mask)
      send_message(thread, op, mask);

   if (op->send.eot)
      thread->state = THREAD_ENDED;
   return thread->state == THREAD_RUNNABLE && --thread->budget > 0 ? op + 1
                                                                   : end_turn(thread, op + 1);
}
