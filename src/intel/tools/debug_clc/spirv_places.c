/* SPDX-License-Identifier: MIT */

#include "compiler/spirv/spirv.h"

#include "places.h"

#define HEADER_WORDS 5
#define BOUND_WORD   3

/* Of the instruction set OpenCL.DebugInfo.100. */
enum debug_opcode {
   DEBUG_FUNCTION = 20,
   DEBUG_SCOPE = 23,
   DEBUG_NO_SCOPE = 24,
};

/* The words of an OpExtInst. */
enum {
   EXT_RESULT = 2,
   EXT_SET,
   EXT_OPCODE,
   EXT_OPERANDS,
};

struct reader {
   const uint32_t **definitions; /* by ID: strings and debug instructions */
   uint32_t debug_set;

   /* What applies to the next instruction, or 0. */
   uint32_t file, line, inlined_at;
};

static unsigned
length_of(const uint32_t *instruction)
{
   return instruction[0] >> SpvWordCountShift;
}

/* 0 if it is left out. */
static uint32_t
operand(const uint32_t *instruction, unsigned index)
{
   return EXT_OPERANDS + index < length_of(instruction) ? instruction[EXT_OPERANDS + index] : 0;
}

static const char *
base_name(const struct reader *reader, uint32_t string)
{
   const char *path = (const char *)&reader->definitions[string][2], *slash = strrchr(path, '/');
   return slash ? slash + 1 : path;
}

static const char *
file_of_scope(const struct reader *reader, uint32_t id)
{
   const uint32_t *scope = reader->definitions[id];
   const uint32_t source = operand(scope, scope[EXT_OPCODE] == DEBUG_FUNCTION ? 2 : 0);
   return base_name(reader, operand(reader->definitions[source], 0));
}

static const char *
describe_place(const struct reader *reader)
{
   if (!reader->line)
      return NULL;

   char *place = ralloc_asprintf(NULL, "%s:%u", base_name(reader, reader->file), reader->line);
   for (uint32_t id = reader->inlined_at; id; id = operand(reader->definitions[id], 2)) {
      const uint32_t *call = reader->definitions[id];
      ralloc_asprintf_append(&place, " < %s:%u", file_of_scope(reader, operand(call, 1)),
                             operand(call, 0));
   }
   return place;
}

/* Returns whether it is debug information. */
static bool
read_instruction(struct reader *reader, const uint32_t *instruction)
{
   switch (instruction[0] & SpvOpCodeMask) {
   case SpvOpString:
      reader->definitions[instruction[1]] = instruction;
      return false;
   case SpvOpExtInstImport:
      if (strcmp((const char *)&instruction[2], "OpenCL.DebugInfo.100") != 0)
         return false;
      reader->debug_set = instruction[1];
      return true;
   case SpvOpLine:
      reader->file = instruction[1];
      reader->line = instruction[2];
      return true;
   case SpvOpNoLine:
      reader->line = 0;
      return true;
   case SpvOpExtInst:
      if (instruction[EXT_SET] != reader->debug_set)
         return false;
      reader->definitions[instruction[EXT_RESULT]] = instruction;
      if (instruction[EXT_OPCODE] == DEBUG_SCOPE)
         reader->inlined_at = operand(instruction, 1);
      if (instruction[EXT_OPCODE] == DEBUG_NO_SCOPE)
         reader->line = 0;
      return true;
   default:
      return false;
   }
}

const char **
take_spirv_places(uint32_t *words, size_t count)
{
   const char **places = rzalloc_array(NULL, const char *, count);
   const uint32_t *original = ralloc_memdup(places, words, count * sizeof(*words));
   struct reader reader = {rzalloc_array(places, const uint32_t *, words[BOUND_WORD])};

   for (size_t at = HEADER_WORDS; at < count; at += length_of(&original[at])) {
      if (!read_instruction(&reader, &original[at])) {
         places[at] = describe_place(&reader);
         continue;
      }
      for (unsigned i = 0; i < length_of(&original[at]); i++)
         words[at + i] = 1 << SpvWordCountShift | SpvOpNop;
   }
   return places;
}
