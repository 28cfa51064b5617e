/* SPDX-License-Identifier: MIT */

/* A fault jumps out of the thread that runs, so no op or unit has an error to pass on. */

#include <inttypes.h>
#include <stdio.h>

#include "base/fault.h"
#include "eu.h"
#include "listing.h"

static bool
catch_fault(struct eu_core *core, void (*function)(void *data), void *data)
{
   if (setjmp(core->on_fault))
      return false;
   function(data);
   return true;
}

bool
eu_core_run(struct eu_core *core, void (*function)(void *data), void *data)
{
   const unsigned callers_mode = _mm_getcsr();
   const bool done = catch_fault(core, function, data);
   _mm_setcsr(callers_mode);
   return done;
}

void
eu_out_of_memory(struct eu_core *core)
{
   core->fault = (struct sim_fault){.kind = SIM_FAULT_HOST, .message = "out of memory"};
   longjmp(core->on_fault, 1);
}

static const char *
lines_of(const struct eu_thread *thread)
{
   return thread->program == thread->group->launch->program ? eu_walker(thread)->kernel->lines
                                                            : NULL;
}

/* Adds the kernel's name and the place of the op, and that of a race's other side. */
static struct sim_fault
locate_fault(const struct eu_thread *thread, const struct eu_op *op, const struct sim_fault *why)
{
   const struct eu_group *group = thread->group;
   const struct sim_walker *walker = eu_walker(thread);
   struct sim_fault fault = {
      .kind = why->kind,
      .kernel = walker->kernel->name,
      .walker_address = walker->address,
      .instruction_offset = thread->program->positions[op - thread->program->ops].offset,
      .address = why->address,
      .shader_address = thread->program->address,
   };

   fault_print(&fault, "kernel %s: %s (group %u,%u,%u, thread %u, instruction at ", fault.kernel,
               why->message, group->id[0], group->id[1], group->id[2], thread->slot);
   eu_print_place(&fault, lines_of(thread), fault.instruction_offset);
   if (thread->program != group->launch->program)
      fault_print(&fault, " of the shader at 0x%" PRIx64, thread->program->address);
   if (why->instruction_offset) {
      fault_print(&fault, "; the other at ");
      eu_print_place(&fault, lines_of(thread), why->instruction_offset);
   }
   fault_print(&fault, ")");
   return fault;
}

_Noreturn static void
end_batch(struct eu_thread *thread, const struct eu_op *op, const struct sim_fault *why)
{
   struct eu_core *core = thread->group->core;
   core->fault = locate_fault(thread, op, why);
   eu_list_neighbours(&core->fault, eu_programs_isa(core->shared->programs), thread->program,
                      lines_of(thread));
   longjmp(core->on_fault, 1);
}

void
eu_fault(struct eu_thread *thread, enum sim_fault_kind kind, const char *format, ...)
{
   struct sim_fault why = {.kind = kind};
   va_list arguments;
   va_start(arguments, format);
   fault_vprint(&why, format, arguments);
   va_end(arguments);
   end_batch(thread, thread->op, &why);
}

void
eu_access_fault(struct eu_thread *thread, uint64_t address, const char *format, ...)
{
   struct sim_fault why = {.kind = SIM_FAULT_ACCESS, .address = address};
   va_list arguments;
   va_start(arguments, format);
   fault_vprint(&why, format, arguments);
   va_end(arguments);
   end_batch(thread, thread->op, &why);
}

void
eu_report(struct eu_thread *thread, const struct eu_op *op, const struct sim_fault *why)
{
   if (why->kind != SIM_FAULT_RACE || thread->group->core->shared->options->races != SIM_RACES_WARN)
      end_batch(thread, op, why);
   if (!__atomic_exchange_n((bool *)&op->warned, true, __ATOMIC_RELAXED))
      fprintf(stderr, "model: warning: %s\n", locate_fault(thread, op, why).message);
}

void
eu_refuse_access(struct port *port, const void *op, const struct sim_fault *why)
{
   eu_report(container_of(port, struct eu_group, port)->sender, op, why);
}
