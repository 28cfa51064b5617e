/* SPDX-License-Identifier: MIT */

#include "fake_thread.h"

#include <stdio.h>
#include <stdlib.h>

struct eu_thread fake;

_Noreturn static void
fail_with(struct eu_thread *thread, const char *format, va_list arguments)
{
   vsnprintf(thread->fault, sizeof(thread->fault), format, arguments);
   mock_assert(false, thread->fault, __FILE__, __LINE__);
   abort();
}

_Noreturn void
eu_fault(struct eu_thread *thread, UNUSED enum sim_fault_kind kind, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   fail_with(thread, format, arguments);
}

_Noreturn void
eu_access_fault(struct eu_thread *thread, UNUSED uint64_t address, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   fail_with(thread, format, arguments);
}

struct port *
eu_port(UNUSED struct eu_thread *thread)
{
   return NULL;
}

void *
port_store(UNUSED struct port *port, uint64_t address, UNUSED uint32_t size_B)
{
   return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

const void *
port_load(struct port *port, uint64_t address, uint32_t size_B)
{
   return port_store(port, address, size_B);
}

const void *
port_fetch(struct port *port, uint64_t address, uint32_t size_B)
{
   return port_store(port, address, size_B);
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
