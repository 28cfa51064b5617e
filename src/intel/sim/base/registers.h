/* SPDX-License-Identifier: MIT */

/* How many registers a thread has. */

#pragma once

#include "sim_executor.h"

#define FIXED_REGISTERS 128
#define MAX_REGISTERS   256
#define MAX_REGISTER_B  64

/* By the code that a walker or a shader record has for them. */
static inline unsigned
thread_registers(const struct sim_walker *walker, unsigned code)
{
   if (!walker->variable_registers)
      return FIXED_REGISTERS;
   return code < 6 ? 32 * (code + 1) : MAX_REGISTERS;
}
