/* SPDX-License-Identifier: MIT */

/* The GPU's address space. It does not change while a batch runs. */

#pragma once

#include "base/bits.h"
#include "sim.h"
#include "util/u_dynarray.h"

struct region {
   struct sim_buffer buffer;

   /* For each dword, who wrote it last; see caches.h. NULL if there is no map. */
   uint16_t *tags;

   /* For each dword, if races are sought: its last write's episode and its last reader's tag. */
   uint32_t *episodes;
   uint16_t *readers;
};

struct buffers {
   struct util_dynarray regions; /* of struct region *, by rising address */
   bool keeps_history;           /* gives regions their episodes and readers */
   unsigned sparse_count;
};

static inline bool
region_holds(const struct region *region, uint64_t address, uint64_t size_B)
{
   const uint64_t offset = address - region->buffer.address;
   return offset < region->buffer.size_B && size_B <= region->buffer.size_B - offset;
}

static inline void *
region_pointer(const struct region *region, uint64_t address)
{
   return (char *)region->buffer.map + (address - region->buffer.address);
}

static inline size_t
region_dword(const struct region *region, uint64_t address)
{
   return address / 4 - region->buffer.address / 4;
}

static inline uint16_t *
region_tag(const struct region *region, uint64_t address)
{
   return &region->tags[region_dword(region, address)];
}

/* As sim_map() and sim_unmap(). */
bool buffers_map(struct buffers *buffers, const struct sim_buffer *buffer);
void buffers_unmap(struct buffers *buffers, uint64_t address);

/* By rising address, and NULL past either end. */
struct region *buffers_at(const struct buffers *buffers, unsigned index);

/* The one region that holds all those bytes, or NULL. */
const struct region *buffers_find(const struct buffers *buffers, uint64_t address, uint64_t size_B);

/* Appends "0x1040 (byte 64 of NAME)" to the message. */
void region_print_address(const struct region *region, uint64_t address, struct sim_fault *fault);

/* Sets the fault's address and says why the access, "read" or "write", is refused. The
 * region that it was meant for may be NULL.
 */
void buffers_explain(const struct buffers *buffers, struct sim_fault *fault, const char *access,
                     uint64_t address, uint64_t size_B, const struct region *intended);

void buffers_clear_tags(struct buffers *buffers);
void buffers_unmap_all(struct buffers *buffers);
