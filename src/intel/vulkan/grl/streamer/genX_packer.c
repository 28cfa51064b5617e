/* SPDX-License-Identifier: MIT */

/* Packs commands with genxml and mi_builder. Compiled for each generation. */

#include "streamer_private.h"

#include "common/intel_gem.h"
#include "genxml/gen_macros.h"
#include "util/macros.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the hooks of genxml and mi_builder */
#define __gen_address_type                                     uint64_t
#define __gen_user_data                                        struct grl_cs
#define __gen_address_offset(address, offset)                  ((address) + (offset))
#define __gen_combine_address(cs, location, address, low_bits) ((address) + (low_bits))
#define __gen_get_batch_dwords                                 grl_cs_emit
#define __gen_get_batch_address(cs, location) \
   (cs)->batch->driver->address((cs)->batch, (const uint32_t *)(location))
/* NOLINTEND(bugprone-reserved-identifier) */

/* grlc allocates registers, and registers.c places fences, with jumps in mind. */
#define MI_BUILDER_NUM_ALLOC_GPRS  0
#define MI_BUILDER_RAW_MEM_FENCING 0

#include "genxml/genX_pack.h"

#include "common/mi_builder.h"

static_assert(GRL_CS_MAX_COMMAND_DWORDS == 1 + MI_BUILDER_MAX_MATH_DWORDS, "MI_MATH is longest");
static_assert(GRL_CS_GT == COMPARE_SAD_GREATER_THAN_SDD && GRL_CS_NE == COMPARE_SAD_NOT_EQUAL_SDD,
              "comparisons are in the semaphore's order");

#define pack(cs, command, location, name) \
   mi_builder_pack(&(struct { struct grl_cs *user_data; }){cs}, GENX(command), location, name)
#define emit(cs, command, name) pack(cs, command, grl_cs_emit(cs, GENX(command##_length)), name)

static void
pack_immediates(struct grl_cs *cs)
{
   const unsigned length = 1 + 2 * cs->immediate_count;
   uint32_t *dw = grl_cs_emit(cs, length);
   pack(cs, MI_LOAD_REGISTER_IMM, dw, lri)
   {
      lri.DWordLength = length - GENX(MI_LOAD_REGISTER_IMM_length_bias);
      lri.AddCSMMIOStartOffset = true;
   }
   for (unsigned i = 0; i < cs->immediate_count; i++) {
      dw[1 + 2 * i] = mi_adjust_reg_num(cs->immediates[i].offset).num;
      dw[2 + 2 * i] = cs->immediates[i].value;
   }
}

static uint32_t
alu(uint32_t opcode, uint32_t operand1, uint32_t operand2)
{
   const struct GENX(MI_MATH_ALU_INSTRUCTION) instruction = {
      .ALUOpcode = opcode,
      .Operand1 = operand1,
      .Operand2 = operand2,
   };
   uint32_t word;
   GENX(MI_MATH_ALU_INSTRUCTION_pack)(NULL, &word, &instruction);
   return word;
}

static void
emit_math(struct grl_cs *cs, const uint32_t *words, unsigned count)
{
   uint32_t *dw = grl_cs_emit(cs, 1 + count);
   pack(cs, MI_MATH, dw, math)
   {
      math.DWordLength = 1 + count - GENX(MI_MATH_length_bias);
      math.MOCS = cs->batch->mocs;
   }
   memcpy(dw + 1, words, count * sizeof(*words));
}

static uint32_t
load_source(uint32_t source, unsigned operand)
{
   if (operand == GRL_CS_ZERO || operand == GRL_CS_ONES)
      return alu(operand == GRL_CS_ONES ? MI_ALU_LOAD1 : MI_ALU_LOAD0, source, 0);
   return alu(MI_ALU_LOAD, source, operand);
}

