/* SPDX-License-Identifier: MIT */

/* A work-group's one way to global memory. Each access is checked, counted and told
 * to the caches. Its pointer lasts for the message.
 */

#pragma once

#include "base/bits.h"
#include "sim.h"

struct memory;
struct region;

struct port {
   struct memory *memory;
   uint16_t tag; /* its walker's; see caches.h */

   /* Set for each message. An instruction tends to keep to one buffer. */
   struct sim_counters *counters;
   const struct region **last_region;

   /* Ends the batch, and does not return. The fault has a kind, an address and a message. */
   void (*refuse)(struct port *port, const struct sim_fault *why);
};

const void *port_load(struct port *port, uint64_t address, uint32_t size_B);
void *port_store(struct port *port, uint64_t address, uint32_t size_B);
void *port_atomic(struct port *port, uint64_t address, uint32_t size_B);

/* A load of state, or by the ray unit: not counted in read_B. */
const void *port_fetch(struct port *port, uint64_t address, uint32_t size_B);

/* The same for each lane of the mask. Addresses are already cut to 48 bits. */
void port_load_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                     uint8_t **pointers);
void port_store_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                      uint8_t **pointers);

/* A fence whose scope takes in other work-groups. */
void port_fence(struct port *port);
