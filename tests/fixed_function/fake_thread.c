/* SPDX-License-Identifier: MIT */

#include "fake_thread.h"

#include <stdio.h>
#include <stdlib.h>

struct eu_thread fake;

_Noreturn void
eu_fault(struct eu_thread *thread, UNUSED enum sim_fault_kind kind, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(thread->fault, sizeof(thread->fault), format, arguments);
   va_end(arguments);

   mock_assert(false, thread->fault, __FILE__, __LINE__);
   abort();
}

void *
eu_write(UNUSED struct eu_thread *thread, uint64_t address, UNUSED uint32_t size_B)
{
   return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

const void *
eu_read(struct eu_thread *thread, uint64_t address, uint32_t size_B)
{
   return eu_write(thread, address, size_B);
}

const void *
eu_fetch(struct eu_thread *thread, uint64_t address, uint32_t size_B)
{
   return eu_write(thread, address, size_B);
}

const struct sim_walker *
eu_walker(const struct eu_thread *thread)
{
   return &thread->walker;
}

struct sim_counters *
eu_counters(struct eu_thread *thread)
{
   return &thread->counters;
}

const uint32_t *
eu_bound_surface_state(struct eu_thread *thread, UNUSED unsigned index)
{
   eu_fault(thread, SIM_FAULT_ACCESS, "there is no binding table");
}
