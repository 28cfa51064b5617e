/* SPDX-License-Identifier: MIT */

#include "instruction.h"

#include "base/fail.h"
#include "common/intel_gem.h"

struct opcode_entry {
   bool looked_up;
   enum instruction_kind kind;
   const struct intel_group *group;
};

static const char *const kind_names[] = {
   [INSTRUCTION_NOOP] = "MI_NOOP",
   [INSTRUCTION_JUMP] = "MI_BATCH_BUFFER_START",
   [INSTRUCTION_END] = "MI_BATCH_BUFFER_END",
   [INSTRUCTION_WAIT] = "MI_SEMAPHORE_WAIT",
   [INSTRUCTION_MATH] = "MI_MATH",
   [INSTRUCTION_LOAD_IMMEDIATE] = "MI_LOAD_REGISTER_IMM",
   [INSTRUCTION_LOAD_REGISTER] = "MI_LOAD_REGISTER_REG",
   [INSTRUCTION_LOAD_MEMORY] = "MI_LOAD_REGISTER_MEM",
   [INSTRUCTION_STORE_IMMEDIATE] = "MI_STORE_DATA_IMM",
   [INSTRUCTION_STORE_REGISTER] = "MI_STORE_REGISTER_MEM",
   [INSTRUCTION_COPY] = "MI_COPY_MEM_MEM",
   [INSTRUCTION_ATOMIC] = "MI_ATOMIC",
   [INSTRUCTION_PIPE_CONTROL] = "PIPE_CONTROL",
   [INSTRUCTION_BASE_ADDRESS] = "STATE_BASE_ADDRESS",
   [INSTRUCTION_WALKER] = "COMPUTE_WALKER",
};

static bool
is_among(uint32_t pci_id, const uint16_t *list, size_t count)
{
   for (size_t i = 0; i < count; i++) {
      if (list[i] == pci_id)
         return true;
   }
   return false;
}

/* Asked about any other device, Mesa prints a warning of its own. */
static bool
is_known_device(uint32_t pci_id)
{
   static const uint16_t known[] = {
#define CHIPSET(id, ...) id,
#include "pci_ids/iris_pci_ids.h"
#undef CHIPSET
   };
   return is_among(pci_id, known, ARRAY_SIZE(known));
}

/* Those that Mesa's older drivers have. */
static bool
is_before_gfx8(uint32_t pci_id)
{
   static const uint16_t known[] = {
#define CHIPSET(id, ...) id,
#include "pci_ids/crocus_pci_ids.h"
#include "pci_ids/i915_pci_ids.h"
#undef CHIPSET
   };
   return is_among(pci_id, known, ARRAY_SIZE(known));
}

/* A device that Mesa knows, by the major number of its IP version; or 0. */
static uint32_t
stand_in_for(uint32_t ip_version)
{
   switch (ip_version / 100) {
   case 12:
      return 0x56a0; /* DG2 */
   case 20:
      return 0xe20b; /* BMG */
   case 30:
      return 0xb080; /* PTL */
   default:
      return 0;
   }
}

const char *
find_known_device(uint32_t *pci_id, uint32_t ip_version)
{
   static const char too_old[] = "its GPU is older than gfx12.5: use aubinator_error_decode";
   struct intel_device_info devinfo;

   if (is_known_device(*pci_id) && intel_get_device_info_for_build((int)*pci_id, &devinfo))
      return devinfo.verx10 < 125 ? too_old : NULL;
   if (is_before_gfx8(*pci_id) || (ip_version && ip_version < 1250))
      return too_old;

   if (!ip_version)
      return "its PCI ID is not that of an Intel GPU that Mesa knows";

   *pci_id = stand_in_for(ip_version);
   return *pci_id ? NULL : "its GPU's IP version is none of 12, 20 and 30";
}

bool
open_instruction_set(struct instruction_set *set, uint32_t pci_id, const char *engine)
{
   if (!is_known_device(pci_id) || !intel_get_device_info_for_build((int)pci_id, &set->devinfo))
      return false;

   set->spec = allocated(intel_spec_load(&set->devinfo));
   set->opcodes = ALLOCATE(struct opcode_entry, 1 << 16);
   /* A compute engine's commands are among the render engine's. */
   set->engine = *engine == 'b'   ? INTEL_ENGINE_CLASS_COPY
                 : *engine == 'v' ? INTEL_ENGINE_CLASS_VIDEO
                                  : INTEL_ENGINE_CLASS_RENDER;
   return true;
}

