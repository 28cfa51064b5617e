/* SPDX-License-Identifier: MIT */

#include "operands.h"

#include <inttypes.h>

#include "base/fail.h"

#define RENDER_ENGINE_BASE     0x2000
#define FIRST_PREDICATE_SOURCE 0x2400
#define PREDICATE_RESULT       0x2418
#define FIRST_DIMENSION        0x2500
#define FIRST_GPR              0x2600

/* An engine-relative register is named as the render engine's. */
static void
print_register(FILE *out, const struct instruction *instruction, uint32_t offset, bool relative)
{
   offset += relative ? RENDER_ENGINE_BASE : 0;

   /* Mesa's table cannot be asked for 0. */
   const struct intel_group *known =
      offset ? intel_spec_find_register(instruction->group->spec, offset) : NULL;

   if (offset - FIRST_GPR < GPR_COUNT * 8)
      fprintf(out, "REG%u.%s", (offset - FIRST_GPR) / 8, offset % 8 ? "hi" : "lo");
   else if (offset - FIRST_DIMENSION < 3 * 4)
      fprintf(out, "DISPATCHDIM_%c", "XYZ"[(offset - FIRST_DIMENSION) / 4]);
   else if (offset == PREDICATE_RESULT)
      fputs("PREDICATE_RESULT", out);
   else if (offset - FIRST_PREDICATE_SOURCE < 2 * 8)
      fprintf(out, "PREDICATE_SRC%u.%s", (offset - FIRST_PREDICATE_SOURCE) / 8,
              offset % 8 ? "hi" : "lo");
   else if (known)
      fputs(known->name, out);
   else
      fprintf(out, "register(0x%x)", offset);
}

static void
print_register_field(FILE *out, const struct instruction *instruction, const char *name,
                     const char *relative)
{
   print_register(out, instruction, field(instruction, name), field(instruction, relative));
}

static void
print_immediate_loads(FILE *out, const struct instruction *instruction, const char *separator)
{
   const bool relative = field(instruction, "Add CS MMIO Start Offset");

   for (uint32_t i = 1; i + 1 < instruction->length; i += 2) {
      fputs(i > 1 ? separator : "", out);
      print_register(out, instruction, instruction->dwords[i] & BITFIELD_RANGE(2, 21), relative);
      fprintf(out, " = 0x%x", instruction->dwords[i + 1]);
   }
}

/* Those that are not zero, but for the header's. */
static void
print_fields(FILE *out, const struct intel_group *group, const uint32_t *dwords, int first_bit,
             const char **before)
{
   struct intel_field_iterator member;
   intel_field_iterator_init(&member, group, dwords, first_bit, false);

   while (intel_field_iterator_next(&member)) {
      if (member.field->type.kind == INTEL_TYPE_STRUCT) {
         print_fields(out, member.struct_desc, &dwords[member.start_bit / 32],
                      member.start_bit % 32, before);
      } else if (member.raw_value && *member.name && !intel_field_is_header(member.field) &&
                 member.field != group->dword_length_field) {
         fprintf(out, "%s%s", *before, member.name);
         if (member.field->type.kind != INTEL_TYPE_BOOL)
            fprintf(out, ": %s", member.value);
         *before = ", ";
      }
   }
}

static void
print_all_fields(FILE *out, const struct instruction *instruction)
{
   /* Mesa reads a nested struct to its end, however short the command says it is. */
   const uint32_t padding = 256;
   uint32_t *copy = ALLOCATE(uint32_t, instruction->length + padding);
   memcpy(copy, instruction->dwords, instruction->length * sizeof(uint32_t));

   const char *before = "";
   print_fields(out, instruction->group, copy, 0, &before);
   free(copy);
}

const char *
wait_operator(const struct instruction *wait)
{
   static const char *const operators[8] = {">", ">=", "<", "<=", "==", "!=", "?", "?"};
   return operators[field(wait, "Compare Operation") % ARRAY_SIZE(operators)];
}

bool
wait_is_over(const struct instruction *wait, uint32_t found)
{
   const uint32_t wanted = field(wait, "Semaphore Data Dword");
   const bool results[8] = {
      (found > wanted), found >= wanted, (found < wanted),
      found <= wanted,  found == wanted, found != wanted,
   };
   return results[field(wait, "Compare Operation") % ARRAY_SIZE(results)];
}

