/* SPDX-License-Identifier: MIT */

#include "lsc_atomic.h"

#include "compiler/brw_eu_defines.h"
#include "eu.h"
#include "util/half_float.h"
#include "util/u_math.h"

static double
to_double(uint64_t value, unsigned bits)
{
   return bits == 16 ? _mesa_half_to_float(value)
          : bits == 32 ? uif(value)
                       : (union di){.ui = value}.d;
}

static uint64_t
from_double(double value, unsigned bits)
{
   return bits == 16 ? _mesa_float_to_half((float)value)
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

/* A NaN loses to any number, and -0 is below +0. */
static uint64_t
float_extreme(bool lowest, unsigned bits, uint64_t old, uint64_t a)
{
   const uint64_t sign = BITFIELD64_BIT(bits - 1);
   const uint64_t infinity = bits == 16 ? 0x7c00 : bits == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
   if ((a & ~sign) > infinity)
      return old;
   if ((old & ~sign) > infinity)
      return a;
   const bool below = (a | old) & sign ? a > old : a < old;
   return below == lowest ? a : old;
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

#define UPDATE(type)                                                                             \
   static uint64_t update_##type(unsigned opcode, type *memory, type a, type b, bool shared,     \
                                 bool *changed)                                                  \
   {                                                                                             \
      for (type old = __atomic_load_n(memory, __ATOMIC_SEQ_CST);;) {                             \
         const type value = new_value(opcode, 8 * sizeof(type), old, a, b);                      \
         if (value != old && shared &&                                                           \
             !__atomic_compare_exchange_n(memory, &old, value, false, __ATOMIC_SEQ_CST,          \
                                          __ATOMIC_SEQ_CST))                                     \
            continue;                                                                            \
         if (!shared)                                                                            \
            *memory = value;                                                                     \
         *changed |= value != old;                                                               \
         return old;                                                                             \
      }                                                                                          \
   }

UPDATE(uint16_t)
UPDATE(uint32_t)
UPDATE(uint64_t)

uint64_t
lsc_update(unsigned opcode, void *memory, unsigned size_B, uint64_t a, uint64_t b, bool shared,
           bool *changed)
{
   if (size_B == 4)
      return update_uint32_t(opcode, memory, a, b, shared, changed);
   return size_B == 8 ? update_uint64_t(opcode, memory, a, b, shared, changed)
                      : update_uint16_t(opcode, memory, a, b, shared, changed);
}

uint64_t
lsc_atomic(UNUSED struct eu_thread *thread, unsigned opcode, void *memory, unsigned size_B,
           uint64_t a, uint64_t b)
{
   bool changed = false;
   return lsc_update(opcode, memory, size_B, a, b, true, &changed);
}
