/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <string.h>

#include "util/os_misc.h"

#include "runner_private.h"

#define ALIGNMENT_B 64

/* Unmapped after each block, so that running past its end is a fault. It keeps
 * the next from being aligned more than was promised.
 */
#define GAP_B (4096 + ALIGNMENT_B)

/* Fills what nothing has written yet. As a count or an address it is absurd. */
#define POISON 0xcd

/* Below this, asking the kernel how much memory is left takes longer than the allocation. */
#define LARGE_B (16 << 20)

static uint8_t *
allocate_host_memory(uint64_t size_B)
{
   /* Linux promises memory that it does not have, and kills whoever then uses it. */
   uint64_t available_B;
   if (size_B >= LARGE_B && os_get_available_system_memory(&available_B) && size_B > available_B)
      return NULL;

   uint8_t *map = aligned_alloc(ALIGNMENT_B, align64(size_B, ALIGNMENT_B));
   if (map)
      memset(map, POISON, size_B);
   return map;
}

/* Aligned, or each block would leave a sliver that every later search must pass. */
static uint64_t
span_B(const struct runner_block *block)
{
   return align64(block->size_B, ALIGNMENT_B) + GAP_B;
}

static const char *
place_block(struct runner *runner, struct runner_block *block, const char *name,
            enum runner_place place)
{
   if (!block->on_device || place & RUNNER_ON_HOST) {
      block->map = allocate_host_memory(block->size_B);
      if (!block->map)
         return "this machine has too little memory";
   }

   if (block->on_device) {
      const char *error = opencl_allocate(runner->opencl, block->size_B, &block->address);
      if (error)
         return error;
   } else {
      block->address = util_vma_heap_alloc(&runner->heaps[block->heap], span_B(block), ALIGNMENT_B);
      if (!block->address)
         return "there are no GPU addresses left";
   }

   const struct sim_buffer buffer = {
      .name = name,
      .address = block->address,
      .size_B = block->size_B,
      .map = block->map,
      .read_only = place == RUNNER_ON_BOTH,
      .capture = place & RUNNER_ON_HOST,
   };
   return sim_map(runner->gpu, &buffer) ? NULL : "its address cannot be mapped";
}

static void
release_block(struct runner *runner, struct runner_block *block)
{
   if (block->address && block->on_device)
      opencl_free(runner->opencl, block->address);
   else if (block->address)
      util_vma_heap_free(&runner->heaps[block->heap], block->address, span_B(block));
   free(block->map);
   free(block);
}

struct runner_block *
runner_block_create(struct runner *runner, struct list_head *owner, const char *name,
                    enum runner_heap heap, enum runner_place place, uint64_t size_B)
{
   struct runner_block *block = calloc(1, sizeof(*block));
   if (!block) {
      runner_fail("out of memory");
      return NULL;
   }

   block->heap = heap;
   block->on_device = runner->opencl && place & RUNNER_ON_DEVICE;
   block->size_B = MAX2(size_B, 1);

   const char *error = place_block(runner, block, name, place);
   if (error) {
      runner_fail("cannot allocate %" PRIu64 " bytes for %s: %s", size_B, name, error);
      release_block(runner, block);
      return NULL;
   }

   list_add(&block->link, owner);
   return block;
}

void
runner_block_destroy(struct runner *runner, struct runner_block *block)
{
   sim_unmap(runner->gpu, block->address);
   list_del(&block->link);
   release_block(runner, block);
}

bool
runner_buffer_create(struct runner *runner, const char *name, uint64_t size_B, const void *data,
                     struct runner_buffer *buffer)
{
   *buffer = (struct runner_buffer){0};
   const struct runner_block *block = runner_block_create(
      runner, &runner->blocks, name, RUNNER_HEAP_DATA, RUNNER_ON_DEVICE, size_B);
   if (!block)
      return false;

   *buffer = (struct runner_buffer){block->address, size_B};
   if (data && !runner_write(runner, block->address, data, size_B)) {
      runner_buffer_destroy(runner, buffer);
      return false;
   }
   return true;
}

void
runner_buffer_destroy(struct runner *runner, struct runner_buffer *buffer)
{
   list_for_each_entry(struct runner_block, block, &runner->blocks, link) {
      if (block->address == buffer->address) {
         runner_block_destroy(runner, block);
         break;
      }
   }
   *buffer = (struct runner_buffer){0};
}

/* Sets map to the range's bytes, or to NULL if they are on the OpenCL device. */
static bool
find_range(struct runner *runner, uint64_t address, uint64_t size_B, uint8_t **map)
{
   const struct sim_buffer *buffer = sim_find_buffer(runner->gpu, address);
   if (!buffer || size_B > buffer->size_B - (address - buffer->address))
      return runner_fail("%" PRIu64 " bytes at 0x%" PRIx64 " lie in no one buffer", size_B,
                         address);

   *map = buffer->map ? (uint8_t *)buffer->map + (address - buffer->address) : NULL;
   return true;
}

bool
runner_write(struct runner *runner, uint64_t address, const void *data, uint64_t size_B)
{
   uint8_t *map = NULL;
   if (!size_B || !find_range(runner, address, size_B, &map))
      return !size_B;
   if (!map)
      return runner_check(opencl_write(runner->opencl, address, data, size_B));
   memcpy(map, data, size_B);
   return true;
}

bool
runner_read(struct runner *runner, uint64_t address, void *data, uint64_t size_B)
{
   uint8_t *map = NULL;
   if (!size_B || !find_range(runner, address, size_B, &map))
      return !size_B;
   if (!map)
      return runner_check(opencl_read(runner->opencl, address, data, size_B));
   memcpy(data, map, size_B);
   return true;
}

bool
runner_fill(struct runner *runner, uint64_t address, uint8_t byte, uint64_t size_B)
{
   uint8_t *map = NULL;
   if (!size_B || !find_range(runner, address, size_B, &map))
      return !size_B;
   if (!map)
      return runner_check(opencl_fill(runner->opencl, address, byte, size_B));
   memset(map, byte, size_B);
   return true;
}
