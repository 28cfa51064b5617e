/* SPDX-License-Identifier: MIT */

#include "port.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/fault.h"
#include "memory.h"
#include "util/bitscan.h"

static const struct region *
find_region(struct port *port, uint64_t address, uint32_t size_B, bool write)
{
   const struct region **region = port->last_region;
   if (!*region || !region_holds(*region, address, size_B))
      *region = buffers_find(&port->memory->buffers, address, size_B);
   if (likely(*region && (*region)->buffer.map && !(write && (*region)->buffer.read_only)))
      return *region;

   struct sim_fault why = {.kind = SIM_FAULT_ACCESS};
   buffers_explain(&port->memory->buffers, &why, write ? "write" : "read", address, size_B);
   port->refuse(port, port->instruction, &why);
   abort();
}

static void
check_flushed(struct port *port, const struct region *region, uint64_t address, uint32_t size_B)
{
   for (uint64_t at = address; at < address + size_B; at += 4) {
      const struct sim_kernel *writer =
         caches_hide_from_kernel(&port->memory->caches, *region_tag(region, at), port->racer.tag);
      if (writer) {
         struct sim_fault why = {.kind = SIM_FAULT_MISSING_FLUSH, .address = at};
         fault_print(&why,
                     "missing flush: it reads 0x%" PRIx64 " in %s, which kernel %s wrote, and the "
                     "wait between them does not flush the data port",
                     at, region->buffer.name, writer->name);
         port->refuse(port, port->instruction, &why);
      }
   }
}

static ALWAYS_INLINE void
tag_write(const struct region *region, uint64_t address, uint32_t size_B, uint16_t tag)
{
   uint16_t *tags = region_tag(region, address);
   for (unsigned i = 0; i < DIV_ROUND_UP(size_B, 4); i++)
      tags[i] = tag;
}

static void
report(struct port *port, const void *instruction, struct race *race)
{
   struct sim_fault why = {0};
   races_explain(&port->memory->races, race, &why);
   race->kind = RACE_NONE;
   port->refuse(port, instruction, &why);
}

void
port_leave(struct port *port)
{
   if (port->thread->held.kind)
      report(port, port->thread->held_instruction, &port->thread->held);
}

static void
seek_races(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
           enum access access)
{
   struct port_thread *thread = port->thread;
   const bool follows_fence = thread->has_just_fenced;
   thread->has_just_fenced = false;
   port_leave(port);
   if (port->skips_l1 && access == ACCESS_LOAD)
      return;
   if (port->skips_l1 && access == ACCESS_STORE)
      access = ACCESS_UNCACHED_STORE;

   struct race race = {RACE_NONE};
   const struct region *region = NULL;
   foreach_lane(lane, mask) {
      if (!region || !region_holds(region, addresses[lane], size_B))
         region = find_region(port, addresses[lane], size_B, access != ACCESS_LOAD);
      races_access(&port->memory->races, &port->racer, region, addresses[lane], size_B,
                   port->unused_dwords, access, &race);
   }

   if (race.kind && (access != ACCESS_LOAD || size_B != 4)) {
      report(port, port->instruction, &race);
   } else if (race.kind && !follows_fence) {
      thread->held = race;
      thread->held_instruction = port->instruction;
   }
}

static bool
seeks_races(const struct port *port)
{
   return unlikely(port->memory->races.caches);
}

static bool
may_be_sparse(const struct port *port)
{
   return sparse_in_use(&port->memory->buffers, &port->memory->trtt);
}

/* As port_translate(), for any address. */
static ALWAYS_INLINE void *
translate(struct port *port, uint64_t *address, uint32_t size_B, enum access access)
{
   *address &= ADDRESS_MASK;
   return may_be_sparse(port) ? port_translate(port, address, size_B, access) : NULL;
}

const void *
port_fetch(struct port *port, uint64_t address, uint32_t size_B)
{
   void *stand_in = translate(port, &address, size_B, ACCESS_LOAD);
   if (stand_in)
      return stand_in;

   const struct region *region = find_region(port, address, size_B, false);
   if (port->memory->caches.stale)
      check_flushed(port, region, address, size_B);
   if (seeks_races(port))
      seek_races(port, 1, &address, size_B, ACCESS_LOAD);
   return region_pointer(region, address);
}

