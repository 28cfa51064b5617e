/* SPDX-License-Identifier: MIT */

/* One command of a batch, as genxml describes it. */

#pragma once

#include "decoder/intel_decoder.h"

/* The commands that we do more with than list their fields. */
enum instruction_kind {
   INSTRUCTION_OTHER,
   INSTRUCTION_UNKNOWN,
   INSTRUCTION_TRUNCATED,
   INSTRUCTION_NOOP,
   INSTRUCTION_JUMP,
   INSTRUCTION_END,
   INSTRUCTION_WAIT,
   INSTRUCTION_MATH,
   INSTRUCTION_LOAD_IMMEDIATE,
   INSTRUCTION_LOAD_REGISTER,
   INSTRUCTION_LOAD_MEMORY,
   INSTRUCTION_STORE_IMMEDIATE,
   INSTRUCTION_STORE_REGISTER,
   INSTRUCTION_COPY,
   INSTRUCTION_ATOMIC,
   INSTRUCTION_PIPE_CONTROL,
   INSTRUCTION_BASE_ADDRESS,
   INSTRUCTION_WALKER,
};

#define GPR_COUNT 16

/* "Operation" of a walker, and "Post Sync Operation" of a PIPE_CONTROL. */
#define POST_SYNC_WRITE 1

struct instruction {
   const uint32_t *dwords;
   const struct intel_group *group; /* NULL if unknown */
   uint32_t length;                 /* a run of zeros is one long MI_NOOP */
   enum instruction_kind kind;
};

struct instruction_set {
   struct intel_device_info devinfo;
   struct intel_spec *spec;
   enum intel_engine_class engine;

   /* By the top half of a header, since Mesa's lookup tries every command. */
   struct opcode_entry *opcodes;
};

/* Replaces a PCI ID that Mesa lacks by one of the same IP version. Returns NULL, or why the
 * device's commands cannot be decoded.
 */
const char *find_known_device(uint32_t *pci_id, uint32_t ip_version);

/* False if Mesa does not know the device. Engines are named as in dumps. */
bool open_instruction_set(struct instruction_set *set, uint32_t pci_id, const char *engine);
void close_instruction_set(struct instruction_set *set);

/* At least one dword must be available, and no more are read. */
struct instruction decode_instruction(struct instruction_set *set, const uint32_t *dwords,
                                      uint32_t available);

/* Of the command that starts with this dword. */
const char *header_name(struct instruction_set *set, uint32_t header);
const char *instruction_name(const struct instruction *instruction);

/* The first field of that name, in nested structs too; 0 if there is none.
 * Addresses and offsets are in bytes, and cut to 48 bits.
 */
uint64_t field(const struct instruction *instruction, const char *name);

uint64_t jump_address(const struct instruction *jump);

/* Whether the streamer may go on to the next command. */
bool falls_through(const struct instruction *instruction);
