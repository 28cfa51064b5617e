/* SPDX-License-Identifier: MIT */

/* Intel's compiler holds a value once for the whole sub-group, in a quarter of
 * the registers, only if it comes from 32-bit loads. These read a field so, from
 * a table entry aligned to 32 bytes; fields that lie together share one load.
 */

#pragma once

#include "portable.h"

#define FIELD_OFFSET(entry, field) __builtin_offsetof(__typeof__(*(entry)), field)
#define UNIFORM_PAIR(entry, field) \
   uniform_pair((GRL_TABLE(uint8))(entry), FIELD_OFFSET(entry, field))
#define UNIFORM_POINTER(entry, field) \
   ((__typeof__((entry)->field))as_ulong(UNIFORM_PAIR(entry, field)))
#define UNIFORM_WORD(entry, field) \
   (FIELD_OFFSET(entry, field) % 8 ? UNIFORM_PAIR(entry, field).y : UNIFORM_PAIR(entry, field).x)

INLINE uint2
uniform_pair(GRL_TABLE(uint8) entry, uint offset_B)
{
   const uint8 words = entry[offset_B / sizeof(uint8)];
   const uint4 half_words = offset_B & 16 ? words.hi : words.lo;
   return offset_B & 8 ? half_words.hi : half_words.lo;
}
