/* SPDX-License-Identifier: MIT */

/* A metakernel's start and end, its jumps, its dispatches and its waits. */

#include <string.h>

#include "streamer_private.h"

#include "common/intel_gem.h"
#include "dev/intel_device_info.h"
#include "util/u_math.h"

uint32_t *
grl_cs_emit(struct grl_cs *cs, unsigned dwords)
{
   struct grl_batch *batch = cs->batch;
   assert(dwords <= ARRAY_SIZE(cs->discarded));

   uint32_t *location = batch->out_of_memory ? NULL : batch->driver->emit(batch, dwords);
   batch->out_of_memory |= !location;
   return location ? location : cs->discarded;
}

void
grl_cs_begin(struct grl_cs *cs, struct grl_batch *batch, uint32_t file)
{
   assert(batch->devinfo->verx10 >= 125);
   *cs = (struct grl_cs){
      .batch = batch,
      .packer = batch->devinfo->ver >= 30   ? &gfx30_grl_cs_packer
                : batch->devinfo->ver >= 20 ? &gfx20_grl_cs_packer
                                            : &gfx125_grl_cs_packer,
      .file = file,
   };

   /* Whatever came before may have left a store in flight. */
   cs->needs_fence = cs->packer->reorders_loads;
   batch->driver->begin(batch);
}

static void
mark(struct grl_cs *cs, uint32_t value)
{
   if (cs->batch->debug & GRL_DEBUG_SOURCE_LINES) {
      grl_cs_flush(cs);
      cs->packer->mark(cs, value);
   }
}

void
grl_cs_line(struct grl_cs *cs, unsigned line)
{
   mark(cs, cs->file << GRL_MARK_LINE_BITS | line);
}

/* Leaves nothing held back, and no store in flight. */
static void
settle(struct grl_cs *cs)
{
   grl_cs_fence(cs);
   grl_cs_flush(cs);
}

void
grl_cs_end(struct grl_cs *cs)
{
   settle(cs);
   mark(cs, 0);
}

void
grl_cs_label(struct grl_cs *cs, struct grl_cs_label *label)
{
   settle(cs);
   cs->known_halves = 0;

   const uint32_t *location = cs->packer->label(cs);
   if (cs->batch->out_of_memory)
      return;

   label->address = cs->batch->driver->address(cs->batch, location);
   const uint64_t target = intel_48b_address(label->address);
   while (label->last_jump) {
      uint32_t *field = label->last_jump;
      memcpy(&label->last_jump, field, sizeof(label->last_jump));
      memcpy(field, &target, sizeof(target));
   }
}

void
grl_cs_jump(struct grl_cs *cs, struct grl_cs_label *label, struct grl_cs_value condition)
{
   const bool predicated = condition.kind != GRL_CS_NONE;
   if (predicated)
      grl_cs_move(cs, grl_cs_register(GRL_CS_PREDICATE_RESULT, 4), condition);
   settle(cs);

   /* Until the label is placed, the address field links to the jump before. */
   uint32_t *field = cs->packer->jump(cs, predicated, label->address);
   if (!label->address) {
      memcpy(field, &label->last_jump, sizeof(label->last_jump));
      label->last_jump = field;
   }
}

void
grl_cs_predicate(struct grl_cs *cs, struct grl_cs_value condition)
{
   grl_cs_move(cs, grl_cs_register(GRL_CS_PREDICATE_SOURCE0, 8), condition);
   grl_cs_move(cs, grl_cs_register(GRL_CS_PREDICATE_SOURCE1, 8), grl_cs_host(0));
   grl_cs_flush(cs);
   cs->packer->predicate(cs);
}

/* Puts a value into an argument block: now if the host has it, or else by a command. */
static void
pass(struct grl_cs *cs, struct grl_allocation block, size_t offset_B, uint32_t size_B,
     struct grl_cs_value value)
{
   if (value.kind == GRL_CS_REGISTER) {
      grl_cs_store(cs, grl_cs_host(block.address + offset_B), value, size_B);
   } else {
      memcpy((char *)block.map + offset_B, value.kind == GRL_CS_BYTES ? value.bytes : &value.bits,
             MIN2(size_B, value.size_B));
   }
}

static uint32_t
argument_block_B(const struct grl_kernel *kernel)
{
   uint32_t end_B = sizeof(struct grl_system_values);
   for (unsigned i = 0; i < kernel->argument_count; i++)
      end_B = MAX2(end_B, (uint32_t)kernel->arguments[i].offset_B + kernel->arguments[i].size_B);
   return align(end_B, 64);
}

