/* SPDX-License-Identifier: MIT */

/* grl_driver.h, for batches in host memory. */

#include <string.h>

#include "commands.h"
#include "grl_debug.h"
#include "runner_private.h"

#define BLOCK_B 8192

static struct runner_batch *
runner_batch(struct grl_batch *batch)
{
   return container_of(batch, struct runner_batch, base);
}

static struct runner_block *
add_block(struct runner_batch *batch, const char *name, enum runner_heap heap,
          enum runner_place place, uint64_t size_B)
{
   /* The first failure's message is the one to keep. */
   if (batch->base.out_of_memory)
      return NULL;

   struct runner_block *block =
      runner_block_create(batch->runner, &batch->blocks, name, heap, place, size_B);
   batch->base.out_of_memory = !block;
   return block;
}

static struct grl_allocation
take(struct runner_stream *stream, uint64_t size_B)
{
   const uint64_t offset_B = stream->used_B;
   stream->used_B += size_B;
   return (struct grl_allocation){stream->block->address + offset_B, stream->block->map + offset_B};
}

static bool
has_room(const struct runner_stream *stream, uint64_t size_B)
{
   return stream->block && size_B <= stream->block->size_B - stream->used_B;
}

static uint32_t *
emit(struct grl_batch *base, unsigned dwords)
{
   struct runner_batch *batch = runner_batch(base);
   assert(!batch->ended);

   /* A buffer always keeps room for the jump to the next. */
   const uint64_t size_B = dwords * sizeof(uint32_t);
   const uint64_t jump_B = RUNNER_JUMP_DWORDS * sizeof(uint32_t);
   if (!has_room(&batch->commands, size_B + jump_B)) {
      struct runner_block *next = add_block(batch, "batch", RUNNER_HEAP_DATA, RUNNER_ON_HOST,
                                            MAX2(BLOCK_B, size_B + jump_B));
      if (!next)
         return NULL;
      memset(next->map, 0, next->size_B);

      if (batch->commands.block) {
         batch->runner->commands->pack_jump(take(&batch->commands, jump_B).map, next->address);
      } else {
         batch->address = next->address;
      }
      batch->commands = (struct runner_stream){next};
   }
   return take(&batch->commands, size_B).map;
}

static uint64_t
address(struct grl_batch *base, const uint32_t *location)
{
   const struct runner_block *block = runner_batch(base)->commands.block;
   return block->address + ((const uint8_t *)location - block->map);
}

static struct grl_allocation
allocate_in_stream(struct runner_batch *batch, struct runner_stream *stream, const char *name,
                   enum runner_heap heap, uint64_t size_B)
{
   size_B = align64(size_B, 64);
   if (!has_room(stream, size_B)) {
      *stream = (struct runner_stream){
         add_block(batch, name, heap, RUNNER_ON_HOST, MAX2(BLOCK_B, size_B)),
      };
   }
   return stream->block ? take(stream, size_B) : (struct grl_allocation){0};
}

static struct grl_allocation
allocate(struct grl_batch *base, enum grl_memory memory, uint64_t size_B)
{
   struct runner_batch *batch = runner_batch(base);
   const struct runner_block *block;

   switch (memory) {
   case GRL_MEMORY_STREAMER:
      return allocate_in_stream(batch, &batch->streamer_memory, "streamer memory", RUNNER_HEAP_DATA,
                                size_B);
   case GRL_MEMORY_ARGUMENTS:
      return allocate_in_stream(batch, &batch->arguments, "arguments", RUNNER_HEAP_GENERAL, size_B);

   /* A block each, so that the model catches a kernel that runs past the end. */
   case GRL_MEMORY_TABLE:
      block = add_block(batch, "table", RUNNER_HEAP_DATA, RUNNER_ON_BOTH, size_B);
      return block ? (struct grl_allocation){block->address, block->map}
                   : (struct grl_allocation){0};
   case GRL_MEMORY_KERNEL:
      block = add_block(batch, "kernel memory", RUNNER_HEAP_DATA, RUNNER_ON_DEVICE, size_B);
      return (struct grl_allocation){block ? block->address : 0};
   }
   unreachable("no such memory");
}

static void
dispatch(struct grl_batch *base, const struct grl_dispatch *dispatch)
{
   struct runner_batch *batch = runner_batch(base);
   if (base->out_of_memory)
      return;

   const struct runner_block *code = runner_get_kernel(batch->runner, dispatch->kernel);
   if (!code) {
      base->out_of_memory = true;
      return;
   }

   batch->runner->commands->dispatch(base, dispatch, code->address);
   batch->scratch_B = MAX2(batch->scratch_B, dispatch->kernel->scratch_B);
}

