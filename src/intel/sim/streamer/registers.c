/* SPDX-License-Identifier: MIT */

/* The streamer's registers, its ALU and its predicate. */

#include <inttypes.h>

#include "streamer.h"
#include "util/hash_table.h"

#define __gen_address_type                                    uint64_t
#define __gen_user_data                                       void
#define __gen_combine_address(data, location, address, delta) ((address) + (delta))
#include "genxml/gen125_pack.h"

/* The render engine's offsets. */
#define MMIO_BASE              0x2000
#define MMIO_TIMESTAMP         0x2358
#define MMIO_PREDICATE_SOURCES 0x2400
#define MMIO_PREDICATE_RESULT  0x2418
#define MMIO_DISPATCH_DIMS     0x2500
#define MMIO_GPRS              0x2600

/* NULL if it has no effect here and was never written. */
static void *
find_register(struct streamer *streamer, uint32_t offset)
{
   struct sim_registers *registers = &streamer->registers;
   struct trtt_registers *trtt = &streamer->memory->trtt.registers;
   const bool renders = streamer->engine == SIM_ENGINE_RENDER;
   const struct {
      uint32_t offset, size_B;
      void *data;
   } ranges[] = {
      {MMIO_GPRS, sizeof(registers->gpr), registers->gpr},
      {MMIO_DISPATCH_DIMS, sizeof(registers->dispatch_dim), registers->dispatch_dim},
      {MMIO_PREDICATE_SOURCES, sizeof(registers->predicate_source), registers->predicate_source},
      {MMIO_PREDICATE_RESULT, sizeof(registers->predicate_result), &registers->predicate_result},
      {renders ? GFX125_GFX_TRTT_CR_num : GFX125_COMP_CTX0_TRTT_CR_num, sizeof(*trtt), trtt},
   };
   for (unsigned i = 0; i < ARRAY_SIZE(ranges); i++) {
      if (offset - ranges[i].offset < ranges[i].size_B)
         return (char *)ranges[i].data + (offset - ranges[i].offset);
   }
   return _mesa_hash_table_u64_search(streamer->other_registers, offset);
}

static uint32_t
read_register(struct streamer *streamer, uint32_t offset, bool relative)
{
   offset += relative ? MMIO_BASE : 0;
   if ((offset & ~4u) == MMIO_TIMESTAMP)
      return sim_timestamp(streamer->options->platform) >> (offset & 4 ? 32 : 0);

   const void *data = find_register(streamer, offset);
   if (!data)
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "register 0x%x is not implemented", offset);

   uint32_t value;
   memcpy(&value, data, sizeof(value));
   return value;
}

uint32_t
streamer_read_register(struct streamer *streamer, uint32_t offset)
{
   return read_register(streamer, offset, false);
}

static void
write_register(struct streamer *streamer, uint32_t offset, bool relative, uint32_t value)
{
   offset += relative ? MMIO_BASE : 0;

   /* There is no table of compression to invalidate, so that is done at once. */
   if (offset == GFX125_GFX_CCS_AUX_INV_num || offset == GFX125_COMPCS0_CCS_AUX_INV_num)
      value = 0;

   void *data = find_register(streamer, offset);
   if (!data) {
      data = ralloc(streamer, uint32_t);
      if (!data)
         streamer_fault(streamer, SIM_FAULT_HOST, "out of memory");
      _mesa_hash_table_u64_insert(streamer->other_registers, offset, data);
   }
   memcpy(data, &value, sizeof(value));
}

void
mi_load_register_imm(struct streamer *streamer, const struct command *command)
{
   if (command->length % 2 == 0)
      streamer_fault(streamer, SIM_FAULT_INVALID, "a register has no value");
   if (FIELD(command, MI_LOAD_REGISTER_IMM, ByteWriteDisables))
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "byte masks are not implemented");

   const bool relative = FIELD(command, MI_LOAD_REGISTER_IMM, AddCSMMIOStartOffset);
   for (struct command pair = *command; pair.length > 1; pair.dwords += 2, pair.length -= 2) {
      write_register(streamer, FIELD(&pair, MI_LOAD_REGISTER_IMM, RegisterOffset), relative,
                     FIELD(&pair, MI_LOAD_REGISTER_IMM, DataDWord));
   }
}

void
mi_load_register_reg(struct streamer *streamer, const struct command *command)
{
   const uint32_t value =
      read_register(streamer, FIELD(command, MI_LOAD_REGISTER_REG, SourceRegisterAddress),
                    FIELD(command, MI_LOAD_REGISTER_REG, AddCSMMIOStartOffsetSource));
   write_register(streamer, FIELD(command, MI_LOAD_REGISTER_REG, DestinationRegisterAddress),
                  FIELD(command, MI_LOAD_REGISTER_REG, AddCSMMIOStartOffsetDestination), value);
}

void
mi_load_register_mem(struct streamer *streamer, const struct command *command)
{
   streamer->wait_counters->read_backs += streamer->walker_unread;
   streamer->walker_unread = false;

   const uint32_t value =
      streamer_load(streamer, FIELD(command, MI_LOAD_REGISTER_MEM, MemoryAddress), 4);
   write_register(streamer, FIELD(command, MI_LOAD_REGISTER_MEM, RegisterAddress),
                  FIELD(command, MI_LOAD_REGISTER_MEM, AddCSMMIOStartOffset), value);
}

void
mi_store_register_mem(struct streamer *streamer, const struct command *command)
{
   if (FIELD(command, MI_STORE_REGISTER_MEM, PredicateEnable) &&
       !(streamer->registers.predicate_result & 1))
      return;

   const uint32_t value =
      read_register(streamer, FIELD(command, MI_STORE_REGISTER_MEM, RegisterAddress),
                    FIELD(command, MI_STORE_REGISTER_MEM, AddCSMMIOStartOffset));
   streamer_store(streamer, FIELD(command, MI_STORE_REGISTER_MEM, MemoryAddress), value, 4);
}

void
mi_predicate(struct streamer *streamer, const struct command *command)
{
   struct sim_registers *registers = &streamer->registers;
   streamer->kernels->counters.predicates++;

   const unsigned compare = FIELD(command, MI_PREDICATE, CompareOperation);
   if (compare == COMPARE_DELTAS_EQUAL)
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "DELTAS_EQUAL is not implemented");

   const bool equal = registers->predicate_source[0] == registers->predicate_source[1];
   const bool compared = compare == COMPARE_SRCS_EQUAL ? equal : compare == COMPARE_TRUE;
   const bool old = registers->predicate_result & 1;
   const bool combined[] = {
      [COMBINE_SET] = compared,
      [COMBINE_AND] = old && compared,
      [COMBINE_OR] = old || compared,
      [COMBINE_XOR] = old != compared,
   };

   const unsigned load = FIELD(command, MI_PREDICATE, LoadOperation);
   if (load != LOAD_KEEP) {
      registers->predicate_result =
         combined[FIELD(command, MI_PREDICATE, CombineOperation)] != (load == LOAD_LOADINV);
   }
}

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
