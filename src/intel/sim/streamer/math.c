/* SPDX-License-Identifier: MIT */

/* MI_MATH: the streamer's ALU. */

#include <inttypes.h>

#include "genxml_values.h"
#include "streamer.h"
#include "util/bitscan.h"

/* No promise is made that this lasts from one MI_MATH to the next, but mi_builder
 * never splits an operation either.
 */
struct alu {
   uint64_t source[2];
   uint64_t accumulator;
   bool carry;
};

static uint64_t *
alu_source(struct streamer *streamer, struct alu *alu, unsigned operand)
{
   if (operand != MI_ALU_SRCA && operand != MI_ALU_SRCB)
      streamer_fault(streamer, SIM_FAULT_INVALID, "operand 0x%x is not SRCA or SRCB", operand);
   return &alu->source[operand - MI_ALU_SRCA];
}

static uint64_t *
alu_gpr(struct streamer *streamer, unsigned operand)
{
   if (operand > MI_ALU_REG15)
      streamer_fault(streamer, SIM_FAULT_INVALID, "operand 0x%x is not a GPR", operand);
   return &streamer->registers.gpr[operand];
}

static uint64_t
alu_value(struct streamer *streamer, const struct alu *alu, unsigned operand)
{
   switch (operand) {
   case MI_ALU_ACCU:
      return alu->accumulator;
   case MI_ALU_ZF:
      return alu->accumulator ? 0 : UINT64_MAX;
   case MI_ALU_CF:
      return alu->carry ? UINT64_MAX : 0;
   default:
      return *alu_gpr(streamer, operand);
   }
}

static unsigned
shift_count(struct streamer *streamer, uint64_t count)
{
   if (count > 32 || !util_is_power_of_two_or_zero(count))
      streamer_fault(streamer, SIM_FAULT_INVALID, "the ALU cannot shift by %" PRIu64, count);
   return count;
}

static void
alu_operate(struct streamer *streamer, struct alu *alu, unsigned opcode)
{
   const uint64_t a = alu->source[0], b = alu->source[1];
   alu->carry = false;
   switch (opcode) {
   case MI_ALU_ADD:
      alu->carry = __builtin_add_overflow(a, b, &alu->accumulator);
      break;
   case MI_ALU_SUB:
      alu->carry = __builtin_sub_overflow(a, b, &alu->accumulator);
      break;
   case MI_ALU_AND:
      alu->accumulator = a & b;
      break;
   case MI_ALU_OR:
      alu->accumulator = a | b;
      break;
   case MI_ALU_XOR:
      alu->accumulator = a ^ b;
      break;
   case MI_ALU_SHL:
      alu->accumulator = a << shift_count(streamer, b);
      break;
   case MI_ALU_SHR:
      alu->accumulator = a >> shift_count(streamer, b);
      break;
   case MI_ALU_SAR:
      alu->accumulator = (int64_t)a >> shift_count(streamer, b);
      break;
   default:
      streamer_fault(streamer, SIM_FAULT_INVALID, "0x%x is no ALU opcode", opcode);
   }
}

static void
alu_execute(struct streamer *streamer, struct alu *alu, uint32_t word)
{
   const unsigned opcode = word >> 20, first = word >> 10 & 0x3ff, second = word & 0x3ff;
   const bool inverts =
      opcode == MI_ALU_LOADINV || opcode == MI_ALU_LOAD1 || opcode == MI_ALU_STOREINV;
   const uint64_t invert = inverts ? UINT64_MAX : 0;

   switch (opcode) {
   case MI_ALU_NOOP:
   case MI_ALU_FENCE_RD:
      break;
   case MI_ALU_FENCE_WR:
      streamer_complete_stores(streamer);
      break;
   case MI_ALU_LOAD:
   case MI_ALU_LOADINV:
      *alu_source(streamer, alu, first) = alu_value(streamer, alu, second) ^ invert;
      break;
   case MI_ALU_LOAD0:
   case MI_ALU_LOAD1:
      *alu_source(streamer, alu, first) = invert;
      break;
   case MI_ALU_STORE:
   case MI_ALU_STOREINV:
      *alu_gpr(streamer, first) = alu_value(streamer, alu, second) ^ invert;
      break;
   case MI_ALU_LOADIND:
      *alu_gpr(streamer, first) = streamer_load(streamer, alu_value(streamer, alu, second), 8);
      break;
   case MI_ALU_STOREIND:
      streamer_store(streamer, alu_value(streamer, alu, first), *alu_gpr(streamer, second), 8);
      break;
   default:
      alu_operate(streamer, alu, opcode);
   }
}

void
mi_math(struct streamer *streamer, const struct command *command)
{
   struct alu alu = {0};
   streamer->kernels->counters.maths++;
   for (unsigned i = 1; i < command->length; i++)
      alu_execute(streamer, &alu, command->dwords[i]);
}
