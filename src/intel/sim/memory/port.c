/* SPDX-License-Identifier: MIT */

#include "port.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/fault.h"
#include "memory.h"
#include "util/bitscan.h"

struct port
port_create(struct memory *memory, uint16_t tag, unsigned dss, port_refusal *refuse)
{
   return (struct port){
      .memory = memory,
      .racer = {tag, dss},
      .is_watched = races_are_sought(&memory->races) || memory->l1s,
      .l1 = memory->l1s ? &memory->l1s[dss] : NULL,
      .refuse = refuse,
   };
}

/* A message's addresses, or none. */
struct lanes {
   uint32_t mask;
   const uint64_t *addresses;
};

/* The buffer that a stray access was meant for, going by the same instruction's other lanes or
 * its earlier accesses; or NULL.
 */
static const struct region *
find_intended_region(const struct port *port, struct lanes lanes, uint32_t size_B)
{
   foreach_lane(lane, lanes.mask) {
      const struct region *region =
         buffers_find(&port->memory->buffers, lanes.addresses[lane], size_B);
      if (region)
         return region;
   }
   return port->hint->instruction == port->instruction ? port->hint->region : NULL;
}

static const struct region *
find_region(struct port *port, uint64_t address, uint32_t size_B, bool write, struct lanes lanes)
{
   const struct region *region = port->hint->region;
   if (!region || !region_holds(region, address, size_B))
      region = buffers_find(&port->memory->buffers, address, size_B);
   if (likely(region && region->buffer.map && !(write && region->buffer.read_only))) {
      *port->hint = (struct port_hint){region, port->instruction};
      return region;
   }

   struct sim_fault why = {.kind = SIM_FAULT_ACCESS};
   buffers_explain(&port->memory->buffers, &why, write ? "write" : "read", address, size_B,
                   region ? NULL : find_intended_region(port, lanes, size_B));
   port->refuse(port, port->instruction, &why);
   abort();
}