static void
flush(struct grl_batch *base, enum grl_flush flush)
{
   runner_batch(base)->runner->commands->flush(base, flush);
}

/* The batch's first commands have readied the pipeline, and no flush is ever pending. */
static void
begin(UNUSED struct grl_batch *base)
{
}

static const struct grl_driver driver = {
   .begin = begin,
   .emit = emit,
   .address = address,
   .allocate = allocate,
   .dispatch = dispatch,
   .flush = flush,
};

/* Returns the offset of its surface state, or 0. */
static uint32_t
add_scratch(struct runner_batch *batch)
{
   const struct isl_device *isl = &batch->runner->isl;
   const struct runner_block *memory = add_block(
      batch, "kernel scratch", RUNNER_HEAP_DATA, RUNNER_ON_HOST,
      (uint64_t)batch->scratch_B * SIM_DSS_COUNT * sim_dss_threads(batch->runner->platform));
   const struct runner_block *surface =
      add_block(batch, "scratch surface", RUNNER_HEAP_SURFACES, RUNNER_ON_HOST, isl->ss.size);
   if (!surface)
      return 0;

   isl_buffer_fill_state(isl, surface->map, .address = memory->address, .size_B = memory->size_B,
                         .mocs = batch->base.mocs, .format = ISL_FORMAT_RAW,
                         .swizzle = ISL_SWIZZLE_IDENTITY, .stride_B = batch->scratch_B,
                         .is_scratch = true);
   return surface->address - RUNNER_HEAP_BASE(RUNNER_HEAP_SURFACES);
}

static bool
upload_tables(struct runner_batch *batch)
{
   list_for_each_entry(struct runner_block, block, &batch->blocks, link) {
      if (block->on_device && block->map &&
          !runner_check(
             opencl_write(batch->runner->opencl, block->address, block->map, block->size_B)))
         return false;
   }
   return true;
}

bool
runner_batch_end(struct runner_batch *batch)
{
   if (batch->ended)
      return !batch->base.out_of_memory;

   runner_batch_barrier(batch);
   batch->runner->commands->end(&batch->base);
   batch->ended = true;

   const bool needs_scratch = batch->scratch_B && runner_is_model(batch->runner);
   const uint32_t scratch_surface = needs_scratch ? add_scratch(batch) : 0;
   if (batch->base.out_of_memory || !upload_tables(batch)) {
      batch->base.out_of_memory = true;
      return false;
   }

   /* The code makes up for this shift, and only intel_clc's for gfx12.5 expects 4. */
   const struct grl_kernel *kernel = grl_get_kernel(batch->base.devinfo, 0);
   const unsigned shift = batch->base.devinfo->ver < 20 && (!kernel || kernel->binary) ? 4 : 6;
   batch->runner->commands->pack_cfe_state(batch->cfe_state, batch->runner->platform,
                                           scratch_surface >> shift);
   return true;
}

struct runner_batch *
runner_batch_create(struct runner *runner, uint32_t debug)
{
   struct runner_batch *batch = calloc(1, sizeof(*batch));
   if (!batch) {
      runner_fail("out of memory");
      return NULL;
   }

   batch->runner = runner;
   batch->base = (struct grl_batch){
      .driver = &driver,
      .devinfo = &runner->devinfo,
      .mocs = isl_mocs(&runner->isl, 0, false),
      .post_sync_mocs = grl_uncached_mocs(&runner->devinfo),
      .debug = debug | grl_debug_from_environment(),
   };
   list_inithead(&batch->blocks);
   list_add(&batch->link, &runner->batches);

   batch->cfe_state = runner->commands->begin(&batch->base);
   if (batch->base.out_of_memory) {
      runner_batch_destroy(batch);
      return NULL;
   }
   return batch;
}

void
runner_batch_destroy(struct runner_batch *batch)
{
   list_for_each_entry_safe(struct runner_block, block, &batch->blocks, link)
      runner_block_destroy(batch->runner, block);
   list_del(&batch->link);
   free(batch);
}

struct grl_batch *
runner_batch_commands(struct runner_batch *batch)
{
   return &batch->base;
}

void
runner_batch_barrier(struct runner_batch *batch)
{
   flush(&batch->base, GRL_FLUSH_FOR_STREAMER);
}