static void
print_walker(FILE *out, const struct instruction *walker, const char *separator)
{
   if (field(walker, "Predicate Enable"))
      fputs("if (PREDICATE_RESULT) ", out);
   if (field(walker, "Indirect Parameter Enable")) {
      fputs("DISPATCHDIM", out);
   } else {
      fprintf(out, "%" PRIu64 " x %" PRIu64 " x %" PRIu64,
              field(walker, "Thread Group ID X Dimension"),
              field(walker, "Thread Group ID Y Dimension"),
              field(walker, "Thread Group ID Z Dimension"));
   }
   fprintf(out, " groups of %" PRIu64 " SIMD%u threads, kernel at +0x%" PRIx64,
           field(walker, "Number of Threads in GPGPU Thread Group"),
           8u << field(walker, "SIMD Size"), field(walker, "Kernel Start Pointer"));

   const uint64_t operation = field(walker, "Operation");
   const uint64_t address = field(walker, "Destination Address");
   if (operation == POST_SYNC_WRITE) {
      fprintf(out, "%spostsync store_qword(0x%" PRIx64 ", 0x%" PRIx64 ")", separator, address,
              field(walker, "Immediate Data"));
   } else if (operation) {
      fprintf(out, "%spostsync store_timestamp(0x%" PRIx64 ")", separator, address);
   }
}

void
print_operands(FILE *out, const struct instruction *instruction, const char *separator)
{
   switch (instruction->kind) {
   case INSTRUCTION_UNKNOWN:
      fprintf(out, "header 0x%08x", instruction->dwords[0]);
      break;
   case INSTRUCTION_TRUNCATED:
      fputs("cut short", out);
      break;
   case INSTRUCTION_NOOP:
      if (instruction->length > 1)
         fprintf(out, "%u times", instruction->length);
      else
         print_all_fields(out, instruction);
      break;
   case INSTRUCTION_JUMP:
      fprintf(out, "%s%s 0x%" PRIx64,
              field(instruction, "Predication Enable") ? "if (PREDICATE_RESULT) " : "",
              field(instruction, "Second Level Batch Buffer") ? "call" : "goto",
              jump_address(instruction));
      break;
   case INSTRUCTION_WAIT:
      fprintf(out, "until %s(0x%" PRIx64 ") %s 0x%" PRIx64,
              field(instruction, "Register Poll Mode") ? "register" : "load_dword",
              field(instruction, "Semaphore Address"), wait_operator(instruction),
              field(instruction, "Semaphore Data Dword"));
      break;
   case INSTRUCTION_MATH:
      print_math(out, instruction, separator);
      break;
   case INSTRUCTION_LOAD_IMMEDIATE:
      print_immediate_loads(out, instruction, ", ");
      break;
   case INSTRUCTION_LOAD_REGISTER:
      print_register_field(out, instruction, "Destination Register Address",
                           "Add CS MMIO Start Offset Destination");
      fputs(" = ", out);
      print_register_field(out, instruction, "Source Register Address",
                           "Add CS MMIO Start Offset Source");
      break;
   case INSTRUCTION_LOAD_MEMORY:
      print_register_field(out, instruction, "Register Address", "Add CS MMIO Start Offset");
      fprintf(out, " = load_dword(0x%" PRIx64 ")", field(instruction, "Memory Address"));
      break;
   case INSTRUCTION_STORE_REGISTER:
      fprintf(out, "%sstore_dword(0x%" PRIx64 ", ",
              field(instruction, "Predicate Enable") ? "if (PREDICATE_RESULT) " : "",
              field(instruction, "Memory Address"));
      print_register_field(out, instruction, "Register Address", "Add CS MMIO Start Offset");
      fputc(')', out);
      break;
   case INSTRUCTION_STORE_IMMEDIATE:
      fprintf(out, "store_%cword(0x%" PRIx64 ", 0x%" PRIx64 ")",
              instruction->length > 4 ? 'q' : 'd', field(instruction, "Address"),
              field(instruction, "Immediate Data"));
      break;
   case INSTRUCTION_COPY:
      fprintf(out, "store_dword(0x%" PRIx64 ", load_dword(0x%" PRIx64 "))",
              field(instruction, "Destination Memory Address"),
              field(instruction, "Source Memory Address"));
      break;
   case INSTRUCTION_WALKER:
      print_walker(out, instruction, separator);
      break;
   default:
      print_all_fields(out, instruction);
   }
}
