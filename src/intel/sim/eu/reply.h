/* SPDX-License-Identifier: MIT */

/* Which dwords of a block load are used. Compilers load whole registers where a few dwords
 * are wanted, and the others may race without harm.
 */

#pragma once

#include "decode.h"

struct eu_reply {
   unsigned place, register_B;
   uint64_t untouched, read; /* a bit for each dword */
};

struct eu_reply eu_reply_of(const struct eu_instruction *send, const struct sim_platform *platform);

/* Takes in the next instruction. */
void eu_reply_follow(struct eu_reply *reply, const struct eu_instruction *instruction);
