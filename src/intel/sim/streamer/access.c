/* SPDX-License-Identifier: MIT */

/* The streamer's loads, stores and atomics. */

#include <inttypes.h>

#include "streamer.h"
#include "util/u_math.h"

enum atomic_operation {
   ATOMIC_AND = 1,
   ATOMIC_OR,
   ATOMIC_XOR,
   ATOMIC_MOVE,
   ATOMIC_INC,
   ATOMIC_DEC,
   ATOMIC_ADD,
   ATOMIC_SUB,
   ATOMIC_RSUB,
   ATOMIC_IMAX,
   ATOMIC_IMIN,
   ATOMIC_UMAX,
   ATOMIC_UMIN,
   ATOMIC_CMP_WR,
   ATOMIC_PREDEC,
   ATOMIC_QWORD = 0x20, /* added to any of those */
};

/* Where MI_ATOMIC finds operands that are not inline, and leaves the old value. */
#define ATOMIC_OPERAND1_GPR 0
#define ATOMIC_OPERAND2_GPR 2
#define ATOMIC_RESULT_GPR   4

_Noreturn static void
refuse_access(struct streamer *streamer, uint64_t address, uint64_t size_B, bool write)
{
   struct sim_fault why = {0};
   buffers_explain(&streamer->memory->buffers, &why, write ? "write" : "read", address, size_B,
                   NULL);
   streamer->fault.address = address;
   streamer_fault(streamer, SIM_FAULT_ACCESS, "%s", why.message);
}

static struct piece
translate(struct streamer *streamer, uint64_t address, unsigned size_B)
{
   const struct memory *memory = streamer->memory;
   struct piece piece;
   address &= ADDRESS_MASK;
   const char *error = sparse_translate(&memory->buffers, &memory->trtt, address, size_B, &piece);
   if (error) {
      streamer->fault.address = address;
      streamer_fault(streamer, SIM_FAULT_ACCESS, "0x%" PRIx64 " %s", address, error);
   }
   return piece;
}

uint64_t
streamer_translate(struct streamer *streamer, uint64_t address)
{
   const struct piece piece = translate(streamer, address, 4);
   if (piece.is_null) {
      streamer->fault.address = piece.address;
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED,
                     "signalling through 0x%" PRIx64 ", which has no memory, is not implemented",
                     piece.address);
   }
   return piece.address;
}

/* A qword that runs from one tile into the next. Any other such access is misaligned. */
static bool
is_split(const struct piece *piece, unsigned size_B)
{
   return size_B == 8 && piece->size_B == 4;
}

void
streamer_check_alignment(struct streamer *streamer, uint64_t address, unsigned size_B)
{
   if (address % size_B) {
      streamer->fault.address = address;
      streamer_fault(streamer, SIM_FAULT_ACCESS, "0x%" PRIx64 " is not %s-aligned", address,
                     size_B == 8 ? "qword" : "dword");
   }
}

const struct region *
streamer_region(struct streamer *streamer, uint64_t address, uint64_t size_B, bool write)
{
   const struct region *region = buffers_find(&streamer->memory->buffers, address, size_B);
   if (!region || (write && region->buffer.read_only) ||
       (!region->buffer.map && !streamer->options->executor))
      refuse_access(streamer, address, size_B, write);

   streamer_check_alignment(streamer, address, 4);
   return region;
}

void *
streamer_host_memory(struct streamer *streamer, uint64_t address, uint64_t size_B)
{
   const struct region *region = streamer_region(streamer, address, size_B, false);
   if (!region->buffer.map)
      refuse_access(streamer, address, size_B, false);
   return region_pointer(region, address);
}

void
streamer_check_executor(struct streamer *streamer, const char *error)
{
   if (error)
      streamer_fault(streamer, SIM_FAULT_HOST, "%s", error);
}

static void
check_flushed(struct streamer *streamer, const struct region *region, uint64_t address)
{
   const bool incoherent = streamer->options->incoherent_streamer;
   const struct sim_kernel *writer =
      memory_hidden_writer(streamer->memory, region, address, incoherent ? CACHE_MEMORY : CACHE_L3);
   if (!writer)
      return;

   streamer->fault.address = address;
   streamer_fault(streamer, SIM_FAULT_MISSING_FLUSH,
                  "missing flush: it reads 0x%" PRIx64 " in %s, which kernel %s wrote, with no "
                  "flush of the %s between",
                  address, region->buffer.name, writer->name,
                  incoherent ? "data cache" : "data port");
}

uint64_t
streamer_load(struct streamer *streamer, uint64_t address, unsigned size_B)
{
   const struct piece piece = translate(streamer, address, size_B);
   if (is_split(&piece, size_B))
      return streamer_load(streamer, address, 4) | streamer_load(streamer, address + 4, 4) << 32;
   if (piece.is_null)
      return 0;

   address = piece.address;
   const struct region *region = streamer_region(streamer, address, size_B, false);
   streamer_check_load(streamer, address, size_B);
   uint64_t value = 0;
   if (!region->buffer.map) {
      struct sim_executor *executor = streamer->options->executor;
      streamer_check_executor(streamer, executor->load(executor, address, &value, size_B));
      return value;
   }

   for (unsigned offset = 0; offset < size_B; offset += 4)
      check_flushed(streamer, region, address + offset);
   return memory_load(region, address, size_B);
}

