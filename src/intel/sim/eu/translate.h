/* SPDX-License-Identifier: MIT */

/* Translates one instruction into ops. */

#pragma once

#include "decode.h"

/* For each of two passes of 16 lanes: the temporaries' ops, and a few that need none. */
#define MAX_INSTRUCTION_OPS (2 * (TEMP_COUNT + 2))

struct translation {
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

/* arithmetic.c. One pass each. The predicate and the flag are places of 16 bits. */
void translate_cmp(struct translation *translation, unsigned flag);
void translate_arithmetic(struct translation *translation, unsigned predicate, unsigned flag);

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

/* Without its modifiers. A half stays 16 bits. */
struct eu_source emit_read(struct translation *translation, const struct eu_operand *operand);

/* Writes the low bits of each lane, and returns where the value still is. */
struct eu_source emit_write(struct translation *translation, const struct eu_operand *operand,
                            struct eu_source value);
