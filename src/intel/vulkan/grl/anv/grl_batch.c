/* SPDX-License-Identifier: MIT */

#include "grl_batch.h"

#include "../include/grl_debug.h"
#include "grl_compat.h"

struct anv_grl_batch
anv_grl_batch_start(struct anv_cmd_buffer *cmd_buffer)
{
   const struct anv_device *device = cmd_buffer->device;

   return (struct anv_grl_batch){
      .base.driver = device->info->ver >= 30   ? &gfx30_grl_driver
                     : device->info->ver >= 20 ? &gfx20_grl_driver
                                               : &gfx125_grl_driver,
      .base.devinfo = device->info,
      .base.mocs = device->isl_dev.mocs.internal,
      .base.post_sync_mocs = grl_uncached_mocs(device->info),
      .base.layout = grl_anv_layout(device->info),
      .base.debug = grl_debug_from_environment(),
      .cmd_buffer = cmd_buffer,
   };
}

void
anv_grl_batch_finish(struct anv_grl_batch *batch, enum grl_result result)
{
   struct anv_cmd_buffer *cmd_buffer = batch->cmd_buffer;

   /* From Xe2 on, anv must fence our stores before the streamer's next load. */
   cmd_buffer->batch.write_fence_status = true;

   if (batch->base.out_of_memory)
      result = GRL_ERROR_OUT_OF_MEMORY;
   if (result == GRL_SUCCESS || anv_batch_has_error(&cmd_buffer->batch))
      return;

   const VkResult error = result == GRL_ERROR_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                          : result == GRL_ERROR_TOO_LARGE   ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                            : VK_ERROR_UNKNOWN;
   anv_batch_set_error(&cmd_buffer->batch,
                       vk_errorf(cmd_buffer, error, "%s", grl_result_string(result)));
}