void
streamer_store(struct streamer *streamer, uint64_t address, uint64_t value, unsigned size_B)
{
   const struct piece piece = translate(streamer, address, size_B);
   if (is_split(&piece, size_B)) {
      streamer_store(streamer, address, (uint32_t)value, 4);
      streamer_store(streamer, address + 4, value >> 32, 4);
      return;
   }
   if (piece.is_null)
      return;

   address = piece.address;
   const struct region *region = streamer_region(streamer, address, size_B, true);
   streamer_note_store(streamer, address, size_B);
   if (!region->buffer.map) {
      struct sim_executor *executor = streamer->options->executor;
      streamer_check_executor(streamer, executor->store(executor, address, &value, size_B));
      return;
   }

   memory_store(region, address, value, size_B);
}

void
mi_store_data_imm(struct streamer *streamer, const struct command *command)
{
   const uint64_t address = FIELD(command, MI_STORE_DATA_IMM, Address);
   const uint32_t *data = &command->dwords[3];
   const bool qword = FIELD(command, MI_STORE_DATA_IMM, StoreQword);
   const unsigned dwords = command->length - 3;
   if (qword && dwords % 2)
      streamer_fault(streamer, SIM_FAULT_INVALID, "%u dwords do not make whole qwords", dwords);
   if (qword)
      streamer_check_alignment(streamer, address, 8);

   for (uint64_t i = 0; i < dwords; i += qword ? 2 : 1) {
      const uint64_t value = data[i] | (qword ? (uint64_t)data[i + 1] << 32 : 0);
      streamer_store(streamer, address + 4 * i, value, qword ? 8 : 4);
   }
   if (FIELD(command, MI_STORE_DATA_IMM, ForceWriteCompletionCheck))
      streamer_complete_stores(streamer);
}

void
mi_copy_mem_mem(struct streamer *streamer, const struct command *command)
{
   const uint64_t from = FIELD(command, MI_COPY_MEM_MEM, SourceMemoryAddress) & ADDRESS_MASK;
   const uint64_t to = FIELD(command, MI_COPY_MEM_MEM, DestinationMemoryAddress) & ADDRESS_MASK;
   struct sim_executor *executor = streamer->options->executor;

   if (executor && executor->copy && !streamer_region(streamer, from, 4, false)->buffer.map &&
       !streamer_region(streamer, to, 4, true)->buffer.map)
      streamer_check_executor(streamer, executor->copy(executor, to, from));
   else
      streamer_store(streamer, to, streamer_load(streamer, from, 4), 4);
}

static uint64_t
atomic_operand(struct streamer *streamer, const struct command *command, unsigned index)
{
   if (!FIELD(command, MI_ATOMIC, InlineData))
      return streamer->registers.gpr[index ? ATOMIC_OPERAND2_GPR : ATOMIC_OPERAND1_GPR];
   if (command->length < 11)
      streamer_fault(streamer, SIM_FAULT_INVALID, "inline data takes 11 dwords");

   /* The two operands' dwords alternate. */
   return command->dwords[3 + index] | (uint64_t)command->dwords[5 + index] << 32;
}

void
mi_atomic(struct streamer *streamer, const struct command *command)
{
   const unsigned opcode = FIELD(command, MI_ATOMIC, ATOMICOPCODE);
   const unsigned operation = opcode & ~ATOMIC_QWORD, bits = opcode & ATOMIC_QWORD ? 64 : 32;
   if (operation < ATOMIC_AND || operation > ATOMIC_PREDEC)
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "opcode 0x%x is not implemented", opcode);
   if (32u << FIELD(command, MI_ATOMIC, DataSize) != bits)
      streamer_fault(streamer, SIM_FAULT_INVALID, "its data size is not its opcode's");

   const uint64_t address = FIELD(command, MI_ATOMIC, MemoryAddress);
   const uint64_t old = streamer_load(streamer, address, bits / 8);
   const uint64_t a = atomic_operand(streamer, command, 0) & BITFIELD64_MASK(bits);
   const bool below = util_sign_extend(old, bits) < util_sign_extend(a, bits);
   const uint64_t results[] = {
      [ATOMIC_AND] = old & a,
      [ATOMIC_OR] = old | a,
      [ATOMIC_XOR] = old ^ a,
      [ATOMIC_MOVE] = a,
      [ATOMIC_INC] = old + 1,
      [ATOMIC_DEC] = old - 1,
      [ATOMIC_ADD] = old + a,
      [ATOMIC_SUB] = old - a,
      [ATOMIC_RSUB] = a - old,
      [ATOMIC_IMAX] = below ? a : old,
      [ATOMIC_IMIN] = below ? old : a,
      [ATOMIC_UMAX] = MAX2(old, a),
      [ATOMIC_UMIN] = MIN2(old, a),
      [ATOMIC_CMP_WR] = old == a ? atomic_operand(streamer, command, 1) : old,
      [ATOMIC_PREDEC] = old - 1,
   };
   const uint64_t result = results[operation] & BITFIELD64_MASK(bits);
   streamer_store(streamer, address, result, bits / 8);

   if (FIELD(command, MI_ATOMIC, ReturnDataControl)) {
      uint64_t *gpr = &streamer->registers.gpr[ATOMIC_RESULT_GPR];
      *gpr = (*gpr & ~BITFIELD64_MASK(bits)) | (operation == ATOMIC_PREDEC ? result : old);
   }
}
