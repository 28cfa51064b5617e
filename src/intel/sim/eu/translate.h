/* SPDX-License-Identifier: MIT */

/* Translates one instruction into ops. */

#pragma once

#include "decode.h"

/* For each of two passes of 16 lanes: the temporaries' ops, and a few that need none. */
#define MAX_INSTRUCTION_OPS (2 * (TEMP_COUNT + 2))

struct translation {
   const struct sim_platform *platform;
   const struct eu_alu *alu;
   const struct eu_instruction *instruction;

   struct eu_op ops[MAX_INSTRUCTION_OPS];
   unsigned op_count;
   const char *refusal; /* what is not implemented, if anything */

   /* The pass: its lanes among the instruction's, and the fields that enable them. */
   unsigned first, count;
   struct eu_op masked;
   unsigned temp_count;
};

/* A branch becomes an op whose caller fills in the target and the join. */
void eu_translate(struct translation *translation);

/* What a lane's bits stand for. */
enum domain {
   UNSIGNED,
   SIGNED,
   FLOAT,
};

struct value {
   struct eu_source source;
   enum domain domain;
};

static inline enum domain
domain_of_type(enum brw_reg_type type)
{
   return brw_type_is_float(type) ? FLOAT : brw_type_is_sint(type) ? SIGNED : UNSIGNED;
}

/* One pass each. The predicate and the flag are places of 16 bits. */
void translate_cmp(struct translation *translation, unsigned flag);
void translate_arithmetic(struct translation *translation, unsigned predicate, unsigned flag);
void translate_wide(struct translation *translation, unsigned predicate, unsigned flag);

/* arithmetic.c. A source of at most 32 bits, with its absolute value taken if it asks for that,
 * but not yet negated.
 */
struct eu_source read_magnitude(struct translation *translation, unsigned index);

/* Tests the instruction's condition. Sets the flag, and a result of all ones, where it holds. */
struct eu_source emit_compare(struct translation *translation, enum domain domain,
                              struct eu_source a, struct eu_source b, unsigned flag);

/* Converts and writes a result of 32 bits, and sets the flag if the instruction asks for that. */
void emit_result(struct translation *translation, struct value value, unsigned flag);

static inline bool
is_logic(unsigned opcode)
{
   return opcode == BRW_OPCODE_AND || opcode == BRW_OPCODE_OR || opcode == BRW_OPCODE_XOR ||
          opcode == BRW_OPCODE_NOT;
}

/* Greater or less, with or without equal. */
static inline bool
is_ordering(unsigned condition)
{
   return condition >= BRW_CONDITIONAL_G && condition <= BRW_CONDITIONAL_LE;
}

static inline bool
sets_flag(const struct eu_instruction *instruction)
{
   return instruction->condition && instruction->opcode != BRW_OPCODE_SEL &&
          instruction->opcode != BRW_OPCODE_CSEL && instruction->opcode != BRW_OPCODE_MATH;
}

/* operands.c. Values are 32 bits a lane: integers extended, halves widened. */

static inline struct eu_source
source_constant(uint32_t value)
{
   return (struct eu_source){FILE_ZERO, FILE_ZERO, value};
}

static inline struct eu_source
source_vector(unsigned place)
{
   return (struct eu_source){place, FILE_ZERO, 0};
}

/* Returns a value with which the translation can go on to its end. */
static inline struct eu_source
refuse(struct translation *translation, const char *what)
{
   translation->refusal = what;
   return source_constant(0);
}

/* Appends an op, and returns the temporary that it writes. */
struct eu_source emit3(struct translation *translation, enum eu_op_kind kind, struct eu_source a,
                       struct eu_source b, struct eu_source c);

static inline struct eu_source
emit2(struct translation *translation, enum eu_op_kind kind, struct eu_source a, struct eu_source b)
{
   return emit3(translation, kind, a, b, source_constant(0));
}

static inline struct eu_source
emit1(struct translation *translation, enum eu_op_kind kind, struct eu_source a)
{
   return emit2(translation, kind, a, source_constant(0));
}

static inline struct eu_op *
last_op(struct translation *translation)
{
   return &translation->ops[translation->op_count - 1];
}

/* Extends the low bits of each lane, as an integer of that type. */
struct eu_source emit_extend(struct translation *translation, struct eu_source value,
                             enum brw_reg_type type);

/* The dword that starts at that byte of each element of an indirect operand. */
struct eu_source emit_indirect(struct translation *translation, const struct eu_operand *operand,
                               unsigned byte);

/* Without its modifiers. A half stays 16 bits. */
struct eu_source emit_read(struct translation *translation, const struct eu_operand *operand);

/* Writes the low bits of each lane, and returns where the value still is. */
struct eu_source emit_write(struct translation *translation, const struct eu_operand *operand,
                            struct eu_source value);
