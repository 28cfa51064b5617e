/* SPDX-License-Identifier: MIT */

/* What EU instructions are translated into. An op works on up to 16 lanes of 32
 * bits. Regions, narrow types and modifiers take ops of their own, so the common
 * instruction is one op that has nothing left to decide.
 */

#pragma once

#include "base/registers.h"
#include "compiler/brw_eu_defines.h"
#include "message.h"

#define OP_LANES  16
#define OP_SPAN_B (OP_LANES * 4)

#define ACCUMULATORS 4

/* No instruction needs more temporaries. */
#define TEMP_COUNT 32

/* A thread's registers are one array of bytes, which ops index. An op may touch
 * a whole span, so the end of the GRF is padded.
 */
enum {
   FILE_GRF_B = MAX_REGISTERS * MAX_REGISTER_B,
   FILE_ZERO = FILE_GRF_B + OP_SPAN_B,
   FILE_ACCUMULATOR = FILE_ZERO + OP_SPAN_B,
   FILE_ADDRESS = FILE_ACCUMULATOR + ACCUMULATORS * MAX_REGISTER_B,
   FILE_SCALAR = FILE_ADDRESS + OP_SPAN_B,
   FILE_FLAGS = FILE_SCALAR + OP_SPAN_B,
   FILE_TEMP_PREDICATE = FILE_FLAGS + 16,
   FILE_TEMP_FLAG = FILE_TEMP_PREDICATE + 4,
   FILE_ALL_LANES = FILE_TEMP_FLAG + 4,
   FILE_ENABLED = FILE_ALL_LANES + 4,
   FILE_STATE = FILE_FLAGS + 40,
   FILE_CONTROL = FILE_STATE + 16,
   FILE_TEMPS = FILE_FLAGS + OP_SPAN_B,
   FILE_B = FILE_TEMPS + (TEMP_COUNT + 1) * OP_SPAN_B,
};

/* A lane's value is the OR of the three. Those not meant are zero, or point at zeros. */
struct eu_source {
   uint16_t vector; /* a dword a lane */
   uint16_t scalar; /* one dword for all */
   uint32_t constant;
};

struct eu_op;

/* Returns the op to go on with, or NULL if the thread's turn is over. */
typedef const struct eu_op *eu_handler(struct eu_thread *thread, const struct eu_op *op);

struct eu_op {
   eu_handler *run;

   /* Its lanes are (enabled & (predicate ^ invert)) >> shift & lanes. */
   uint16_t enabled, predicate; /* places of 16 bits */
   uint16_t invert, lanes;
   uint8_t shift;

   uint8_t parameter;
   uint16_t dst;
   uint16_t flag; /* what a comparison writes, or a selection reads */
   bool warned;   /* of a race */

   union {
      struct {
         struct eu_source src[3];
         uint8_t table[OP_LANES];
      };
      struct {
         int32_t distance; /* in ops */
         uint32_t join;    /* where lanes are parked, or taken from */

         /* What the jump adds to the thread's counts; see struct eu_position. */
         int32_t instructions, lanes;
      } branch;
      struct eu_send {
         uint32_t desc, ex_desc;
         uint16_t desc_place, ex_desc_place; /* if not 0, in the address register */
         uint16_t src0, src1;
         uint8_t sfid, exec_size, first_lane, src1_length;
         uint8_t ordinal; /* among the kernel's messages */
         bool ex_bso, eot, has_dst;
         bool gathers;    /* src0 lists the payload's registers */
         uint32_t offset; /* in the kernel */

         uint64_t unread_dwords; /* of a reply to one lane; known only if races are sought */
      } send;
      const char *refusal;
      _Atomic uint64_t *runs;
   };
};

/* A message's lengths, in registers. */

static inline unsigned
eu_src0_length(uint32_t desc)
{
   return GET_BITS(desc, 28, 25);
}

static inline unsigned
eu_src1_length(const struct eu_send *send, uint32_t ex_desc)
{
   return send->gathers ? 0 : send->ex_bso ? send->src1_length : GET_BITS(ex_desc, 10, 6);
}

static inline unsigned
eu_dst_length(uint32_t desc)
{
   return GET_BITS(desc, 24, 20);
}

/* clang-format off */

/* Each maps its sources a, b and c to a result, lane by lane. See alu.c. */
#define EU_LANEWISE_OPS(X)                                                                        \
   X(mov) X(and) X(or) X(xor) X(shl) X(shr) X(asr) X(add) X(sub) X(add3) X(add_sub) X(mul) X(mad) \
   X(abs) X(min) X(max) X(umin) X(umax) X(mul_high) X(umul_high) X(extract) X(uextract)           \
   X(fadd) X(fsub) X(fmul) X(fmad) X(fmin) X(fmax) X(fsat) X(rcp) X(sqrt) X(floor) X(ceil)        \
   X(round) X(trunc) X(i2f) X(u2f) X(f2i) X(f2u) X(h2f) X(f2h) X(bfn)

/* Each sets the flag, and a result of all ones, where "a OP b" differs from c. */
#define EU_COMPARISON_OPS(X) X(eq) X(gt) X(ugt) X(feq) X(fgt) X(fge)

#define EU_MOVEMENT_OPS(X)                                                                       \
   X(select) X(constants) X(gather) X(widen) X(indirect) X(spread) X(deposit) X(narrow) X(scatter)

/* Rare enough to take a lane at a time. See scalar.c. */
#define EU_SCALAR_OPS(X)                                                                        \
   X(cbit) X(lzd) X(fbl) X(fbh) X(ufbh) X(bfrev) X(bfe) X(ubfe) X(bfi1) X(bfi2) X(rol) X(ror)   \
   X(add_sat) X(log) X(exp) X(rsq) X(sin) X(cos)

enum eu_op_kind {
#define X(name) OP_##name,
   EU_LANEWISE_OPS(X) EU_COMPARISON_OPS(X) EU_MOVEMENT_OPS(X) EU_SCALAR_OPS(X)
#undef X
   OP_KIND_COUNT,
};

/* clang-format on */

/* The parameter of add_sat. The second bit of each pair is for the second source. */
enum {
   SAT_SIGNED_SOURCE = 1 << 0,
   SAT_NEGATE_SOURCE = 1 << 2,
   SAT_SIGNED_RESULT = 1 << 4,
};

/* For at most 8 lanes, and for 16. */
struct eu_alu {
   eu_handler *handlers[OP_KIND_COUNT][2];
};

/* alu.c, built once for each. */
extern const struct eu_alu eu_alu_avx2, eu_alu_portable;

/* scalar.c */
extern eu_handler *const eu_scalar_handlers[OP_KIND_COUNT];
eu_handler eu_op_check_indirect;

/* control.c */
eu_handler eu_op_leave, eu_op_join, eu_op_while, eu_op_reduce_flag, eu_op_set_float_mode,
   eu_op_wait_for_barrier, eu_op_refuse, eu_op_report_hazard, eu_op_count;

/* send.c */
eu_handler eu_op_send;

/* The parameter of eu_op_reduce_flag: the base-2 logarithm of a cluster's lanes, and this. */
#define REDUCE_ALL 0x80
