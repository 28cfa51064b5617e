/* SPDX-License-Identifier: MIT */

/* An instruction of any platform, taken apart. */

#pragma once

#include "compiler/brw_eu_defines.h"
#include "compiler/brw_reg_type.h"
#include "op.h"

struct brw_isa_info;

/* Any boolean function of three sources, which Mesa 25.0 does not know. */
#define OPCODE_BFN   NUM_BRW_OPCODES
#define OPCODE_COUNT (OPCODE_BFN + 1)

enum operand_kind {
   OPERAND_NULL,
   OPERAND_REGISTER,
   OPERAND_IMMEDIATE,
   OPERAND_INDIRECT,        /* one address, and a region from there */
   OPERAND_INDIRECT_BY_ROW, /* an address a row */
};

struct eu_operand {
   enum operand_kind kind;
   enum brw_reg_type type;
   uint16_t place;                  /* of the register, or of the first address */
   uint8_t vstride, width, hstride; /* in elements */
   bool negate, absolute;
   uint64_t immediate; /* or what is added to an address */
};

struct eu_instruction {
   uint32_t offset, size_B;
   unsigned opcode;  /* an enum opcode, or OPCODE_BFN */
   const char *name; /* NULL if the bytes are no instruction */

   /* If not NULL, why it cannot be executed. */
   const char *refusal;

   uint8_t exec_size, first_lane;
   bool no_mask;
   uint8_t predicate_lanes;  /* 0 for none, or how many share one: 1, or a cluster */
   bool predicate_needs_all; /* of a cluster's flags, and not any */
   bool invert_predicate;
   uint16_t flag; /* its place */

   /* A conditional modifier, or the function of math or sync. */
   uint8_t condition;
   uint8_t truth_table; /* of bfn, by a + 2 b + 4 c */
   bool saturate;
   bool writes_accumulator;

   struct eu_operand dst, src[3];
   unsigned source_count;

   unsigned grf_B; /* where the last register that it names ends */

   struct tgl_swsb mark;   /* what it waits for, and its token */
   bool is_unordered;      /* it runs in no pipe, so it needs a token */
   uint32_t synced_tokens; /* of a sync */

   int32_t jip, uip;
   struct eu_send send;
};

/* False if the code ends within the instruction. */
bool eu_decode(const struct sim_platform *platform, const struct brw_isa_info *isa,
               const uint8_t *code, uint64_t code_B, uint32_t offset,
               struct eu_instruction *instruction);

/* It is an instruction, and decoding found nothing in it that the model lacks. */
static inline bool
can_execute(const struct eu_instruction *instruction)
{
   return instruction->name && !instruction->refusal;
}

static inline bool
is_message(const struct eu_instruction *instruction)
{
   return instruction->send.exec_size != 0;
}

/* The opcodes that leave a carry, or half of a product, in the accumulator. */
static inline bool
has_second_result(unsigned opcode)
{
   return opcode == BRW_OPCODE_MACH || opcode == BRW_OPCODE_ADDC || opcode == BRW_OPCODE_SUBB;
}

static inline bool
is_wide(enum brw_reg_type type)
{
   return type != BRW_TYPE_INVALID && brw_type_size_bytes(type) == 8;
}

/* The offset of a lane's element from the start of its region. */
static inline unsigned
operand_offset_B(const struct eu_operand *operand, unsigned lane)
{
   const unsigned row = lane / operand->width, column = lane % operand->width;
   return (row * operand->vstride + column * operand->hstride) * brw_type_size_bytes(operand->type);
}
