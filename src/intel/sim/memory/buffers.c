/* SPDX-License-Identifier: MIT */

#include "buffers.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "base/fault.h"

/* A stray access further than this from a buffer is not blamed on it. */
#define NEARBY_B (1 << 20)

#define PAGE_B 4096

static unsigned
region_count(const struct buffers *buffers)
{
   return util_dynarray_num_elements(&buffers->regions, struct region *);
}

struct region *
buffers_at(const struct buffers *buffers, unsigned index)
{
   if (index >= region_count(buffers))
      return NULL;
   return *util_dynarray_element(&buffers->regions, struct region *, index);
}

/* The index of the first region that starts above the address. */
static unsigned
first_above(const struct buffers *buffers, uint64_t address)
{
   struct region *const *regions = util_dynarray_begin(&buffers->regions);
   unsigned low = 0, high = region_count(buffers);
   while (low < high) {
      const unsigned middle = (low + high) / 2;
      if (regions[middle]->buffer.address <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

const struct region *
buffers_find(const struct buffers *buffers, uint64_t address, uint64_t size_B)
{
   const struct region *region = buffers_at(buffers, first_above(buffers, address) - 1);
   return region && region_holds(region, address, size_B) ? region : NULL;
}

void
region_print_address(const struct region *region, uint64_t address, struct sim_fault *fault)
{
   fault_print(fault, "0x%" PRIx64 " (byte %" PRIu64 " of %s)", address,
               address - region->buffer.address, region->buffer.name);
}

void
buffers_explain(const struct buffers *buffers, struct sim_fault *fault, const char *access,
                uint64_t address, uint64_t size_B, const struct region *intended)
{
   fault->address = address;
   fault_print(fault, "%s of %" PRIu64 " bytes at 0x%" PRIx64 " ", access, size_B, address);

   const unsigned index = first_above(buffers, address);
   const struct region *below = buffers_at(buffers, index - 1), *above = buffers_at(buffers, index);
   if (below && region_holds(below, address, size_B)) {
      fault_print(fault, "is in %s, which is %s", below->buffer.name,
                  below->buffer.map ? "read-only" : "not in host memory");
      return;
   }

   fault_print(fault, "is outside every buffer");
   if (intended) {
      below = address >= intended->buffer.address ? intended : NULL;
      above = below ? NULL : intended;
   }

   const uint64_t nearby_B = intended ? UINT64_MAX : NEARBY_B;
   const uint64_t past_B =
      below ? address + size_B - below->buffer.address - below->buffer.size_B : UINT64_MAX;
   const uint64_t before_B = above ? above->buffer.address - address : UINT64_MAX;
   if (below && past_B <= MIN2(before_B, nearby_B)) {
      fault_print(fault, ": it ends %" PRIu64 " bytes past %s, of %" PRIu64 " bytes", past_B,
                  below->buffer.name, below->buffer.size_B);
   } else if (above && before_B <= nearby_B) {
      fault_print(fault, ": it starts %" PRIu64 " bytes before %s", before_B, above->buffer.name);
   }
   if (intended)
      fault_print(fault, ", which this instruction otherwise uses");
}

/* With room for a misaligned start and end, and even, so that episodes are aligned. */
static size_t
tag_count(const struct region *region)
{
   return region->buffer.size_B / 8 * 2 + 4;
}

/* Tags, readers and episodes are one mapping. */
static size_t
tags_size_B(const struct region *region)
{
   return tag_count(region) *
          (sizeof(*region->tags) + sizeof(*region->readers) + sizeof(*region->episodes));
}

static void
free_region(struct region *region)
{
   if (region->tags)
      munmap(region->tags, tags_size_B(region));
   free(region);
}

static struct region *
create_region(const struct sim_buffer *buffer, uint64_t address, bool keeps_history)
{
   const char *name = buffer->name ? buffer->name : "a buffer";
   const size_t name_B = strlen(name) + 1;
   struct region *region = malloc(sizeof(*region) + name_B);
   if (!region)
      return NULL;

   *region = (struct region){.buffer = *buffer};
   region->buffer.address = address;
   region->buffer.name = memcpy(region + 1, name, name_B);
   if (!buffer->map)
      return region;

   /* Only the pages that kernels write come to be. */
   region->tags = mmap(NULL, tags_size_B(region), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
   if (region->tags == MAP_FAILED) {
      free(region);
      return NULL;
   }
   if (keeps_history) {
      region->readers = region->tags + tag_count(region);
      region->episodes = (uint32_t *)(region->readers + tag_count(region));
   }
   return region;
}

bool
buffers_map(struct buffers *buffers, const struct sim_buffer *buffer)
{
   const uint64_t address = buffer->address & ADDRESS_MASK;
   const unsigned index = first_above(buffers, address), count = region_count(buffers);
   const struct region *above = buffers_at(buffers, index);
   const uint64_t room_B = (above ? above->buffer.address : ADDRESS_MASK + 1) - address;
   if (!buffer->size_B || buffer->size_B > room_B || buffers_find(buffers, address, 1))
      return false;
   if (buffer->sparse && (address | buffer->size_B) % PAGE_B)
      return false;

   struct region *region = create_region(buffer, address, buffers->keeps_history);
   if (!region)
      return false;
   if (!util_dynarray_grow(&buffers->regions, struct region *, 1)) {
      free_region(region);
      return false;
   }

   struct region **regions = util_dynarray_begin(&buffers->regions);
   memmove(&regions[index + 1], &regions[index], (count - index) * sizeof(struct region *));
   regions[index] = region;
   buffers->sparse_count += buffer->sparse;
   return true;
}

void
buffers_unmap(struct buffers *buffers, uint64_t address)
{
   address &= ADDRESS_MASK;
   const unsigned next = first_above(buffers, address);
   struct region *region = buffers_at(buffers, next - 1);
   if (!region || region->buffer.address != address)
      return;

   buffers->sparse_count -= region->buffer.sparse;
   free_region(region);
   struct region **regions = util_dynarray_begin(&buffers->regions);
   memmove(&regions[next - 1], &regions[next],
           (region_count(buffers) - next) * sizeof(struct region *));
   (void)util_dynarray_pop_ptr(&buffers->regions, struct region *);
}

void
buffers_clear_tags(struct buffers *buffers)
{
   util_dynarray_foreach(&buffers->regions, struct region *, region) {
      if ((*region)->tags)
         madvise((*region)->tags, tags_size_B(*region), MADV_DONTNEED);
   }
}

void
buffers_unmap_all(struct buffers *buffers)
{
   util_dynarray_foreach(&buffers->regions, struct region *, region)
      free_region(*region);
   util_dynarray_clear(&buffers->regions);
   buffers->sparse_count = 0;
}