void
grl_cs_dispatch(struct grl_cs *cs, const struct grl_cs_launch *launch)
{
   struct grl_batch *batch = cs->batch;
   const enum grl_platform platform = grl_get_platform(batch->devinfo);
   if (platform == GRL_PLATFORM_COUNT || !launch->kernel[platform].code) {
      batch->out_of_memory = true;
      return;
   }

   const struct grl_kernel *kernel = &launch->kernel[platform];
   assert(kernel->argument_count == launch->argument_count);
   assert(launch->post_sync_address % 8 == 0);

   const uint32_t block_B = argument_block_B(kernel);

   /* From Xe2 a kernel loads arguments by the register of 64 bytes, from any multiple of 32. */
   const uint32_t overfetch_B = 64;
   const struct grl_allocation block =
      batch->driver->allocate(batch, GRL_MEMORY_ARGUMENTS, block_B + overfetch_B);
   batch->out_of_memory |= !block.map;
   if (batch->out_of_memory)
      return;
   memset(block.map, 0, block_B);

   for (unsigned axis = 0; axis < 3; axis++) {
      const bool is_stored = launch->indirect && launch->reads_group_counts;
      pass(cs, block, offsetof(struct grl_system_values, group_counts[axis]), 4,
           is_stored ? grl_cs_dimension(axis) : grl_cs_host(launch->groups[axis]));
   }
   for (unsigned i = 0; i < launch->argument_count; i++) {
      pass(cs, block, kernel->arguments[i].offset_B, kernel->arguments[i].size_B,
           launch->arguments[i]);
   }

   /* The kernel may read, and its post-sync may overwrite, what the streamer stored. */
   settle(cs);

   const struct grl_dispatch dispatch = {
      .kernel = kernel,
      .arguments = block,
      .arguments_B = block_B,
      .indirect = launch->indirect,
      .groups = {launch->groups[0], launch->groups[1], launch->groups[2]},
      .predicated = launch->predicated,
      .post_sync_address = launch->post_sync_address,
      .post_sync_value = launch->post_sync_value,
      .post_sync_timestamp = launch->post_sync_timestamp,
   };
   batch->driver->dispatch(batch, &dispatch);
   if (batch->debug & GRL_DEBUG_SAFE_WAITS)
      batch->driver->flush(batch, GRL_FLUSH_FOR_STREAMER);
}

/* As ANV_DEVINFO_HAS_COHERENT_L3_CS: elsewhere, the streamer reads past L3. */
static bool
streamer_sees_l3(const struct grl_batch *batch)
{
   return intel_device_info_is_dg2(batch->devinfo) &&
          !(batch->debug & (GRL_DEBUG_SAFE_WAITS | GRL_DEBUG_FLUSH_L3));
}

void
grl_cs_wait_idle(struct grl_cs *cs, enum grl_flush flush)
{
   settle(cs);
   cs->batch->driver->flush(cs->batch, streamer_sees_l3(cs->batch) ? GRL_FLUSH_FOR_KERNELS : flush);
}

void
grl_cs_wait_until(struct grl_cs *cs, uint64_t address, enum grl_cs_operator comparison,
                  uint32_t value)
{
   settle(cs);
   if (!streamer_sees_l3(cs->batch))
      grl_cs_wait_idle(cs, GRL_FLUSH_FOR_STREAMER);
   cs->packer->semaphore(cs, address, comparison, value);
}

static bool
post_syncs_pass_l3(const struct grl_batch *batch)
{
   return batch->post_sync_mocs && !(batch->debug & GRL_DEBUG_SAFE_WAITS);
}

void
grl_cs_wait_for_post_sync(struct grl_cs *cs, uint64_t address, enum grl_cs_operator comparison,
                          uint32_t value)
{
   if (post_syncs_pass_l3(cs->batch)) {
      settle(cs);
      cs->packer->semaphore(cs, address, comparison, value);
   } else {
      grl_cs_wait_until(cs, address, comparison, value);
   }
}

void
grl_cs_flush_after_post_sync(struct grl_cs *cs)
{
   if (post_syncs_pass_l3(cs->batch) && !streamer_sees_l3(cs->batch))
      grl_cs_wait_idle(cs, GRL_FLUSH_FOR_STREAMER);
}
