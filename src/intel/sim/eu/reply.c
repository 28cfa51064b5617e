/* SPDX-License-Identifier: MIT */

#include "reply.h"

#include "base/bits.h"

static uint64_t
dwords_at(const struct eu_reply *reply, unsigned place, unsigned size_B)
{
   const int offset_B = (int)place - (int)reply->place;
   const int first = CLAMP(offset_B / 4, 0, 64);
   const int end = CLAMP((offset_B + (int)size_B + 3) / 4, first, 64);
   return BITFIELD64_MASK(end) & ~BITFIELD64_MASK(first);
}

/* An indirect read is taken to be a shuffle of something else. */
static uint64_t
dwords_of(const struct eu_reply *reply, const struct eu_operand *operand, unsigned lanes)
{
   uint64_t dwords = 0;
   for (unsigned lane = 0; lane < lanes && operand->kind == OPERAND_REGISTER; lane++) {
      dwords |= dwords_at(reply, operand->place + operand_offset_B(operand, lane),
                          brw_type_size_bytes(operand->type));
   }
   return dwords;
}

static unsigned
reply_B(const struct eu_send *send, unsigned register_B)
{
   return send->has_dst ? eu_dst_length(send->desc) * register_B : 0;
}

static uint64_t
dwords_sent(const struct eu_reply *reply, const struct eu_send *send)
{
   if (send->gathers)
      return 0;
   const unsigned src1_length = eu_src1_length(send, send->ex_desc);
   return dwords_at(reply, send->src0, eu_src0_length(send->desc) * reply->register_B) |
          dwords_at(reply, send->src1, src1_length * reply->register_B);
}

struct eu_reply
eu_reply_of(const struct eu_instruction *send, const struct sim_platform *platform)
{
   struct eu_reply reply = {send->dst.place, platform->register_B};
   reply.untouched = dwords_at(&reply, reply.place, reply_B(&send->send, reply.register_B));
   reply.read = ~reply.untouched;
   return reply;
}

void
eu_reply_follow(struct eu_reply *reply, const struct eu_instruction *instruction)
{
   const struct eu_send *send = &instruction->send;
   uint64_t read = 0, written;
   if (is_message(instruction)) {
      read = dwords_sent(reply, send);
      written = dwords_at(reply, instruction->dst.place, reply_B(send, reply->register_B));
   } else {
      for (unsigned i = 0; i < instruction->source_count; i++)
         read |= dwords_of(reply, &instruction->src[i], instruction->exec_size);
      written = dwords_of(reply, &instruction->dst, instruction->exec_size);
   }
   reply->read |= read & reply->untouched;
   reply->untouched &= ~(read | written);
}
