/* SPDX-License-Identifier: MIT */

/* The ops on lanes of 64 bits. Such a source's vector is its place, and its scalar the
 * bytes between lanes; an op's parameter is the same for such a result.
 */

#pragma once

#include "op.h"

/* clang-format off */

/* From sources of 32 bits. */
#define EU_WIDENING_OPS(X) X(pair) X(sign_extend) X(f2d)

#define EU_WIDE_OPS(X)                                                                        \
   X(mov) X(not) X(and) X(or) X(xor) X(shl) X(shr) X(asr) X(add) X(neg) X(abs) X(mul) X(min)  \
   X(max) X(umin) X(umax) X(select) X(fneg) X(fabs) X(fadd) X(fmul) X(fmad) X(fmin) X(fmax)   \
   X(fsat) X(floor) X(ceil) X(round) X(trunc) X(fract) X(i2d) X(u2d) X(d2i) X(d2u)

/* To a result of 32 bits. An order is a float: -1, 0, 1 or NaN. */
#define EU_NARROWING_OPS(X) \
   X(low) X(d2f) X(i2f) X(u2f) X(d2i32) X(d2u32) X(order) X(uorder) X(forder)

#define X(name) eu_handler wide_##name;
EU_WIDENING_OPS(X) EU_WIDE_OPS(X) EU_NARROWING_OPS(X)
#undef X

   /* clang-format on */
