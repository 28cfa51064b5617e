/* SPDX-License-Identifier: MIT */

/* What the EU and the cache's atomics do alike to floats, given as their 16, 32 or 64 bits. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/macros.h"

/* The minimum or maximum. A NaN loses to any number, and -0 is below +0. */
static ALWAYS_INLINE uint64_t
float_extreme(bool lowest, unsigned bits, uint64_t a, uint64_t b)
{
   const uint64_t sign = BITFIELD64_BIT(bits - 1);
   const uint64_t infinity = bits == 16 ? 0x7c00 : bits == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
   if (unlikely((b & ~sign) > infinity))
      return a;
   if (unlikely((a & ~sign) > infinity))
      return b;

   /* Without a branch, which the data would defeat. */
   const bool below = (b < a) ^ (((b | a) & sign) != 0);
   return a ^ ((a ^ b) & -(uint64_t)(below == lowest));
}
