/* SPDX-License-Identifier: MIT */

/* Divides an instruction into passes and finds their lanes. Also branches, messages and waits. */

#include "translate.h"

#include "util/u_math.h"

static struct eu_op *
append(struct translation *translation, eu_handler *handler)
{
   struct eu_op *op = &translation->ops[translation->op_count++];
   *op = translation->masked;
   op->run = handler;
   return op;
}

/* Returns where the instruction's lanes find their predicate. */
static unsigned
prepare_predicate(struct translation *translation)
{
   const struct eu_instruction *instruction = translation->instruction;
   if (!instruction->predicate_lanes)
      return FILE_ALL_LANES;

   /* An instruction that may write its own predicate gets a copy: clusters of one. */
   if (instruction->predicate_lanes == 1 && !instruction->condition)
      return instruction->flag;

   struct eu_op *op = append(translation, eu_op_reduce_flag);
   op->flag = instruction->flag;
   op->parameter = util_logbase2(instruction->predicate_lanes) |
                   (instruction->predicate_needs_all ? REDUCE_ALL : 0);
   return FILE_TEMP_PREDICATE;
}

static bool
has_wide_operand(const struct eu_instruction *instruction)
{
   bool wide = is_wide(instruction->dst.type);
   for (unsigned i = 0; i < instruction->source_count; i++)
      wide |= is_wide(instruction->src[i].type);
   return wide;
}

static void
translate_pass(struct translation *translation, unsigned first, unsigned predicate)
{
   const struct eu_instruction *instruction = translation->instruction;
   const unsigned lane = instruction->first_lane + first, word_B = lane / OP_LANES * 2;
   const bool chooses = instruction->opcode == BRW_OPCODE_SEL && !instruction->condition;

   translation->first = first;
   translation->count = MIN2(instruction->exec_size, OP_LANES);
   translation->temp_count = 0;
   translation->masked = (struct eu_op){
      .enabled = (instruction->no_mask ? FILE_ALL_LANES : FILE_ENABLED) + word_B,
      .predicate = chooses ? FILE_ALL_LANES : predicate + word_B,
      .invert = instruction->invert_predicate && !chooses ? UINT16_MAX : 0,
      .lanes = BITFIELD_MASK(translation->count),
      .shift = lane % OP_LANES,
   };
   if (lane % OP_LANES + translation->count > OP_LANES || lane >= MAX_LANES)
      refuse(translation, "this channel offset");

   if (is_message(instruction)) {
      /* One op sends all lanes. */
      if (first)
         return;
      struct eu_op *op = append(translation, eu_op_send);
      op->dst = instruction->dst.place;
      op->send = instruction->send;
   } else if (has_wide_operand(instruction)) {
      translate_wide(translation, predicate + word_B, instruction->flag + word_B);
   } else if (instruction->opcode == BRW_OPCODE_CMP) {
      translate_cmp(translation, instruction->flag + word_B);
   } else {
      translate_arithmetic(translation, predicate + word_B, instruction->flag + word_B);
   }
}

static void
translate_branch(struct translation *translation, eu_handler *handler, bool invert)
{
   const unsigned predicate = prepare_predicate(translation);
   struct eu_op *op = append(translation, handler);
   op->predicate = predicate;
   op->invert = translation->instruction->invert_predicate != invert;
}

/* Every instruction completes at once, so only the barrier is left to wait for. */
static void
translate_sync(struct translation *translation)
{
   const unsigned function = translation->instruction->condition;
   if (function == TGL_SYNC_BAR)
      append(translation, eu_op_wait_for_barrier);
   else if (function != TGL_SYNC_NOP && function != TGL_SYNC_ALLRD && function != TGL_SYNC_ALLWR)
      refuse(translation, "this function");
}

void
eu_translate(struct translation *translation)
{
   const struct eu_instruction *instruction = translation->instruction;
   switch (instruction->opcode) {
   case BRW_OPCODE_NOP:
   case BRW_OPCODE_ENDIF:
      break;
   case BRW_OPCODE_SYNC:
      translate_sync(translation);
      break;
   case BRW_OPCODE_IF:
   case BRW_OPCODE_ELSE:
   case BRW_OPCODE_BREAK:
   case BRW_OPCODE_CONTINUE:
   case BRW_OPCODE_HALT:
      translate_branch(translation, eu_op_leave, instruction->opcode == BRW_OPCODE_IF);
      break;
   case BRW_OPCODE_WHILE:
      translate_branch(translation, eu_op_while, false);
      break;
   default: {
      const unsigned predicate = prepare_predicate(translation);
      for (unsigned first = 0; first < instruction->exec_size; first += OP_LANES)
         translate_pass(translation, first, predicate);
      if (instruction->dst.kind == OPERAND_REGISTER && instruction->dst.place == FILE_CONTROL)
         append(translation, eu_op_set_float_mode);
   }
   }
}
