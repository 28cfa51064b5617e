/* SPDX-License-Identifier: MIT */

/* What each instruction that computes a value means, in ops. */

#include "translate.h"

#include "util/u_math.h"

#define SIGN_BIT 0x80000000u

static bool
may_be_negative(const struct eu_operand *operand)
{
   if (operand->kind == OPERAND_IMMEDIATE && !brw_type_is_vector_imm(operand->type)) {
      return brw_type_is_sint(operand->type) &&
             operand->immediate >> (brw_type_size_bits(operand->type) - 1) & 1;
   }
   return operand->negate || (brw_type_is_sint(operand->type) && !operand->absolute);
}

static bool
may_exceed_int(const struct eu_operand *operand)
{
   return operand->type == BRW_TYPE_UD &&
          (operand->kind != OPERAND_IMMEDIATE || operand->immediate > INT32_MAX);
}

static enum domain
domain_of_sources(const struct eu_instruction *instruction)
{
   if (brw_type_is_float(instruction->src[0].type))
      return FLOAT;
   for (unsigned i = 0; i < instruction->source_count; i++) {
      if (may_be_negative(&instruction->src[i]))
         return SIGNED;
   }
   return UNSIGNED;
}

/* The domain in which the first two sources are ordered as the numbers that they are. */
static enum domain
ordered_domain(struct translation *translation)
{
   const struct eu_operand *src = translation->instruction->src;
   const enum domain domain = domain_of_sources(translation->instruction);
   if (domain == SIGNED && (may_exceed_int(&src[0]) || may_exceed_int(&src[1])))
      refuse(translation, "ordering signed against unsigned dwords");
   return domain;
}

struct eu_source
read_magnitude(struct translation *translation, unsigned index)
{
   const struct eu_operand *operand = &translation->instruction->src[index];
   struct eu_source value = emit_read(translation, operand);
   if (operand->type == BRW_TYPE_HF)
      value = emit1(translation, OP_h2f, value);
   if (operand->absolute && brw_type_is_float(operand->type))
      return emit2(translation, OP_and, value, source_constant(~SIGN_BIT));
   return operand->absolute && brw_type_is_sint(operand->type) ? emit1(translation, OP_abs, value)
                                                               : value;
}

static struct eu_source
read_source(struct translation *translation, unsigned index)
{
   const struct eu_operand *operand = &translation->instruction->src[index];
   const struct eu_source value = read_magnitude(translation, index);
   if (!operand->negate)
      return value;
   if (brw_type_is_float(operand->type))
      return emit2(translation, OP_xor, value, source_constant(SIGN_BIT));
   if (is_logic(translation->instruction->opcode))
      return emit2(translation, OP_xor, value, source_constant(UINT32_MAX));
   return emit2(translation, OP_sub, source_constant(0), value);
}

static struct eu_source
apply(struct translation *translation, enum eu_op_kind kind)
{
   struct eu_source src[3] = {source_constant(0), source_constant(0), source_constant(0)};
   for (unsigned i = 0; i < translation->instruction->source_count; i++)
      src[i] = read_source(translation, i);
   return emit3(translation, kind, src[0], src[1], src[2]);
}

/* Subtracts a negated source, which saves an op. */
static struct eu_source
add(struct translation *translation, enum eu_op_kind plain, enum eu_op_kind subtracting)
{
   const unsigned count = translation->instruction->source_count;
   unsigned negated = 0;
   while (negated < count && !translation->instruction->src[negated].negate)
      negated++;
   if (negated == count)
      return apply(translation, plain);

   struct eu_source src[3] = {source_constant(0), source_constant(0), source_constant(0)};
   for (unsigned i = 0; i < count - 1; i++)
      src[i] = read_source(translation, i + (i >= negated));
   src[count - 1] = read_magnitude(translation, negated);
   return emit3(translation, subtracting, src[0], src[1], src[2]);
}

static struct value
add_saturated(struct translation *translation)
{
   const struct eu_instruction *instruction = translation->instruction;
   const bool signed_result = brw_type_is_sint(instruction->dst.type);
   unsigned parameter = signed_result ? SAT_SIGNED_RESULT : 0;
   for (unsigned i = 0; i < 2; i++) {
      const struct eu_operand *operand = &instruction->src[i];
      parameter |=
         (brw_type_is_sint(operand->type) && !operand->absolute ? SAT_SIGNED_SOURCE << i : 0) |
         (operand->negate ? SAT_NEGATE_SOURCE << i : 0);
   }

   const struct eu_source a = read_magnitude(translation, 0), b = read_magnitude(translation, 1);
   const struct eu_source sum = emit2(translation, OP_add_sat, a, b);
   last_op(translation)->parameter = parameter;
   return (struct value){sum, signed_result ? SIGNED : UNSIGNED};
}

