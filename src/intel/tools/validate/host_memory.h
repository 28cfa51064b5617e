/* SPDX-License-Identifier: MIT */

/* Copies of GPU memory, for the host code that follows GPU addresses. */

#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include "util/u_dynarray.h"

#include "grl_format.h"

struct host_range {
   uint64_t address;
   uint64_t size_B;
   const uint8_t *data;
};

struct host_memory {
   const struct host_range *ranges;
   uint32_t count;
   bool sorted; /* by address, so that many are searched quickly */
};

static inline int
compare_host_ranges(const void *a, const void *b)
{
   const uint64_t first = ((const struct host_range *)a)->address & GRL_ADDRESS_BITS;
   const uint64_t second = ((const struct host_range *)b)->address & GRL_ADDRESS_BITS;
   return (first > second) - (first < second);
}

static inline struct host_memory
sorted_host_memory(struct host_range *ranges, uint32_t count)
{
   if (count)
      qsort(ranges, count, sizeof(*ranges), compare_host_ranges);
   return (struct host_memory){ranges, count, true};
}

/* Of an array of struct host_range, which it sorts and does not copy. */
static inline struct host_memory
host_memory_of(struct util_dynarray *ranges)
{
   return sorted_host_memory(ranges->data, util_dynarray_num_elements(ranges, struct host_range));
}

/* From the address to the end of its range; empty if no range has it. */
static inline struct host_range
host_memory_at(const struct host_memory *memory, uint64_t address)
{
   uint32_t first = 0, end = memory->count;
   while (memory->sorted && end - first > 1) {
      const uint32_t middle = first + (end - first) / 2;
      if (compare_host_ranges(&memory->ranges[middle], &(struct host_range){address}) <= 0)
         first = middle;
      else
         end = middle;
   }

   for (uint32_t i = first; i < end; i++) {
      const struct host_range *range = &memory->ranges[i];
      const uint64_t offset_B = (address - range->address) & GRL_ADDRESS_BITS;

      if (offset_B < range->size_B)
         return (struct host_range){address, range->size_B - offset_B, range->data + offset_B};
   }
   return (struct host_range){.address = address};
}
