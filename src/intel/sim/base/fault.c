/* SPDX-License-Identifier: MIT */

#include "fault.h"

#include <stdio.h>
#include <string.h>

void
fault_vprint(struct sim_fault *fault, const char *format, va_list arguments)
{
   const size_t length = strlen(fault->message);
   vsnprintf(fault->message + length, sizeof(fault->message) - length, format, arguments);
}

void
fault_print(struct sim_fault *fault, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   fault_vprint(fault, format, arguments);
   va_end(arguments);
}
