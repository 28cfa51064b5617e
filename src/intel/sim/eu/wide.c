/* SPDX-License-Identifier: MIT */

/* What an instruction with an operand of 64 bits means, in ops. All its sources are
 * widened to that, and its result is narrowed if it must be.
 */

#include "translate.h"
#include "wide_ops.h"

#define LANE_B 8

static const struct eu_source wide_zero = {FILE_ZERO};

/* Appends an op that writes two temporaries. */
static struct eu_source
emit(struct translation *translation, eu_handler *handler, struct eu_source a, struct eu_source b,
     struct eu_source c)
{
   const struct eu_source result = emit3(translation, OP_mov, a, b, c);
   translation->temp_count++;
   last_op(translation)->run = handler;
   last_op(translation)->parameter = LANE_B;
   return (struct eu_source){result.vector, LANE_B};
}

static struct eu_source
unary(struct translation *translation, eu_handler *handler, struct eu_source a)
{
   return emit(translation, handler, a, wide_zero, wide_zero);
}

static struct eu_source
narrow(struct translation *translation, eu_handler *handler, struct eu_source a, struct eu_source b)
{
   return source_vector(emit(translation, handler, a, b, wide_zero).vector);
}

static struct eu_source
widen(struct translation *translation, eu_handler *handler, struct eu_source low,
      struct eu_source high)
{
   struct eu_source result = emit(translation, handler, low, high, source_constant(0));

   /* What is the same in all lanes is widened once. */
   if (low.vector == FILE_ZERO && high.vector == FILE_ZERO) {
      struct eu_op *op = last_op(translation);
      op->enabled = op->predicate = FILE_ALL_LANES;
      op->invert = 0;
      op->lanes = 1;
      result.scalar = 0;
   }
   return result;
}

static struct eu_source
region(struct translation *translation, const struct eu_operand *operand)
{
   const unsigned first_B = operand_offset_B(operand, translation->first);
   const unsigned step_B =
      translation->count > 1 ? operand_offset_B(operand, translation->first + 1) - first_B : LANE_B;
   for (unsigned i = 0; i < translation->count; i++) {
      if (operand_offset_B(operand, translation->first + i) != first_B + i * step_B)
         refuse(translation, "an uneven region of 64-bit elements");
   }
   return (struct eu_source){operand->place + first_B, step_B};
}

static struct eu_source
read_wide(struct translation *translation, const struct eu_operand *operand)
{
   switch (operand->kind) {
   case OPERAND_REGISTER:
      return region(translation, operand);
   case OPERAND_IMMEDIATE:
      return widen(translation, wide_pair, source_constant(operand->immediate),
                   source_constant(operand->immediate >> 32));
   case OPERAND_INDIRECT:
   case OPERAND_INDIRECT_BY_ROW: {
      const struct eu_source low = emit_indirect(translation, operand, 0);
      return widen(translation, wide_pair, low, emit_indirect(translation, operand, 4));
   }
   default:
      refuse(translation, "a null source");
      return wide_zero;
   }
}

static struct eu_source
read_source(struct translation *translation, unsigned index)
{
   const struct eu_operand *operand = &translation->instruction->src[index];
   const enum domain domain = domain_of_type(operand->type);
   struct eu_source value;

   if (is_wide(operand->type)) {
      value = read_wide(translation, operand);
      if (operand->absolute && domain != UNSIGNED)
         value = unary(translation, domain == FLOAT ? wide_fabs : wide_abs, value);
   } else {
      const bool extends_sign = domain == SIGNED && !operand->absolute;
      value = widen(translation,
                    domain == FLOAT ? wide_f2d
                    : extends_sign  ? wide_sign_extend
                                    : wide_pair,
                    read_magnitude(translation, index), source_constant(0));
   }

   if (!operand->negate)
      return value;
   const bool inverts = is_logic(translation->instruction->opcode);
   return unary(translation, domain == FLOAT ? wide_fneg : inverts ? wide_not : wide_neg, value);
}

static enum domain
domain_of_sources(struct translation *translation)
{
   const struct eu_instruction *instruction = translation->instruction;
   enum domain domain = domain_of_type(instruction->src[0].type);
   for (unsigned i = 0; i < instruction->source_count; i++) {
      const struct eu_operand *operand = &instruction->src[i];
      if (brw_type_is_float(operand->type) != (domain == FLOAT))
         refuse(translation, "mixing integers and floats");
      else if (domain == UNSIGNED && (operand->negate || brw_type_is_sint(operand->type)))
         domain = SIGNED;
   }
   return domain;
}

/* The domain in which the first two sources are ordered as the numbers that they are. */
static enum domain
ordered_domain(struct translation *translation)
{
   const struct eu_instruction *instruction = translation->instruction;
   const enum domain domain = domain_of_sources(translation);
   if (domain == SIGNED && is_ordering(instruction->condition) &&
       (instruction->src[0].type == BRW_TYPE_UQ || instruction->src[1].type == BRW_TYPE_UQ))
      refuse(translation, "ordering signed against unsigned qwords");
   return domain;
}

static struct eu_source
compare(struct translation *translation, enum domain domain, struct eu_source a, struct eu_source b,
        unsigned flag)
{
   static eu_handler *const orders[] = {
      [UNSIGNED] = wide_uorder, [SIGNED] = wide_order, [FLOAT] = wide_forder};
   const struct eu_source order = narrow(translation, orders[domain], a, b);
   return emit_compare(translation, FLOAT, order, source_constant(0), flag);
}

