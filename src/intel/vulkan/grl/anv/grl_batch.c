/* SPDX-License-Identifier: MIT */

#include "grl_batch.h"

#include "../include/grl_debug.h"
#include "grl_compat.h"

/* Phases take the names of Mesa's own builder's stages, which profilers know. */
static void
trace_phase(struct u_trace *trace, enum grl_phase phase, bool begins)
{
#define TRACE(stage) (begins ? trace_intel_begin_##stage(trace) : trace_intel_end_##stage(trace))
   switch (phase) {
   case GRL_PHASE_NONE:
      break;
   case GRL_PHASE_LEAVES:
      TRACE(as_build_leaves);
      break;
   case GRL_PHASE_TOP_DOWN:
      TRACE(as_lbvh_build_internal);
      break;
   case GRL_PHASE_MORTON_CODES:
      TRACE(as_morton_generate);
      break;
   case GRL_PHASE_SORT:
      TRACE(as_morton_sort);
      break;
   case GRL_PHASE_BOTTOM_UP:
      TRACE(as_ploc_build_internal);
      break;
   case GRL_PHASE_ENCODE:
      begins ? trace_intel_begin_as_encode(trace) : grl_anv_trace_end_of_encode(trace);
      break;
   case GRL_PHASE_COPY:
      TRACE(as_copy);
      break;
   }
#undef TRACE
}

/* A stage's time ends at a stall, since a metakernel's last walker may be skipped or repeated. */
static void
begin_phase(struct grl_batch *base, enum grl_phase phase)
{
   struct anv_grl_batch *batch = container_of(base, struct anv_grl_batch, base);

   if (batch->phase != GRL_PHASE_NONE) {
      base->driver->flush(base, GRL_FLUSH_FOR_KERNELS);
      grl_anv_trace_time_of_stage_end(batch->cmd_buffer);
   }
   trace_phase(&batch->cmd_buffer->trace, batch->phase, false);
   trace_phase(&batch->cmd_buffer->trace, phase, true);
   batch->phase = phase;
}

struct anv_grl_batch
anv_grl_batch_start(struct anv_cmd_buffer *cmd_buffer)
{
   struct anv_device *device = cmd_buffer->device;

   grl_anv_forget_thread_limits(cmd_buffer);
   return (struct anv_grl_batch){
      .base.driver = device->info->ver >= 30   ? &gfx30_grl_driver
                     : device->info->ver >= 20 ? &gfx20_grl_driver
                                               : &gfx125_grl_driver,
      .base.devinfo = device->info,
      .base.mocs = device->isl_dev.mocs.internal,
      .base.post_sync_mocs = grl_uncached_mocs(device->info),
      .base.layout = grl_anv_layout(device->info),
      .base.debug = grl_debug_from_environment(),
      .base.begin_phase = u_trace_enabled(&device->ds.trace_context) ? begin_phase : NULL,
      .cmd_buffer = cmd_buffer,
   };
}

void
anv_grl_batch_finish(struct anv_grl_batch *batch, enum grl_result result)
{
   struct anv_cmd_buffer *cmd_buffer = batch->cmd_buffer;

   begin_phase(&batch->base, GRL_PHASE_NONE);

   /* From Xe2 on, anv must fence our stores before the streamer's next load. */
   cmd_buffer->batch.write_fence_status = true;

   if (batch->base.out_of_memory)
      result = GRL_ERROR_OUT_OF_MEMORY;
   anv_grl_note_result(cmd_buffer, result);
}

void
anv_grl_note_result(struct anv_cmd_buffer *cmd_buffer, enum grl_result result)
{
   if (result == GRL_SUCCESS || anv_batch_has_error(&cmd_buffer->batch))
      return;

   const VkResult error = result == GRL_ERROR_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                          : result == GRL_ERROR_TOO_LARGE   ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                            : VK_ERROR_UNKNOWN;
   anv_batch_set_error(&cmd_buffer->batch,
                       vk_errorf(cmd_buffer, error, "%s", grl_result_string(result)));
}
