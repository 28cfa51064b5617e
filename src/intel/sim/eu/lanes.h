/* SPDX-License-Identifier: MIT */

/* Eight lanes in a host vector: what GCC's vector extensions cannot say, once for
 * AVX2 and once for any CPU.
 */

#pragma once

#include <immintrin.h>
#include <math.h>
#include <stdint.h>

#include "util/half_float.h"
#include "util/macros.h"

typedef uint32_t lanes __attribute__((vector_size(32)));
typedef int32_t signed_lanes __attribute__((vector_size(32)));
typedef float float_lanes __attribute__((vector_size(32)));
typedef uint16_t word_lanes __attribute__((vector_size(16)));
typedef uint8_t byte_lanes __attribute__((vector_size(8)));

/* The same, anywhere in memory. */
typedef lanes __attribute__((may_alias, aligned(1))) stored_lanes;
typedef word_lanes __attribute__((may_alias, aligned(1))) stored_word_lanes;
typedef byte_lanes __attribute__((may_alias, aligned(1))) stored_byte_lanes;

#define S(x) ((signed_lanes)(x))
#define F(x) ((float_lanes)(x))
#define U(x) ((lanes)(x))

#define EACH_LANE(type, expression)    \
   ({                                  \
      type each;                       \
      for (unsigned i = 0; i < 8; i++) \
         each[i] = (expression);       \
      each;                            \
   })

#ifdef __AVX2__

#define M256(x) ((__m256i)(x))

/* Each lane of a condition is all ones or zero. */
#define lanes_choose(condition, a, b) U(_mm256_blendv_ps(F(b), F(a), F(condition)))
#define lanes_to_bits(condition)      ((uint32_t)_mm256_movemask_ps(F(condition)))

/* Only the low three bits of an index count. */
#define lanes_permute(x, indices) U(_mm256_permutevar8x32_epi32(M256(x), M256(indices)))

#define lanes_from_bytes(bytes) U(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(bytes))))
#define lanes_from_words(words) U(_mm256_cvtepu16_epi32((__m128i)(words)))
#define lanes_to_words(x)                                                  \
   ((word_lanes)_mm_packus_epi32(_mm256_castsi256_si128(M256((x)&0xffff)), \
                                 _mm256_extracti128_si256(M256((x)&0xffff), 1)))

#define lanes_fma(a, b, c) _mm256_fmadd_ps(a, b, c)
#define lanes_sqrt(x)      _mm256_sqrt_ps(x)
#define lanes_floor(x)     _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF)
#define lanes_ceil(x)      _mm256_round_ps(x, _MM_FROUND_TO_POS_INF)
#define lanes_round(x)     _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT)
#define lanes_trunc(x)     _mm256_round_ps(x, _MM_FROUND_TO_ZERO)
#define lanes_from_half(x) _mm256_cvtph_ps((__m128i)lanes_to_words(x))
#define lanes_to_half(x)   lanes_from_words(_mm256_cvtps_ph(x, _MM_FROUND_CUR_DIRECTION))

#else

static inline uint16_t
round_to_half(float x)
{
   const unsigned mode = _MM_GET_ROUNDING_MODE();
   if (mode == _MM_ROUND_NEAREST)
      return _mesa_float_to_half(x);

   const uint16_t half = _mesa_float_to_float16_rtz(x);
   const float truncated = _mesa_half_to_float(half);
   return half + (mode == _MM_ROUND_UP ? truncated < x : mode == _MM_ROUND_DOWN && truncated > x);
}

#define lanes_choose(condition, a, b) ((U(condition) & U(a)) | (~U(condition) & U(b)))
#define lanes_to_bits(condition)                \
   ({                                           \
      uint32_t signs = 0;                       \
      for (unsigned i = 0; i < 8; i++)          \
         signs |= (U(condition)[i] >> 31) << i; \
      signs;                                    \
   })
#define lanes_permute(x, indices) EACH_LANE(lanes, (x)[(indices)[i] % 8])
#define lanes_from_bytes(bytes)   __builtin_convertvector(*(const stored_byte_lanes *)(bytes), lanes)
#define lanes_from_words(words)   __builtin_convertvector(words, lanes)
#define lanes_to_words(x)         __builtin_convertvector(x, word_lanes)

#define lanes_fma(a, b, c) EACH_LANE(float_lanes, fmaf((a)[i], (b)[i], (c)[i]))
#define lanes_sqrt(x)      EACH_LANE(float_lanes, sqrtf((x)[i]))
#define lanes_floor(x)     EACH_LANE(float_lanes, floorf((x)[i]))
#define lanes_ceil(x)      EACH_LANE(float_lanes, ceilf((x)[i]))
#define lanes_round(x)     EACH_LANE(float_lanes, roundevenf((x)[i]))
#define lanes_trunc(x)     EACH_LANE(float_lanes, truncf((x)[i]))
#define lanes_from_half(x) EACH_LANE(float_lanes, _mesa_half_to_float((x)[i]))
#define lanes_to_half(x)   EACH_LANE(lanes, round_to_half((x)[i]))

#endif