/* NULL if there is none. */
static eu_handler *
find_handler(struct translation *translation)
{
   /* By the domain of the first source. */
   static eu_handler *const handlers[OPCODE_COUNT][3] = {
      [BRW_OPCODE_NOT] = {wide_not, wide_not},
      [BRW_OPCODE_AND] = {wide_and, wide_and},
      [BRW_OPCODE_OR] = {wide_or, wide_or},
      [BRW_OPCODE_XOR] = {wide_xor, wide_xor},
      [BRW_OPCODE_SHL] = {wide_shl, wide_shl},
      [BRW_OPCODE_SHR] = {wide_shr, wide_asr},
      [BRW_OPCODE_ASR] = {wide_shr, wide_asr},
      [BRW_OPCODE_ADD] = {wide_add, wide_add, wide_fadd},
      [BRW_OPCODE_MUL] = {wide_mul, wide_mul, wide_fmul},
      [BRW_OPCODE_SEL] = {wide_select, wide_select, wide_select},
      [BRW_OPCODE_MAD][FLOAT] = wide_fmad,
      [BRW_OPCODE_RNDD][FLOAT] = wide_floor,
      [BRW_OPCODE_RNDU][FLOAT] = wide_ceil,
      [BRW_OPCODE_RNDE][FLOAT] = wide_round,
      [BRW_OPCODE_RNDZ][FLOAT] = wide_trunc,
      [BRW_OPCODE_FRC][FLOAT] = wide_fract,
   };
   static eu_handler *const extremes[][2] = {
      [UNSIGNED] = {wide_umin, wide_umax},
      [SIGNED] = {wide_min, wide_max},
      [FLOAT] = {wide_fmin, wide_fmax},
   };

   const struct eu_instruction *instruction = translation->instruction;
   const unsigned condition = instruction->condition;
   if (instruction->opcode != BRW_OPCODE_SEL || !condition)
      return handlers[instruction->opcode][domain_of_type(instruction->src[0].type)];
   if (!is_ordering(condition))
      return NULL;
   return extremes[ordered_domain(translation)][condition <= BRW_CONDITIONAL_GE];
}

/* Returns where the value still is. */
static struct eu_source
write_wide(struct translation *translation, struct eu_source value)
{
   const struct eu_operand *dst = &translation->instruction->dst;
   if (dst->kind == OPERAND_NULL)
      return value;

   const struct eu_source place = region(translation, dst);
   if (value.vector < FILE_TEMPS || value.vector != last_op(translation)->dst || !value.scalar)
      unary(translation, wide_mov, value);
   last_op(translation)->dst = place.vector;
   last_op(translation)->parameter = place.scalar;
   return place;
}

static void
finish_wide(struct translation *translation, struct eu_source value, enum domain from,
            unsigned flag)
{
   const enum domain to = domain_of_type(translation->instruction->dst.type);
   if (to == FLOAT && from != FLOAT)
      value = unary(translation, from == SIGNED ? wide_i2d : wide_u2d, value);
   else if (to != FLOAT && from == FLOAT)
      value = unary(translation, to == SIGNED ? wide_d2i : wide_d2u, value);
   if (to == FLOAT && translation->instruction->saturate)
      value = unary(translation, wide_fsat, value);

   value = write_wide(translation, value);
   if (sets_flag(translation->instruction))
      compare(translation, to, value, wide_zero, flag);
}

static void
finish_narrow(struct translation *translation, struct eu_source value, enum domain from,
              unsigned flag)
{
   static eu_handler *const conversions[3][3] = {
      [UNSIGNED] = {wide_low, wide_low, wide_u2f},
      [SIGNED] = {wide_low, wide_low, wide_i2f},
      [FLOAT] = {wide_d2u32, wide_d2i32, wide_d2f},
   };
   const enum brw_reg_type type = translation->instruction->dst.type;
   const enum domain to = domain_of_type(type);
   if (brw_type_size_bytes(type) < 4 && (from == FLOAT || to == FLOAT))
      refuse(translation, "this conversion");

   const struct eu_source result = narrow(translation, conversions[from][to], value, wide_zero);
   emit_result(translation, (struct value){result, to}, flag);
}

void
translate_wide(struct translation *translation, unsigned predicate, unsigned flag)
{
   const struct eu_instruction *instruction = translation->instruction;
   const bool wide_result = is_wide(instruction->dst.type);
   const enum domain domain = domain_of_sources(translation);
   if (instruction->saturate && domain != FLOAT && !brw_type_is_float(instruction->dst.type))
      refuse(translation, "saturating 64-bit integers");

   struct eu_source src[3] = {wide_zero, wide_zero, wide_zero};
   for (unsigned i = 0; i < instruction->source_count; i++)
      src[i] = read_source(translation, i);

   if (instruction->opcode == BRW_OPCODE_CMP) {
      const struct eu_source holds =
         compare(translation, ordered_domain(translation), src[0], src[1], flag);
      if (!wide_result)
         emit_write(translation, &instruction->dst, holds);
      else if (instruction->dst.kind != OPERAND_NULL)
         write_wide(translation, widen(translation, wide_pair, holds, holds));
      return;
   }

   struct eu_source value = src[0];
   if (instruction->opcode != BRW_OPCODE_MOV) {
      eu_handler *handler = find_handler(translation);
      if (!handler)
         refuse(translation, "this operation on 64 bits");
      const bool swap = handler == wide_select && instruction->invert_predicate;
      value = emit(translation, handler, src[swap], src[!swap], src[2]);
      last_op(translation)->flag = predicate;
   }
   (wide_result ? finish_wide : finish_narrow)(translation, value, domain, flag);
}