struct eu_source
emit_compare(struct translation *translation, enum domain domain, struct eu_source a,
             struct eu_source b, unsigned flag)
{
   const unsigned condition = translation->instruction->condition;
   const bool less = condition == BRW_CONDITIONAL_L || condition == BRW_CONDITIONAL_LE;
   const bool or_equal = condition == BRW_CONDITIONAL_GE || condition == BRW_CONDITIONAL_LE;
   enum eu_op_kind kind;
   bool swap = less, invert = false;

   if (condition == BRW_CONDITIONAL_EQ || condition == BRW_CONDITIONAL_NEQ) {
      kind = domain == FLOAT ? OP_feq : OP_eq;
      invert = condition == BRW_CONDITIONAL_NEQ;
   } else if (!is_ordering(condition)) {
      return refuse(translation, "this condition");
   } else if (domain == FLOAT) {
      kind = or_equal ? OP_fge : OP_fgt;
   } else {
      kind = domain == SIGNED ? OP_gt : OP_ugt;
      swap = less != or_equal;
      invert = or_equal;
   }

   const struct eu_source result = emit3(translation, kind, swap ? b : a, swap ? a : b,
                                         source_constant(invert ? UINT32_MAX : 0));
   last_op(translation)->flag = flag;
   return result;
}

static struct eu_source
select_by_flag(struct translation *translation, unsigned flag, bool invert)
{
   const struct eu_source a = read_source(translation, 0), b = read_source(translation, 1);
   const struct eu_source result = emit2(translation, OP_select, invert ? b : a, invert ? a : b);
   last_op(translation)->flag = flag;
   return result;
}

static struct eu_source
min_or_max(struct translation *translation)
{
   static const enum eu_op_kind kinds[][2] = {
      [UNSIGNED] = {OP_umin, OP_umax},
      [SIGNED] = {OP_min, OP_max},
      [FLOAT] = {OP_fmin, OP_fmax},
   };
   const unsigned condition = translation->instruction->condition;
   if (!is_ordering(condition))
      return refuse(translation, "this condition");
   return apply(translation, kinds[ordered_domain(translation)][condition <= BRW_CONDITIONAL_GE]);
}

static void
set_accumulator(struct translation *translation, struct eu_source value)
{
   const struct eu_operand accumulator = {
      OPERAND_REGISTER,
      BRW_TYPE_UD,
      FILE_ACCUMULATOR +
         translation->instruction->first_lane * 4 % translation->platform->register_B,
      .vstride = 1,
      .width = 1,
   };
   if (translation->instruction->writes_accumulator)
      emit_write(translation, &accumulator, value);
}

/* mach finishes the product that a mul began in the accumulator. The compiler
 * gives both the same sources, so it is computed afresh.
 */
static struct eu_source
with_accumulator(struct translation *translation, enum domain domain)
{
   const struct eu_source a = read_source(translation, 0), b = read_source(translation, 1);
   const unsigned opcode = translation->instruction->opcode;
   if (opcode == BRW_OPCODE_MACH) {
      set_accumulator(translation, emit2(translation, OP_mul, a, b));
      return emit2(translation, domain == SIGNED ? OP_mul_high : OP_umul_high, a, b);
   }

   /* a + b carries if b > ~a, and a - b borrows if b > a. */
   const bool adds = opcode == BRW_OPCODE_ADDC;
   const struct eu_source carry =
      emit2(translation, OP_ugt, b, adds ? emit2(translation, OP_xor, a, source_constant(~0u)) : a);
   last_op(translation)->flag = FILE_TEMP_FLAG;
   set_accumulator(translation, emit2(translation, OP_and, carry, source_constant(1)));
   return emit2(translation, adds ? OP_add : OP_sub, a, b);
}

static struct eu_source
average(struct translation *translation, enum eu_op_kind shift)
{
   const struct eu_source a = read_source(translation, 0), b = read_source(translation, 1);
   const struct eu_source either = emit2(translation, OP_or, a, b);
   const struct eu_source half_of_one =
      emit2(translation, shift, emit2(translation, OP_xor, a, b), source_constant(1));
   return emit2(translation, OP_sub, either, half_of_one);
}