static void
pack_math(struct grl_cs *cs)
{
   static const struct {
      uint16_t opcode, store, kept;
   } forms[] = {
      [GRL_CS_GE] = {MI_ALU_SUB, MI_ALU_STOREINV, MI_ALU_CF},
      [GRL_CS_LT] = {MI_ALU_SUB, MI_ALU_STORE, MI_ALU_CF},
      [GRL_CS_EQ] = {MI_ALU_SUB, MI_ALU_STORE, MI_ALU_ZF},
      [GRL_CS_NE] = {MI_ALU_SUB, MI_ALU_STOREINV, MI_ALU_ZF},
      [GRL_CS_ADD] = {MI_ALU_ADD, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_SUB] = {MI_ALU_SUB, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_AND] = {MI_ALU_AND, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_OR] = {MI_ALU_OR, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_XOR] = {MI_ALU_XOR, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_SHL] = {MI_ALU_SHL, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_SHR] = {MI_ALU_SHR, MI_ALU_STORE, MI_ALU_ACCU},
      [GRL_CS_LOAD] = {MI_ALU_ADD, MI_ALU_LOADIND, MI_ALU_ACCU},
      [GRL_CS_STORE] = {MI_ALU_ADD, MI_ALU_STOREIND, MI_ALU_ACCU},
   };

   uint32_t words[GRL_CS_MAX_COMMAND_DWORDS - 1];
   unsigned count = 0;
   for (unsigned i = 0; i < cs->step_count; i++) {
      const struct grl_cs_step step = cs->steps[i];
      const bool loads = step.op == GRL_CS_LOAD, stores = step.op == GRL_CS_STORE;
      assert(forms[step.op].opcode);

      /* A step stays within one command. */
      if (count + 4 + (loads || stores) > ARRAY_SIZE(words)) {
         emit_math(cs, words, count);
         count = 0;
      }
      words[count++] = load_source(MI_ALU_SRCA, step.a);
      words[count++] = load_source(MI_ALU_SRCB, step.b);
      words[count++] = alu(forms[step.op].opcode, 0, 0);
      words[count++] = stores ? alu(forms[step.op].store, forms[step.op].kept, step.result)
                              : alu(forms[step.op].store, step.result, forms[step.op].kept);

      /* As mi_load_mem64_offset() and mi_store_mem64_offset() end. */
      if (loads || stores)
         words[count++] = alu(stores ? MI_ALU_FENCE_WR : MI_ALU_FENCE_RD, 0, 0);
   }
   if (count)
      emit_math(cs, words, count);
}

static struct mi_value
to_mi_value(struct grl_cs_value value)
{
   if (value.kind == GRL_CS_HOST)
      return mi_imm(value.bits);
   if (value.kind == GRL_CS_REGISTER)
      return mi_reg32(value.bits);
   return value.size_B == 8 ? mi_mem64(intel_48b_address(value.bits))
                            : mi_mem32(intel_48b_address(value.bits));
}

static void
pack_copy(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from)
{
   struct mi_builder b;
   mi_builder_init(&b, cs->batch->devinfo, cs);
   mi_builder_set_mocs(&b, cs->batch->mocs);
   mi_builder_set_write_check(&b, true);
   mi_store(&b, to_mi_value(to), to_mi_value(from));
}

static void
pack_atomic(struct grl_cs *cs, enum grl_cs_atomic op, bool returns, uint64_t address,
            struct grl_cs_value operand, uint32_t size_B)
{
#define OPCODES(name) [GRL_CS_ATOMIC_##name] = { MI_ATOMIC_OP_##name, MI_ATOMIC_OP_##name##8B }
   static const uint8_t opcodes[][2] = {
      OPCODES(AND), OPCODES(OR),  OPCODES(XOR),  OPCODES(MOVE), OPCODES(INC),  OPCODES(DEC),
      OPCODES(ADD), OPCODES(SUB), OPCODES(IMAX), OPCODES(IMIN), OPCODES(UMAX), OPCODES(UMIN),
   };
   const bool is_inline =
      operand.kind == GRL_CS_HOST && op != GRL_CS_ATOMIC_INC && op != GRL_CS_ATOMIC_DEC;
   const unsigned length = is_inline ? 11 : GENX(MI_ATOMIC_length);

