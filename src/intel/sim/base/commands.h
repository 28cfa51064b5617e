/* SPDX-License-Identifier: MIT */

/* Takes commands and state apart, by genxml's names. */

#pragma once

#include <stdint.h>

#include "command_layouts.h"
#include "util/macros.h"

enum generation {
   GFX125,
   GFX200,
   GFX300,
   GENERATION_COUNT,
};

struct command_header {
   uint32_t opcode;      /* in place */
   uint32_t length_mask; /* 0 for a command of one dword */
   uint32_t min_length;  /* 0 if the generation lacks the command */
};

struct command_field {
   uint16_t start, bits;
   uint16_t shift; /* an address leaves out its low bits */
};

/* The dwords of one command, or of one piece of state. */
struct command {
   const uint32_t *dwords;
   unsigned length;
   enum generation generation;
};

static inline uint64_t
command_field(const struct command *command, struct command_field field)
{
   const uint32_t *dwords = command->dwords + field.start / 32;
   uint64_t value = dwords[0];
   if (field.start % 32 + field.bits > 32)
      value |= (uint64_t)dwords[1] << 32;
   return (value >> field.start % 32 & BITFIELD64_MASK(field.bits)) << field.shift;
}

/* 0 where the generation lacks the field. */
#define FIELD(command, type, name)                                        \
   command_field(command, (const struct command_field[GENERATION_COUNT]){ \
                             FIELD_##type##_##name}[(command)->generation])

/* Of state in memory. Those fields that the model reads lie alike on every platform. */
#define STATE_FIELD(state, type, name) \
   FIELD((&(const struct command){.dwords = (state), .generation = GFX125}), type, name)
