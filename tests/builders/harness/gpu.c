/* SPDX-License-Identifier: MIT */

#include "gpu.h"

#include <inttypes.h>

#define GUARD_B    1024
#define GUARD_BYTE 0xa5

static struct buffer *
create_buffer(struct gpu *gpu, const char *name, uint64_t size_B, bool writable)
{
   struct buffer *buffer = rzalloc(gpu, struct buffer);

   /* The model faults even on a read past the end, which a guard would allow. */
   const bool exact = !writable && runner_is_model(gpu->runner);
   const uint64_t total_B = GUARD_B + 64 + size_B + (exact ? 0 : GUARD_B);

   expect(runner_buffer_create(gpu->runner, name, total_B - (exact ? 64 : 0), NULL,
                               &buffer->allocation),
          "%s", runner_error());

   const struct runner_buffer *allocation = &buffer->allocation;
   assert_true(runner_fill(gpu->runner, allocation->address, GUARD_BYTE, allocation->size_B));

   buffer->name = name;
   buffer->address = allocation->address + GUARD_B;
   if (!exact)
      buffer->address |= 64;
   buffer->size_B = size_B;
   buffer->data = ralloc_size(buffer, size_B);
   buffer->writable = writable;

   const struct host_range range = {buffer->address, size_B, buffer->data};
   util_dynarray_append(&gpu->buffers, struct buffer *, buffer);
   util_dynarray_append(&gpu->ranges, struct host_range, range);
   return buffer;
}

void
gpu_write(struct gpu *gpu, const struct buffer *buffer)
{
   assert_true(runner_write(gpu->runner, buffer->address, buffer->data, buffer->size_B));
}

struct buffer *
gpu_input(struct gpu *gpu, const char *name, const void *data, uint64_t size_B)
{
   struct buffer *buffer = create_buffer(gpu, name, size_B, false);

   if (size_B)
      memcpy(buffer->data, data, size_B);
   gpu_write(gpu, buffer);
   return buffer;
}

struct buffer *
gpu_output(struct gpu *gpu, const char *name, uint64_t size_B)
{
   struct buffer *buffer = create_buffer(gpu, name, size_B, true);

   memset(buffer->data, 0xff, size_B);
   gpu_write(gpu, buffer);
   return buffer;
}

void
gpu_free(struct gpu *gpu, struct buffer *buffer)
{
   struct buffer **buffers = gpu->buffers.data;
   struct host_range *ranges = gpu->ranges.data;
   unsigned i = util_dynarray_num_elements(&gpu->buffers, struct buffer *) - 1;

   while (buffers[i] != buffer)
      i--;
   buffers[i] = util_dynarray_pop(&gpu->buffers, struct buffer *);
   ranges[i] = util_dynarray_pop(&gpu->ranges, struct host_range);

   runner_buffer_destroy(gpu->runner, &buffer->allocation);
   ralloc_free(buffer);
}

static void
close_batch(struct gpu *gpu)
{
   if (gpu->batch)
      runner_batch_destroy(gpu->batch);
   gpu->batch = NULL;
}

void
gpu_reset(struct gpu *gpu)
{
   close_batch(gpu);
   while (gpu->buffers.size)
      gpu_free(gpu, util_dynarray_top(&gpu->buffers, struct buffer *));
}

struct host_memory
gpu_memory(const struct gpu *gpu)
{
   return (struct host_memory){
      gpu->ranges.data,
      util_dynarray_num_elements(&gpu->ranges, struct host_range),
   };
}

struct grl_batch *
gpu_commands(struct gpu *gpu)
{
   if (!gpu->batch)
      gpu->batch = runner_batch_create(gpu->runner, gpu->debug);
   expect(gpu->batch, "%s", runner_error());

   struct grl_batch *commands = runner_batch_commands(gpu->batch);
   commands->layout = gpu->layout;
   return commands;
}

static const char *
find_stray_write(struct gpu *gpu, const struct buffer *buffer, const uint8_t *allocation)
{
   const int64_t start = buffer->address - buffer->allocation.address;
   const int64_t guards[2][2] = {
      {-start, 0},
      {buffer->size_B, buffer->allocation.size_B - start},
   };

   for (unsigned side = 0; side < 2; side++) {
      for (int64_t i = guards[side][0]; i < guards[side][1]; i++) {
         if (allocation[start + i] != GUARD_BYTE) {
            return ralloc_asprintf(gpu, "a write to byte %" PRId64 " of the %" PRIu64 " of %s", i,
                                   buffer->size_B, buffer->name);
         }
      }
   }
   if (!buffer->writable && memcmp(buffer->data, allocation + start, buffer->size_B) != 0)
      return ralloc_asprintf(gpu, "a write to %s, which is an input", buffer->name);
   return NULL;
}

static const char *
read_back(struct gpu *gpu, struct buffer *buffer)
{
   const struct runner_buffer *allocation = &buffer->allocation;
   uint8_t *bytes = ralloc_size(buffer, allocation->size_B);

   assert_true(runner_read(gpu->runner, allocation->address, bytes, allocation->size_B));
   const char *error = find_stray_write(gpu, buffer, bytes);
   if (buffer->writable)
      memcpy(buffer->data, bytes + (buffer->address - allocation->address), buffer->size_B);
   ralloc_free(bytes);
   return error;
}

const char *
gpu_try(struct gpu *gpu)
{
   struct runner_result result;

   if (!runner_submit(gpu->batch, &result))
      return runner_error();
   gpu->counters = *result.counters;

   util_dynarray_foreach(&gpu->buffers, struct buffer *, buffer) {
      const char *error = read_back(gpu, *buffer);
      if (error)
         return error;
   }
   return NULL;
}

void
gpu_run(struct gpu *gpu)
{
   const char *error = gpu_try(gpu);

   expect(!error, "%s", error);
   close_batch(gpu);
}

void
gpu_skip_unless_model(const struct gpu *gpu, const char *reason)
{
   if (!runner_is_model(gpu->runner)) {
      print_message("only on the model: %s\n", reason);
      skip();
   }
}

uint32_t
random_below(struct gpu *gpu, uint32_t limit)
{
   return (uint32_t)(erand48(gpu->random_state) * limit);
}

float
random_between(struct gpu *gpu, float low, float high)
{
   return (float)(low + erand48(gpu->random_state) * ((double)high - low));
}
