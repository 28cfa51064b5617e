/* SPDX-License-Identifier: MIT */

/* A thread's checked access to global memory. */

#include <inttypes.h>

#include "eu.h"

const struct region *
eu_find_region(struct eu_thread *thread, uint64_t address, uint32_t size_B, bool write)
{
   struct eu_core *core = thread->group->core;

   /* An instruction tends to keep to one buffer. */
   const struct region **region =
      &core->regions[(uintptr_t)thread->op / sizeof(struct eu_op) % ARRAY_SIZE(core->regions)];
   if (!*region || !region_holds(*region, address, size_B))
      *region = buffers_find(&core->gpu->buffers, address, size_B);
   if (*region && (*region)->buffer.map && !(write && (*region)->buffer.read_only))
      return *region;

   struct sim_fault why = {0};
   buffers_explain(&core->gpu->buffers, &why, write ? "write" : "read", address, size_B);
   core->fault.address = address;
   eu_fault(thread, SIM_FAULT_ACCESS, "%s", why.message);
}

void
eu_check_flushed(struct eu_thread *thread, const struct region *region, uint64_t address,
                 uint32_t size_B)
{
   struct eu_group *group = thread->group;
   const struct caches *caches = &group->core->gpu->caches;
   if (!caches->stale)
      return;

   for (uint64_t at = address; at < address + size_B; at += 4) {
      const struct sim_kernel *writer =
         caches_hide_from_kernel(caches, *region_tag(region, at), group->launch->tag);
      if (writer) {
         group->core->fault.address = at;
         eu_fault(thread, SIM_FAULT_MISSING_FLUSH,
                  "missing flush: it reads 0x%" PRIx64 " in %s, which kernel %s wrote, and the "
                  "wait between them does not flush the data port",
                  at, region->buffer.name, writer->name);
      }
   }
}

const void *
eu_fetch(struct eu_thread *thread, uint64_t address, uint32_t size_B)
{
   address &= ADDRESS_MASK;
   const struct region *region = eu_find_region(thread, address, size_B, false);
   eu_check_flushed(thread, region, address, size_B);
   return region_pointer(region, address);
}

const void *
eu_read(struct eu_thread *thread, uint64_t address, uint32_t size_B)
{
   thread->group->counters.read_B += size_B;
   return eu_fetch(thread, address, size_B);
}

void *
eu_write(struct eu_thread *thread, uint64_t address, uint32_t size_B)
{
   address &= ADDRESS_MASK;
   const struct region *region = eu_find_region(thread, address, size_B, true);
   thread->group->counters.written_B += size_B;
   eu_tag_write(region, address, size_B, thread->group->launch->tag);
   return region_pointer(region, address);
}

void *
eu_atomic(struct eu_thread *thread, uint64_t address, uint32_t size_B)
{
   address &= ADDRESS_MASK;
   const struct region *region = eu_find_region(thread, address, size_B, true);
   eu_check_flushed(thread, region, address, size_B);
   thread->group->counters.atomics++;
   eu_tag_write(region, address, size_B, thread->group->launch->tag | TAG_ATOMIC);
   return region_pointer(region, address);
}