const void *
port_load(struct port *port, uint64_t address, uint32_t size_B)
{
   port->counters->read_B += size_B;
   return port_fetch(port, address, size_B);
}

void *
port_store(struct port *port, uint64_t address, uint32_t size_B)
{
   void *stand_in = translate(port, &address, size_B, ACCESS_STORE);
   if (stand_in)
      return stand_in;

   const struct region *region = find_region(port, address, size_B, true);
   if (seeks_races(port))
      seek_races(port, 1, &address, size_B, ACCESS_STORE);
   port->counters->written_B += size_B;
   tag_write(region, address, size_B, port->racer.tag);
   return region_pointer(region, address);
}

void *
port_store_private(struct port *port, uint64_t address, uint32_t size_B)
{
   void *stand_in = translate(port, &address, size_B, ACCESS_STORE);
   if (stand_in)
      return stand_in;

   void *pointer = port_store(port, address, size_B);
   tag_write(*port->last_region, address, size_B, 0);
   return pointer;
}

void *
port_atomic(struct port *port, uint64_t address, uint32_t size_B)
{
   void *stand_in = translate(port, &address, size_B, ACCESS_ATOMIC);
   if (stand_in)
      return stand_in;

   const struct region *region = find_region(port, address, size_B, true);
   if (port->memory->caches.stale)
      check_flushed(port, region, address, size_B);
   if (seeks_races(port))
      seek_races(port, 1, &address, size_B, ACCESS_ATOMIC);
   port->counters->atomics++;
   tag_write(region, address, size_B, port->racer.tag | TAG_ATOMIC);
   return region_pointer(region, address);
}

static ALWAYS_INLINE void
locate_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
             bool write, uint8_t **pointers)
{
   const bool stale = port->memory->caches.stale;
   const uint16_t tag = port->racer.tag;

   /* A copy, which stays in the host's registers. */
   struct region region = {0};
   foreach_lane(lane, mask) {
      const uint64_t address = addresses[lane];
      if (!region_holds(&region, address, size_B))
         region = *find_region(port, address, size_B, write);
      if (write)
         tag_write(&region, address, size_B, tag);
      else if (unlikely(stale))
         check_flushed(port, *port->last_region, address, size_B);
      pointers[lane] = region_pointer(&region, address);
   }
}

void
port_load_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                uint8_t **pointers)
{
   port->counters->read_B += (uint64_t)size_B * util_bitcount(mask);

   uint64_t translated[PORT_MAX_LANES];
   if (may_be_sparse(port)) {
      mask = port_translate_lanes(port, mask, addresses, size_B, ACCESS_LOAD, translated, pointers);
      addresses = translated;
   }

   locate_lanes(port, mask, addresses, size_B, false, pointers);
   if (seeks_races(port))
      seek_races(port, mask, addresses, size_B, ACCESS_LOAD);
}

void
port_store_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                 uint8_t **pointers)
{
   uint64_t translated[PORT_MAX_LANES];
   if (may_be_sparse(port)) {
      mask =
         port_translate_lanes(port, mask, addresses, size_B, ACCESS_STORE, translated, pointers);
      addresses = translated;
   }

   port->counters->written_B += (uint64_t)size_B * util_bitcount(mask);
   if (seeks_races(port))
      seek_races(port, mask, addresses, size_B, ACCESS_STORE);
   locate_lanes(port, mask, addresses, size_B, true, pointers);
}

void
port_fence(struct port *port, bool writes_back, bool invalidates)
{
   if (writes_back)
      port->memory->caches.writers[port->racer.tag].fenced = true;
   port->counters->l1_evictions += invalidates;
   if (seeks_races(port)) {
      races_fence(&port->memory->races, &port->racer, writes_back, invalidates);
      *port->thread = (struct port_thread){.has_just_fenced = true};
   }
   atomic_thread_fence(memory_order_seq_cst);
}
