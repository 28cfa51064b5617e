/* SPDX-License-Identifier: MIT */

/* Checks a kernel's dependency marks (SWSB), without running it.
 *
 * The hardware does not keep an instruction from using a register that an earlier one has
 * yet to read or write. The compiler must say what to wait for: a message by its token, or
 * arithmetic by its distance in one of the in-order pipes.
 */

#pragma once

#include "decode.h"

#define MAX_SUCCESSORS 3

struct scoreboard_step {
   const struct eu_instruction *instruction;

   /* The steps that a thread may take next. */
   unsigned successors[MAX_SUCCESSORS];
   unsigned successor_count;

   /* The result: NULL, or why the instruction may come too early on some path. */
   const char *hazard;
};

/* Hazards are children of the ralloc context. False if out of memory. */
bool scoreboard_check(void *context, const struct sim_platform *platform,
                      struct scoreboard_step *steps, unsigned count);