static void
check_flushed(struct port *port, const struct region *region, uint64_t address, uint32_t size_B)
{
   for (uint64_t at = address; at < address + size_B; at = next_dword(at)) {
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
   for (unsigned i = 0; i < DIV_ROUND_UP(address % 4 + size_B, 4); i++)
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

static struct thread_access
describe_access(const struct port *port, enum space space, enum access access, uint32_t size_B)
{
   return (struct thread_access){
      space, access, port->thread->slot, port->instruction_offset, size_B, port->unused_dwords,
   };
}

static void
seek_races(struct port *port, struct lanes lanes, uint32_t size_B, enum access access)
{
   struct port_thread *thread = port->thread;
   const bool follows_fence = thread->has_just_fenced;
   thread->has_just_fenced = false;
   port_leave(port);
   if (port->skips_l1 && access == ACCESS_LOAD)
      return;
   if (port->skips_l1 && access == ACCESS_STORE)
      access = ACCESS_UNCACHED_STORE;

   const struct thread_access own = describe_access(port, SPACE_GLOBAL, access, size_B);
   struct race race = {RACE_NONE};
   const struct region *region = NULL;
   uint64_t last = UINT64_MAX;
   uint32_t writable_lanes = 0;
   foreach_lane(lane, lanes.mask) {
      const uint64_t address = lanes.addresses[lane];
      if (address == last)
         continue;
      last = address;

      if (!region || !region_holds(region, address, size_B))
         region = find_region(port, address, size_B, access != ACCESS_LOAD, lanes);
      races_access(&port->memory->races, &port->racer, region, address, size_B, port->unused_dwords,
                   access, &race);
      writable_lanes |= (uint32_t)!region->buffer.read_only << lane;
   }
   if (port->group_races && writable_lanes && !race.kind) {
      group_races_access(port->group_races, &own, writable_lanes, lanes.addresses, &race);
      race.region = race.kind ? buffers_find(&port->memory->buffers, race.address, 1) : NULL;
   }

   if (race.kind && (access != ACCESS_LOAD || size_B != 4)) {
      report(port, port->instruction, &race);
   } else if (race.kind && !follows_fence) {
      thread->held = race;
      thread->held_instruction = port->instruction;
   }
}

void
port_watch_local(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                 enum access access)
{
   const struct thread_access own = describe_access(port, SPACE_LOCAL, access, size_B);
   struct race race = {RACE_NONE};
   group_races_access(port->group_races, &own, mask, addresses, &race);
   if (race.kind)
      report(port, port->instruction, &race);
}

static void
count_traffic(struct port *port, struct lanes lanes, uint32_t size_B, enum access access)
{
   l1_follow_flushes(port->l1, port->memory->l1_flushes);
   foreach_lane(lane, lanes.mask) {
      if (port->skips_l1 || access == ACCESS_ATOMIC)
         port->counters->l3_B += size_B;
      else
         (access == ACCESS_LOAD ? l1_load : l1_store)(port->l1, lanes.addresses[lane], size_B,
                                                      port->counters);
   }
}

static ALWAYS_INLINE void
watch(struct port *port, struct lanes lanes, uint32_t size_B, enum access access)
{
   if (likely(!port->is_watched))
      return;
   if (races_are_sought(&port->memory->races))
      seek_races(port, lanes, size_B, access);
   if (port->l1)
      count_traffic(port, lanes, size_B, access);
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

   const struct region *region = find_region(port, address, size_B, false, (struct lanes){0});
   if (port->memory->caches.stale)
      check_flushed(port, region, address, size_B);
   watch(port, (struct lanes){1, &address}, size_B, ACCESS_LOAD);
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

   const struct region *region = find_region(port, address, size_B, true, (struct lanes){0});
   watch(port, (struct lanes){1, &address}, size_B, ACCESS_STORE);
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
   tag_write(port->hint->region, address, size_B, 0);
   return pointer;
}

void *
port_atomic(struct port *port, uint64_t address, uint32_t size_B)
{
   void *stand_in = translate(port, &address, size_B, ACCESS_ATOMIC);
   if (stand_in)
      return stand_in;

   const struct region *region = find_region(port, address, size_B, true, (struct lanes){0});
   if (port->memory->caches.stale)
      check_flushed(port, region, address, size_B);
   watch(port, (struct lanes){1, &address}, size_B, ACCESS_ATOMIC);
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
         region = *find_region(port, address, size_B, write, (struct lanes){mask, addresses});
      if (write)
         tag_write(&region, address, size_B, tag);
      else if (unlikely(stale))
         check_flushed(port, port->hint->region, address, size_B);
      pointers[lane] = region_pointer(&region, address);
   }
}

void
port_load_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                uint8_t **pointers)
{
   port->counters->read_B += (uint64_t)size_B * util_bitcount(mask);

   uint64_t translated[MAX_LANES];
   if (may_be_sparse(port)) {
      mask = port_translate_lanes(port, mask, addresses, size_B, ACCESS_LOAD, translated, pointers);
      addresses = translated;
   }

   locate_lanes(port, mask, addresses, size_B, false, pointers);
   watch(port, (struct lanes){mask, addresses}, size_B, ACCESS_LOAD);
}

void
port_store_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                 uint8_t **pointers)
{
   uint64_t translated[MAX_LANES];
   if (may_be_sparse(port)) {
      mask =
         port_translate_lanes(port, mask, addresses, size_B, ACCESS_STORE, translated, pointers);
      addresses = translated;
   }

   port->counters->written_B += (uint64_t)size_B * util_bitcount(mask);
   watch(port, (struct lanes){mask, addresses}, size_B, ACCESS_STORE);
   locate_lanes(port, mask, addresses, size_B, true, pointers);
}

void
port_fence_group(struct port *port, enum space space)
{
   if (port->group_races)
      group_races_fence(port->group_races, space, port->thread->slot);
}

void
port_fence(struct port *port, bool writes_back, bool invalidates)
{
   if (writes_back)
      port->memory->caches.writers[port->racer.tag].fenced = true;
   port->counters->l1_evictions += invalidates;
   if (port->l1 && invalidates) {
      l1_follow_flushes(port->l1, port->memory->l1_flushes);
      l1_evict(port->l1, port->counters);
   }
   if (races_are_sought(&port->memory->races)) {
      races_fence(&port->memory->races, &port->racer, writes_back, invalidates);
      port->thread->has_just_fenced = true;
      port->thread->held.kind = RACE_NONE;
   }
   atomic_thread_fence(memory_order_seq_cst);
}
