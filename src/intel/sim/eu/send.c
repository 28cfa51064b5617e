/* SPDX-License-Identifier: MIT */

/* Sends a message to its shared function. */

#include "compiler/brw_eu_defines.h"
#include "eu.h"

static void
gateway_message(struct eu_thread *thread, const struct eu_message *message)
{
   const unsigned function = GET_BITS(message->desc, 2, 0);
   if (function == BRW_MESSAGE_GATEWAY_SFID_BARRIER_MSG) {
      const uint32_t barrier = ((const any_u32 *)message->src0)[2];
      const bool counts_active = eu_platform(thread)->verx10 >= 200 && GET_BITS(barrier, 8, 8);
      eu_group_arrive_at_barrier(thread, counts_active ? 0 : GET_BITS(barrier, 31, 24));
   } else if (!message->eot) {
      eu_unimplemented(thread, "gateway message %u", function);
   }
}

static void *
payload(struct eu_thread *thread, unsigned place, unsigned size_B)
{
   if (place + size_B > thread->grf_B)
      eu_fault(thread, SIM_FAULT_INVALID, "a message runs past the last register");
   return &thread->file[place];
}

/* The scalar register lists the payload's registers, a byte each. */
static void *
gather(struct eu_thread *thread, unsigned list, unsigned length, uint8_t *registers)
{
   const unsigned register_B = eu_platform(thread)->register_B;
   memset(registers, 0, MAX_REGISTER_B); /* for an empty list */
   for (size_t i = 0; i < length; i++) {
      memcpy(registers + i * register_B,
             payload(thread, thread->file[list + i] * register_B, register_B), register_B);
   }
   return registers;
}

static void
send_message(struct eu_thread *thread, const struct eu_op *op, uint32_t mask)
{
   struct eu_group *group = thread->group;
   struct eu_core *core = group->core;
   const unsigned register_B = thread->register_B;
   const struct eu_send *send = &op->send;
   const uint32_t desc = send->desc_place ? *dword_at(thread, send->desc_place) : send->desc;
   const uint32_t ex_desc =
      send->ex_desc_place ? *dword_at(thread, send->ex_desc_place) : send->ex_desc;
   const unsigned src0_length = eu_src0_length(desc), src1_length = eu_src1_length(send, ex_desc);
   const unsigned dst_length = eu_dst_length(desc);

   _Alignas(8) uint8_t gathered[16 * MAX_REGISTER_B];
   const struct eu_message message = {
      .sfid = send->sfid,
      .desc = desc,
      .ex_desc = ex_desc,
      .ex_bso = send->ex_bso,
      .eot = send->eot,
      .ex_desc_immediate = send->ex_desc,
      .exec_size = send->exec_size,
      .first_lane = send->first_lane,
      .mask = mask,
      .src0 = send->gathers ? gather(thread, send->src0, src0_length, gathered)
                            : payload(thread, send->src0, src0_length * register_B),
      .src1 = payload(thread, send->src1, src1_length * register_B),
      .dst = send->has_dst ? payload(thread, op->dst, dst_length * register_B)
                           : &thread->file[FILE_TEMPS],
      .src0_length = src0_length,
      .src1_length = src1_length,
      .dst_length = dst_length,
      .register_B = register_B,
      .gathered = send->gathers,
      .unread_dwords = send->unread_dwords,
   };
   static_assert(FILE_B - FILE_TEMPS >= 32 * MAX_REGISTER_B,
                 "any reply to null fits the temporaries");

   static const struct eu_unit gateway = {gateway_message, true};
   const struct eu_unit *unit =
      send->sfid == BRW_SFID_MESSAGE_GATEWAY ? &gateway : &core->shared->units[send->sfid];
   eu_shared_function *receive = unit->receive;
   if (!receive) {
      eu_unimplemented(thread, "message 0x%08x to shared function %u", desc, send->sfid);
   }

   group->sender = thread;
   group->port.counters = &thread->counters;
   group->port.hint = &core->hints[(uintptr_t)op / sizeof(*op) % ARRAY_SIZE(core->hints)];
   group->port.thread = &thread->port;
   group->port.instruction = op;
   group->port.instruction_offset = send->offset;
   group->port.skips_l1 = false;
   group->port.unused_dwords = 0;
   thread->counters.messages++;
   if (unit->only_moves_bits) {
      receive(thread, &message);
   } else {
      _mm_setcsr(HOST_FLOAT_MODE);
      receive(thread, &message);
      eu_apply_float_mode(thread);
      eu_note_write(thread);
   }
   if (unlikely(group->port.split_count))
      port_end_splits(&group->port);
   if (send->eot)
      port_leave(&group->port);
}

const struct eu_op *
eu_op_send(struct eu_thread *thread, const struct eu_op *op)
{
   thread->op = op;
   uint32_t mask = op_mask(thread, op);
   if (op->send.exec_size > OP_LANES) {
      const uint16_t predicate = *word_at(thread, op->predicate + 2) ^ op->invert;
      mask |= (uint32_t)(*word_at(thread, op->enabled + 2) & predicate) << OP_LANES;
   }
   if (mask)
      send_message(thread, op, mask);

   if (op->send.eot)
      thread->state = THREAD_ENDED;
   return thread->state == THREAD_RUNNABLE && --thread->budget > 0 ? op + 1
                                                                   : end_turn(thread, op + 1);
}
