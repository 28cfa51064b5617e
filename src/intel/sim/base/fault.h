/* SPDX-License-Identifier: MIT */

#pragma once

#include <stdarg.h>

#include "sim.h"
#include "util/macros.h"

/* Appends to the fault's message, as far as that has room. */
void fault_print(struct sim_fault *fault, const char *format, ...) PRINTFLIKE(2, 3);
void fault_vprint(struct sim_fault *fault, const char *format, va_list arguments);