   uint32_t *dw = grl_cs_emit(cs, length);
   memset(dw, 0, length * sizeof(*dw));
   pack(cs, MI_ATOMIC, dw, atomic)
   {
      atomic.DWordLength = length - GENX(MI_ATOMIC_length_bias);
      atomic.ATOMICOPCODE = opcodes[op][size_B == 8];
      atomic.DataSize = size_B == 8 ? MI_ATOMIC_QWORD : MI_ATOMIC_DWORD;
      atomic.ReturnDataControl = returns;
      atomic.CSSTALL = returns;
      atomic.InlineData = is_inline;
      atomic.MemoryAddress = intel_48b_address(address);
   }

   /* genxml does not pack these. The dwords of a second operand lie between. */
   if (is_inline) {
      dw[3] = operand.bits;
      dw[5] = size_B == 8 ? operand.bits >> 32 : 0;
   }
}

static void
pack_fence(struct grl_cs *cs)
{
#if GFX_VER >= 20
   emit(cs, MI_MEM_FENCE, fence)
   {
      fence.FenceType = FENCE_TYPE_MI_WRITE;
   }
#else
   const uint32_t word = alu(MI_ALU_FENCE_WR, 0, 0);
   emit_math(cs, &word, 1);
#endif
}

static void
pack_semaphore(struct grl_cs *cs, uint64_t address, enum grl_cs_operator comparison, uint32_t value)
{
   emit(cs, MI_SEMAPHORE_WAIT, wait)
   {
      wait.WaitMode = PollingMode;
      wait.CompareOperation = comparison;
      wait.SemaphoreDataDword = value;
      wait.SemaphoreAddress = intel_48b_address(address);
   }
}

static void
pack_predicate(struct grl_cs *cs)
{
   emit(cs, MI_PREDICATE, predicate)
   {
      predicate.LoadOperation = LOAD_LOADINV;
      predicate.CombineOperation = COMBINE_SET;
      predicate.CompareOperation = COMPARE_SRCS_EQUAL;
   }
}

static void
pack_mark(struct grl_cs *cs, uint32_t mark)
{
   emit(cs, MI_NOOP, noop)
   {
      noop.IdentificationNumber = mark;
   }
}

static uint32_t *
set_predicate(struct grl_cs *cs, uint32_t *location, uint32_t mode)
{
   pack(cs, MI_SET_PREDICATE, location, set)
   {
      set.PredicateEnable = mode;
   }
   return location;
}

/* As mi_goto_if(), but in one piece, so that the driver's jump to its next
 * buffer cannot land under the predicate.
 */
static uint32_t *
pack_jump(struct grl_cs *cs, bool predicated, uint64_t address)
{
   uint32_t *dw = grl_cs_emit(cs, GENX(MI_BATCH_BUFFER_START_length) + 2 * predicated);
   if (predicated) {
      set_predicate(cs, dw++, NOOPOnResultClear);
      set_predicate(cs, dw + GENX(MI_BATCH_BUFFER_START_length), NOOPNever);
   }
   pack(cs, MI_BATCH_BUFFER_START, dw, start)
   {
      start.PredicationEnable = predicated;
      start.AddressSpaceIndicator = ASI_PPGTT;
      start.BatchBufferStartAddress = intel_48b_address(address);
   }
   return dw + GENX(MI_BATCH_BUFFER_START_BatchBufferStartAddress_start) / 32;
}

static uint32_t *
pack_label(struct grl_cs *cs)
{
   return set_predicate(cs, grl_cs_emit(cs, GENX(MI_SET_PREDICATE_length)), NOOPNever);
}

const struct grl_cs_packer genX(grl_cs_packer) = {
   .immediates = pack_immediates,
   .math = pack_math,
   .copy = pack_copy,
   .atomic = pack_atomic,
   .fence = pack_fence,
   .semaphore = pack_semaphore,
   .predicate = pack_predicate,
   .mark = pack_mark,
   .jump = pack_jump,
   .label = pack_label,
   .reorders_loads = GFX_VER >= 20,
};
