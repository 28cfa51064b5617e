/* SPDX-License-Identifier: MIT */

/* Preloaded into intel_error_decode, this replaces libigt's batch decoder,
 * which knows few gfx12.5 commands and reads their payloads as commands.
 */

#include "base/fail.h"
#include "operands.h"

struct intel_decode {
   struct instruction_set set;
   const uint32_t *dwords;
   uint32_t address; /* igt passes the low half only */
   uint32_t count;
   uint32_t head;
};

PUBLIC struct intel_decode *intel_decode_context_alloc(uint32_t pci_id);
PUBLIC void intel_decode_set_batch_pointer(struct intel_decode *context, void *data,
                                           uint32_t address, int count);
PUBLIC void intel_decode_set_head_tail(struct intel_decode *context, uint32_t head, uint32_t tail);
PUBLIC void intel_decode(struct intel_decode *context);

struct intel_decode *
intel_decode_context_alloc(uint32_t pci_id)
{
   struct intel_decode *context = ALLOCATE(struct intel_decode, 1);
   if (!open_instruction_set(&context->set, pci_id, "rcs0"))
      fail("Mesa's decoder does not know the device 0x%04x", pci_id);
   return context;
}

void
intel_decode_set_batch_pointer(struct intel_decode *context, void *data, uint32_t address,
                               int count)
{
   context->dwords = data;
   context->address = address;
   context->count = MAX2(count, 0);
}

void
intel_decode_set_head_tail(struct intel_decode *context, uint32_t head, UNUSED uint32_t tail)
{
   context->head = head;
}

/* In igt's columns. */
static void
print_dword(const struct intel_decode *context, uint32_t index)
{
   const uint32_t address = context->address + index * 4;
   printf("0x%08x: %4s 0x%08x:", address, address == context->head ? "HEAD" : "",
          context->dwords[index]);
}

static void
print_instruction(const struct intel_decode *context, uint32_t index,
                  const struct instruction *instruction)
{
   print_dword(context, index);
   printf(" %s ", instruction_name(instruction));
   print_operands(stdout, instruction, "; ");
   putchar('\n');

   for (uint32_t i = 1; i < instruction->length && instruction->kind != INSTRUCTION_NOOP; i++) {
      print_dword(context, index + i);
      printf("    dword %u\n", i);
   }
}

void
intel_decode(struct intel_decode *context)
{
   /* A file that does not name its device gets no context. */
   if (!context)
      return;

   uint32_t furthest_target = 0;
   for (uint32_t index = 0; index < context->count;) {
      const struct instruction instruction =
         decode_instruction(&context->set, &context->dwords[index], context->count - index);
      print_instruction(context, index, &instruction);
      index += instruction.length;

      if (instruction.kind == INSTRUCTION_JUMP) {
         const uint32_t target = ((uint32_t)jump_address(&instruction) - context->address) / 4;
         if (target < context->count)
            furthest_target = MAX2(furthest_target, target);
      } else if (instruction.kind == INSTRUCTION_END && furthest_target < index) {
         break;
      }
   }
}