void
close_instruction_set(struct instruction_set *set)
{
   intel_spec_destroy(set->spec);
   free(set->opcodes);
}

static const struct opcode_entry *
find_opcode(struct instruction_set *set, const uint32_t *header)
{
   struct opcode_entry *opcode = &set->opcodes[*header >> 16];
   if (opcode->looked_up)
      return opcode;

   opcode->looked_up = true;
   opcode->group = intel_spec_find_instruction(set->spec, set->engine, header);
   opcode->kind = opcode->group ? INSTRUCTION_OTHER : INSTRUCTION_UNKNOWN;
   for (unsigned kind = 0; opcode->group && kind < ARRAY_SIZE(kind_names); kind++) {
      if (kind_names[kind] && strcmp(kind_names[kind], opcode->group->name) == 0)
         opcode->kind = kind;
   }
   return opcode;
}

struct instruction
decode_instruction(struct instruction_set *set, const uint32_t *dwords, uint32_t available)
{
   const struct opcode_entry *opcode = find_opcode(set, dwords);
   const int length = intel_group_get_length(opcode->group, dwords);
   struct instruction instruction = {dwords, opcode->group, MAX2(length, 1), opcode->kind};

   if (length < 1) {
      instruction.group = NULL;
      instruction.kind = INSTRUCTION_UNKNOWN;
   } else if (instruction.length > available) {
      instruction.length = available;
      instruction.kind = INSTRUCTION_TRUNCATED;
   }
   while (dwords[0] == 0 && instruction.length < available && dwords[instruction.length] == 0)
      instruction.length++;
   return instruction;
}

const char *
header_name(struct instruction_set *set, uint32_t header)
{
   const struct intel_group *group = find_opcode(set, &header)->group;
   return group ? group->name : "UNKNOWN";
}

const char *
instruction_name(const struct instruction *instruction)
{
   return instruction->group ? instruction->group->name : "UNKNOWN";
}

/* Adds the field's place within nested structs to *start_bit. */
static const struct intel_field *
find_field(const struct intel_group *group, const char *name, unsigned *start_bit)
{
   for (const struct intel_field *member = group->fields; member; member = member->next) {
      const struct intel_field *found = NULL;
      if (member->name && strcmp(member->name, name) == 0)
         found = member;
      else if (member->type.kind == INTEL_TYPE_STRUCT)
         found = find_field(member->type.intel_struct, name, start_bit);

      if (found) {
         *start_bit += member->start;
         return found;
      }
   }
   return NULL;
}

uint64_t
field(const struct instruction *instruction, const char *name)
{
   unsigned start_bit = 0;
   const struct intel_field *found =
      instruction->group ? find_field(instruction->group, name, &start_bit) : NULL;
   const unsigned index = start_bit / 32, shift = start_bit % 32;
   if (!found || index >= instruction->length)
      return 0;

   uint64_t bits = instruction->dwords[index];
   if (index + 1 < instruction->length)
      bits |= (uint64_t)instruction->dwords[index + 1] << 32;
   bits = bits >> shift & BITFIELD64_MASK(MIN2(found->end - found->start + 1, 64));

   const bool in_bytes =
      found->type.kind == INTEL_TYPE_ADDRESS || found->type.kind == INTEL_TYPE_OFFSET;
   return in_bytes ? intel_48b_address(bits << shift) : bits;
}

uint64_t
jump_address(const struct instruction *jump)
{
   return field(jump, "Batch Buffer Start Address");
}

bool
falls_through(const struct instruction *instruction)
{
   if (instruction->kind == INSTRUCTION_JUMP) {
      return field(instruction, "Predication Enable") ||
             field(instruction, "Second Level Batch Buffer");
   }
   return instruction->kind != INSTRUCTION_END && instruction->kind != INSTRUCTION_TRUNCATED;
}