static struct eu_source
compute_integer(struct translation *translation, enum domain domain)
{
   /* By whether the first source is signed. Mesa's lowering of isub_sat relies on
    * shr bringing in the sign of such a source.
    */
   static const enum eu_op_kind kinds[OPCODE_COUNT][2] = {
      [BRW_OPCODE_AND] = {OP_and, OP_and},       [BRW_OPCODE_OR] = {OP_or, OP_or},
      [BRW_OPCODE_XOR] = {OP_xor, OP_xor},       [BRW_OPCODE_SHL] = {OP_shl, OP_shl},
      [BRW_OPCODE_SHR] = {OP_shr, OP_asr},       [BRW_OPCODE_ASR] = {OP_shr, OP_asr},
      [BRW_OPCODE_MUL] = {OP_mul, OP_mul},       [BRW_OPCODE_MAD] = {OP_mad, OP_mad},
      [BRW_OPCODE_CBIT] = {OP_cbit, OP_cbit},    [BRW_OPCODE_LZD] = {OP_lzd, OP_lzd},
      [BRW_OPCODE_FBL] = {OP_fbl, OP_fbl},       [BRW_OPCODE_FBH] = {OP_ufbh, OP_fbh},
      [BRW_OPCODE_BFREV] = {OP_bfrev, OP_bfrev}, [BRW_OPCODE_BFE] = {OP_ubfe, OP_bfe},
      [BRW_OPCODE_BFI1] = {OP_bfi1, OP_bfi1},    [BRW_OPCODE_BFI2] = {OP_bfi2, OP_bfi2},
   };
   const struct eu_instruction *instruction = translation->instruction;
   const enum brw_reg_type type = instruction->src[0].type;

   switch (instruction->opcode) {
   case BRW_OPCODE_NOT:
      return emit2(translation, OP_xor, read_source(translation, 0), source_constant(UINT32_MAX));
   case BRW_OPCODE_ADD:
      return add(translation, OP_add, OP_sub);
   case BRW_OPCODE_ADD3:
      return add(translation, OP_add3, OP_add_sub);
   case OPCODE_BFN: {
      const struct eu_source result = apply(translation, OP_bfn);
      last_op(translation)->parameter = instruction->truth_table;
      return result;
   }
   case BRW_OPCODE_AVG:
      return average(translation, domain == SIGNED ? OP_asr : OP_shr);
   case BRW_OPCODE_MACH:
   case BRW_OPCODE_ADDC:
   case BRW_OPCODE_SUBB:
      return with_accumulator(translation, domain);
   case BRW_OPCODE_ROL:
   case BRW_OPCODE_ROR:
      if (brw_type_size_bytes(type) != 4)
         return refuse(translation, "this type");
      return apply(translation, instruction->opcode == BRW_OPCODE_ROL ? OP_rol : OP_ror);
   default: {
      const enum eu_op_kind kind = kinds[instruction->opcode][brw_type_is_sint(type)];
      return kind ? apply(translation, kind) : refuse(translation, "this opcode on integers");
   }
   }
}

static struct eu_source
compute_float(struct translation *translation)
{
   static const enum eu_op_kind kinds[OPCODE_COUNT] = {
      [BRW_OPCODE_MUL] = OP_fmul,  [BRW_OPCODE_MAD] = OP_fmad,   [BRW_OPCODE_RNDD] = OP_floor,
      [BRW_OPCODE_RNDU] = OP_ceil, [BRW_OPCODE_RNDE] = OP_round, [BRW_OPCODE_RNDZ] = OP_trunc,
   };
   static const enum eu_op_kind functions[16] = {
      [BRW_MATH_FUNCTION_INV] = OP_rcp, [BRW_MATH_FUNCTION_SQRT] = OP_sqrt,
      [BRW_MATH_FUNCTION_RSQ] = OP_rsq, [BRW_MATH_FUNCTION_LOG] = OP_log,
      [BRW_MATH_FUNCTION_EXP] = OP_exp, [BRW_MATH_FUNCTION_SIN] = OP_sin,
      [BRW_MATH_FUNCTION_COS] = OP_cos,
   };
   const struct eu_instruction *instruction = translation->instruction;
   if (instruction->opcode == BRW_OPCODE_ADD)
      return add(translation, OP_fadd, OP_fsub);
   if (instruction->opcode == BRW_OPCODE_FRC) {
      const struct eu_source x = read_source(translation, 0);
      return emit2(translation, OP_fsub, x, emit1(translation, OP_floor, x));
   }

   const enum eu_op_kind kind = instruction->opcode == BRW_OPCODE_MATH
                                   ? functions[instruction->condition]
                                   : kinds[instruction->opcode];
   return kind ? apply(translation, kind) : refuse(translation, "this operation on floats");
}

/* Whether 32 bits hold its integer result before it is saturated. */
static bool
cannot_overflow(const struct eu_instruction *instruction)
{
   if (instruction->opcode == BRW_OPCODE_MOV || instruction->opcode == BRW_OPCODE_SEL)
      return true;
   return (instruction->opcode == BRW_OPCODE_ADD || instruction->opcode == BRW_OPCODE_MUL) &&
          brw_type_size_bytes(instruction->src[0].type) < 4 &&
          brw_type_size_bytes(instruction->src[1].type) < 4;
}

