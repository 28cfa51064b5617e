/* SPDX-License-Identifier: MIT */

/* The streamer's registers, and the commands that move and compare them. */

#include "genxml_values.h"
#include "streamer.h"
#include "util/hash_table.h"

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
   if (FIELD(command, MI_STORE_REGISTER_MEM, PredicateEnable) && !streamer_predicate(streamer))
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
   const bool old = streamer_predicate(streamer);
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
