/* SPDX-License-Identifier: MIT */

/* Addresses, lanes and unaligned words, as every part has them. */

#pragma once

#include <stdint.h>

#include "util/macros.h"

#define ADDRESS_MASK BITFIELD64_MASK(48)

/* Of a thread, and so of an instruction or a message. */
#define MAX_LANES 32

/* Anywhere in registers or in memory. */
typedef uint16_t __attribute__((may_alias, aligned(1))) any_u16;
typedef uint32_t __attribute__((may_alias, aligned(1))) any_u32;
typedef uint64_t __attribute__((may_alias, aligned(1))) any_u64;

/* Steps through the dwords of an access, which need not start at one. */
static inline uint64_t
next_dword(uint64_t address)
{
   return address / 4 * 4 + 4;
}

/* u_foreach_bit() is several times slower, and most of a message's time is in these loops. */
#define foreach_lane(lane, mask) \
   for (uint32_t rest = (mask), lane; rest && (lane = __builtin_ctz(rest), true); rest &= rest - 1)
