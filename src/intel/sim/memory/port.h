/* SPDX-License-Identifier: MIT */

/* A work-group's one way to global memory. Each access is checked, counted and told
 * to the caches. Its pointer lasts for the message.
 */

#pragma once

#include "base/bits.h"
#include "group_races.h"

struct memory;
struct region;

/* What a port remembers of each thread. It starts at zero.
 *
 * A load of one dword just before or after a fence is how shaders spell an atomic load, and
 * no race. So a race of such a load is held back until the thread's next access.
 */
struct port_thread {
   uint8_t slot;
   bool has_just_fenced;
   struct race held;
   const void *held_instruction;
};

/* An instruction tends to keep to one buffer. Several instructions may share a hint. */
struct port_hint {
   const struct region *region;
   const void *instruction; /* that found it */
};

struct port;

/* Ends the batch; for a race, it may return. The fault has a kind, an address and a message. */
typedef void port_refusal(struct port *port, const void *instruction, const struct sim_fault *why);

struct port {
   struct memory *memory;
   struct racer racer;              /* with its walker's tag; see caches.h */
   bool is_watched;                 /* for races, or for its L1's traffic */
   struct l1 *l1;                   /* NULL unless that is counted */
   struct group_races *group_races; /* NULL unless those are sought; the group sets it */

   /* Set for each message. */
   struct sim_counters *counters;
   struct port_hint *hint;
   struct port_thread *thread;
   const void *instruction;
   uint32_t instruction_offset;

   /* Zero unless the unit sets them. */
   bool skips_l1;
   uint64_t unused_dwords; /* of a load */

   /* Accesses of this message that run from one sparse tile into the next. */
   unsigned split_count;

   port_refusal *refuse;
};

struct port port_create(struct memory *memory, uint16_t tag, unsigned dss, port_refusal *refuse);

const void *port_load(struct port *port, uint64_t address, uint32_t size_B);
void *port_store(struct port *port, uint64_t address, uint32_t size_B);
void *port_atomic(struct port *port, uint64_t address, uint32_t size_B);

/* A load of state, or by the ray unit: not counted in read_B. */
const void *port_fetch(struct port *port, uint64_t address, uint32_t size_B);

/* A store to memory that only this DSS ever uses, which so needs no flush. */
void *port_store_private(struct port *port, uint64_t address, uint32_t size_B);

/* A load or a store for each lane of the mask. Addresses are already cut to 48 bits. */
void port_load_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                     uint8_t **pointers);
void port_store_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                      uint8_t **pointers);

/* Only seeks races, if the port has group_races. The addresses must lie in local memory. */
void port_watch_local(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                      enum access access);

/* Any fence, whatever its scope. */
void port_fence_group(struct port *port, enum space space);

/* A fence whose scope takes in other work-groups too. */
void port_fence(struct port *port, bool writes_back, bool invalidates);

/* Completes those accesses, at the end of a message that has any. */
void port_end_splits(struct port *port);

/* The thread of the last message ends. */
void port_leave(struct port *port);

/* port_sparse.c, for port.c while sparse addresses are in use. */

/* Translates the address and returns NULL, if its bytes lie together in memory. Otherwise
 * the access is made here, and the result stands in for those bytes.
 */
void *port_translate(struct port *port, uint64_t *address, uint32_t size_B, enum access access);

/* The same for each lane. Returns those that have no stand-in among the pointers. */
uint32_t port_translate_lanes(struct port *port, uint32_t mask, const uint64_t *addresses,
                              uint32_t size_B, enum access access, uint64_t *translated,
                              uint8_t **pointers);