/* The predicate is that of a sel, which chooses and does not mask. */
static struct value
compute(struct translation *translation, unsigned predicate)
{
   const struct eu_instruction *instruction = translation->instruction;
   struct value value = {.domain = domain_of_sources(instruction)};
   for (unsigned i = 1; i < instruction->source_count; i++) {
      if (brw_type_is_float(instruction->src[i].type) != (value.domain == FLOAT))
         refuse(translation, "mixing integers and floats");
   }

   if (instruction->saturate && value.domain != FLOAT && !cannot_overflow(instruction)) {
      if (instruction->opcode == BRW_OPCODE_ADD)
         return add_saturated(translation);
      refuse(translation, "saturating this opcode");
   }

   if (instruction->opcode == BRW_OPCODE_MOV) {
      value.source = read_source(translation, 0);
   } else if (instruction->opcode == BRW_OPCODE_SEL) {
      value.source = instruction->condition
                        ? min_or_max(translation)
                        : select_by_flag(translation, predicate, instruction->invert_predicate);
   } else if (instruction->opcode == BRW_OPCODE_CSEL) {
      emit_compare(translation, domain_of_type(instruction->src[2].type),
                   read_source(translation, 2), source_constant(0), FILE_TEMP_FLAG);
      value.source = select_by_flag(translation, FILE_TEMP_FLAG, false);
   } else {
      value.source = value.domain == FLOAT ? compute_float(translation)
                                           : compute_integer(translation, value.domain);
   }
   return value;
}

static struct eu_source
clamp_integer(struct translation *translation, struct value value, enum brw_reg_type type)
{
   const unsigned bits = brw_type_size_bits(type);
   const bool is_signed = brw_type_is_sint(type);
   const uint32_t highest = BITFIELD_MASK(bits - is_signed);
   if (value.domain == UNSIGNED)
      return emit2(translation, OP_umin, value.source, source_constant(highest));

   const struct eu_source raised =
      emit2(translation, OP_max, value.source, source_constant(is_signed ? ~highest : 0));
   return emit2(translation, OP_min, raised, source_constant(MIN2(highest, INT32_MAX)));
}

static struct eu_source
convert(struct translation *translation, struct value value)
{
   const enum brw_reg_type type = translation->instruction->dst.type;
   const enum domain domain = domain_of_type(type);
   bool saturate = translation->instruction->saturate;

   if (domain == FLOAT) {
      struct eu_source result = value.source;
      if (value.domain != FLOAT)
         result = emit1(translation, value.domain == SIGNED ? OP_i2f : OP_u2f, result);
      if (saturate)
         result = emit1(translation, OP_fsat, result);
      return type == BRW_TYPE_HF ? emit1(translation, OP_f2h, result) : result;
   }

   if (value.domain == FLOAT) {
      value = (struct value){emit1(translation, domain == SIGNED ? OP_f2i : OP_f2u, value.source),
                             domain};
      saturate = brw_type_size_bytes(type) < 4;
   }
   return saturate ? clamp_integer(translation, value, type) : value.source;
}

void
translate_cmp(struct translation *translation, unsigned flag)
{
   const struct eu_instruction *instruction = translation->instruction;
   const enum domain domain = is_ordering(instruction->condition) ? ordered_domain(translation)
                                                                  : domain_of_sources(instruction);
   const struct eu_source a = read_source(translation, 0), b = read_source(translation, 1);
   emit_write(translation, &instruction->dst, emit_compare(translation, domain, a, b, flag));
}

void
emit_result(struct translation *translation, struct value value, unsigned flag)
{
   const struct eu_instruction *instruction = translation->instruction;
   const enum brw_reg_type type = instruction->dst.type;
   struct eu_source result = convert(translation, value);

   /* The write may overwrite a source. */
   if (sets_flag(instruction) && instruction->dst.kind != OPERAND_NULL &&
       result.vector < FILE_TEMPS)
      result = emit1(translation, OP_mov, result);
   result = emit_write(translation, &instruction->dst, result);

   if (sets_flag(instruction)) {
      result = type == BRW_TYPE_HF ? emit1(translation, OP_h2f, result)
                                   : emit_extend(translation, result, type);
      emit_compare(translation, domain_of_type(type), result, source_constant(0), flag);
   }
}

void
translate_arithmetic(struct translation *translation, unsigned predicate, unsigned flag)
{
   const struct eu_instruction *instruction = translation->instruction;
   if (instruction->writes_accumulator && !has_second_result(instruction->opcode))
      refuse(translation, "an implicit write to the accumulator");
   emit_result(translation, compute(translation, predicate), flag);
}
