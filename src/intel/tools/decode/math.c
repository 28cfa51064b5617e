/* SPDX-License-Identifier: MIT */

/* MI_MATH as assignments. The ALU loads two sources, operates, and stores the
 * accumulator or a flag.
 */

#include "operands.h"

#define __gen_address_type                              uint64_t
#define __gen_user_data                                 void
#define __gen_combine_address(data, at, address, delta) ((address) + (delta))
#include "genxml/gen125_pack.h"

struct term {
   char text[16];
};

struct alu {
   struct term sources[2];
   struct term left, right; /* the sources as they were at the last operation */
   uint32_t operation;
};

static struct term
operand(uint32_t code, bool inverted)
{
   struct term term;
   const char *name = code == MI_ALU_ACCU ? "ACCU"
                      : code == MI_ALU_ZF ? "ZF"
                      : code == MI_ALU_CF ? "CF"
                                          : "?";
   if (code < GPR_COUNT)
      snprintf(term.text, sizeof(term.text), "%sREG%u", inverted ? "~" : "", code);
   else
      snprintf(term.text, sizeof(term.text), "%s%s", inverted ? "~" : "", name);
   return term;
}

static const char *
operator_of(uint32_t opcode)
{
   static const char *const operators[] = {"+", "-", "&", "|", "^", "<<", ">>", ">> (signed)"};
   return opcode - MI_ALU_ADD < ARRAY_SIZE(operators) ? operators[opcode - MI_ALU_ADD] : NULL;
}

static void
print_accumulator(FILE *out, const struct alu *alu)
{
   if (!alu->operation)
      fputs("ACCU", out);
   else if (alu->operation == MI_ALU_ADD && strcmp(alu->right.text, "0") == 0)
      fputs(alu->left.text, out);
   else
      fprintf(out, "%s %s %s", alu->left.text, operator_of(alu->operation), alu->right.text);
}

static void
print_stored_value(FILE *out, const struct alu *alu, uint32_t code, bool inverted)
{
   const bool is_flag = code == MI_ALU_ZF || code == MI_ALU_CF;

   if (is_flag && alu->operation == MI_ALU_SUB) {
      static const char *const comparisons[2][2] = {{"==", "!="}, {"<", ">="}};
      fprintf(out, "%s %s %s", alu->left.text, comparisons[code == MI_ALU_CF][inverted],
              alu->right.text);
   } else if (code == MI_ALU_ZF) {
      fputc('(', out);
      print_accumulator(out, alu);
      fputs(inverted ? ") != 0" : ") == 0", out);
   } else if (code == MI_ALU_CF || code == MI_ALU_ACCU) {
      fprintf(out, "%s%s", inverted ? "~" : "", is_flag ? "carry(" : inverted ? "(" : "");
      print_accumulator(out, alu);
      fputs(is_flag || inverted ? ")" : "", out);
   } else {
      fputs(operand(code, inverted).text, out);
   }
}

/* False if the word shows outside the ALU. */
static bool
track(struct alu *alu, uint32_t opcode, uint32_t first, uint32_t second)
{
   struct term *source = &alu->sources[first == MI_ALU_SRCB];

   if (opcode == MI_ALU_LOAD || opcode == MI_ALU_LOADINV) {
      *source = operand(second, opcode == MI_ALU_LOADINV);
   } else if (opcode == MI_ALU_LOAD0) {
      *source = (struct term){"0"};
   } else if (opcode == MI_ALU_LOAD1) {
      *source = (struct term){"~0"};
   } else if (operator_of(opcode)) {
      alu->operation = opcode;
      alu->left = alu->sources[0];
      alu->right = alu->sources[1];
   } else {
      return opcode == MI_ALU_NOOP || opcode == MI_ALU_FENCE_RD || opcode == MI_ALU_FENCE_WR;
   }
   return true;
}

void
print_math(FILE *out, const struct instruction *instruction, const char *separator)
{
   struct alu alu = {.sources = {{"SRCA"}, {"SRCB"}}};
   const char *before = "";

   for (uint32_t i = 1; i < instruction->length; i++) {
      const uint32_t word = instruction->dwords[i];
      const uint32_t opcode = word >> 20, first = word >> 10 & 0x3ff, second = word & 0x3ff;
      if (track(&alu, opcode, first, second))
         continue;

      fputs(before, out);
      before = separator;
      if (opcode == MI_ALU_STORE || opcode == MI_ALU_STOREINV) {
         fprintf(out, "%s = ", operand(first, false).text);
         print_stored_value(out, &alu, second, opcode == MI_ALU_STOREINV);
      } else if (opcode == MI_ALU_LOADIND) {
         fprintf(out, "%s = load_qword(", operand(first, false).text);
         print_stored_value(out, &alu, second, false);
         fputc(')', out);
      } else if (opcode == MI_ALU_STOREIND) {
         fputs("store_qword(", out);
         print_stored_value(out, &alu, first, false);
         fprintf(out, ", %s)", operand(second, false).text);
      } else {
         fprintf(out, "invalid ALU word 0x%08x", word);
      }
   }

   /* A fence is worth a word only when it is all that the command does. */
   const uint32_t last = instruction->dwords[instruction->length - 1] >> 20;
   if (!*before && (last == MI_ALU_FENCE_RD || last == MI_ALU_FENCE_WR))
      fputs(last == MI_ALU_FENCE_RD ? "FENCE_RD" : "FENCE_WR", out);
}
