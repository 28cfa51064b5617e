/* SPDX-License-Identifier: MIT */

#include "lsc_atomic.h"

#include <xmmintrin.h>

#include "base/floats.h"
#include "compiler/brw_eu_defines.h"
#include "eu/message.h"
#include "util/half_float.h"
#include "util/u_math.h"

static double
to_double(uint64_t value, unsigned bits)
{
   return bits == 16   ? _mesa_half_to_float(value)
          : bits == 32 ? uif(value)
                       : (union di){.ui = value}.d;
}

static uint64_t
from_double(double value, unsigned bits)
{
   return bits == 16   ? _mesa_float_to_half((float)value)
          : bits == 32 ? fui((float)value)
                       : (union di){.d = value}.ui;
}

/* The thread's float mode does not reach the cache. */
static uint64_t
float_result(unsigned opcode, unsigned bits, uint64_t old, uint64_t a, uint64_t b)
{
   const unsigned threads_mode = _mm_getcsr();
   _mm_setcsr(HOST_FLOAT_MODE);
   const volatile double x = to_double(old, bits), y = to_double(a, bits);
   const volatile uint64_t result = opcode == LSC_OP_ATOMIC_FCMPXCHG ? (x == y ? b : old)
                                    : opcode == LSC_OP_ATOMIC_FADD   ? from_double(x + y, bits)
                                                                     : from_double(x - y, bits);
   _mm_setcsr(threads_mode);
   return result;
}

static ALWAYS_INLINE uint64_t
new_value(unsigned opcode, unsigned bits, uint64_t old, uint64_t a, uint64_t b)
{
   switch (opcode) {
   case LSC_OP_ATOMIC_INC:
      return old + 1;
   case LSC_OP_ATOMIC_DEC:
      return old - 1;
   case LSC_OP_ATOMIC_LOAD:
      return old;
   case LSC_OP_ATOMIC_STORE:
      return a;
   case LSC_OP_ATOMIC_ADD:
      return old + a;
   case LSC_OP_ATOMIC_SUB:
      return old - a;
   case LSC_OP_ATOMIC_MIN:
      return util_sign_extend(a, bits) < util_sign_extend(old, bits) ? a : old;
   case LSC_OP_ATOMIC_MAX:
      return util_sign_extend(a, bits) > util_sign_extend(old, bits) ? a : old;
   case LSC_OP_ATOMIC_UMIN:
      return MIN2(old, a);
   case LSC_OP_ATOMIC_UMAX:
      return MAX2(old, a);
   case LSC_OP_ATOMIC_CMPXCHG:
      return old == a ? b : old;
   case LSC_OP_ATOMIC_AND:
      return old & a;
   case LSC_OP_ATOMIC_OR:
      return old | a;
   case LSC_OP_ATOMIC_XOR:
      return old ^ a;
   case LSC_OP_ATOMIC_FMIN:
   case LSC_OP_ATOMIC_FMAX:
      return float_extreme(opcode == LSC_OP_ATOMIC_FMIN, bits, old, a);
   default:
      return float_result(opcode, bits, old, a, b);
   }
}

static uint64_t
load(const void *memory, unsigned size_B)
{
   return size_B == 2   ? __atomic_load_n((const uint16_t *)memory, __ATOMIC_SEQ_CST)
          : size_B == 4 ? __atomic_load_n((const uint32_t *)memory, __ATOMIC_SEQ_CST)
                        : __atomic_load_n((const uint64_t *)memory, __ATOMIC_SEQ_CST);
}

static bool
replace(void *memory, unsigned size_B, uint64_t old, uint64_t value)
{
   return size_B == 2   ? __sync_bool_compare_and_swap((uint16_t *)memory, old, value)
          : size_B == 4 ? __sync_bool_compare_and_swap((uint32_t *)memory, old, value)
                        : __sync_bool_compare_and_swap((uint64_t *)memory, old, value);
}

uint64_t
lsc_update(unsigned opcode, void *memory, unsigned size_B, uint64_t a, uint64_t b, bool *changed)
{
   const unsigned bits = 8 * size_B;
   const uint64_t mask = BITFIELD64_MASK(bits);
   uint64_t old, value;
   do {
      old = load(memory, size_B);
      value = new_value(opcode, bits, old, a & mask, b & mask) & mask;
   } while (value != old && !replace(memory, size_B, old, value));
   *changed |= value != old;
   return old;
}

static ALWAYS_INLINE bool
update_lanes(unsigned opcode, struct lsc_local_update update, uint32_t mask)
{
   uint32_t differences = 0;
   const unsigned first = update.first_lane;
   foreach_lane(turn, mask >> first | mask << (-first % 32)) {
      const unsigned lane = (first + turn) % 32;
      any_u32 *dword = (any_u32 *)(update.memory + update.addresses[lane]);
      const uint32_t old = *dword;
      const uint32_t value = new_value(opcode, 32, old, update.a[lane], update.b[lane]);
      *dword = value;
      update.results[lane] = old;
      differences |= value ^ old;
   }
   return differences;
}

void
lsc_update_local(unsigned opcode, const struct lsc_local_update *update, uint32_t mask,
                 bool *changed)
{
   /* A constant opcode takes the choice out of the loop. */
   if (opcode == LSC_OP_ATOMIC_FMIN)
      *changed |= update_lanes(LSC_OP_ATOMIC_FMIN, *update, mask);
   else if (opcode == LSC_OP_ATOMIC_ADD)
      *changed |= update_lanes(LSC_OP_ATOMIC_ADD, *update, mask);
   else
      *changed |= update_lanes(opcode, *update, mask);
}
