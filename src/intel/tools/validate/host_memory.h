/* SPDX-License-Identifier: MIT */

/* Copies of GPU memory, for the host code that follows GPU addresses. */

#pragma once

#include "grl_format.h"

struct host_range {
   uint64_t address;
   uint64_t size_B;
   const uint8_t *data;
};

struct host_memory {
   const struct host_range *ranges;
   uint32_t count;
};

/* From the address to the end of its range; empty if no range has it. */
static inline struct host_range
host_memory_at(const struct host_memory *memory, uint64_t address)
{
   for (uint32_t i = 0; i < memory->count; i++) {
      const struct host_range *range = &memory->ranges[i];
      const uint64_t offset_B = (address - range->address) & GRL_ADDRESS_BITS;

      if (offset_B < range->size_B)
         return (struct host_range){address, range->size_B - offset_B, range->data + offset_B};
   }
   return (struct host_range){.address = address};
}
