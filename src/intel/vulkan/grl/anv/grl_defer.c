/* SPDX-License-Identifier: MIT */

/* Vulkan orders nothing after a build until a synchronization command. So bottom levels and copies
 * are kept back until then, and a run of calls of one kind costs no more than one call.
 */

#include "grl_defer.h"

#include "grl_compat.h"
#include "grl_hooks.h"

bool
grl_may_defer(struct anv_cmd_buffer *cmd_buffer)
{
   /* Traces and dumps show each call by itself. */
   return !u_trace_enabled(&cmd_buffer->device->ds.trace_context) && !grl_follows_submissions();
}

void
grl_catch_up(struct anv_cmd_buffer *cmd_buffer)
{
   struct grl_deferred *deferred = cmd_buffer->state.grl_deferred;
   if (!deferred)
      return;

   cmd_buffer->state.grl_deferred = NULL;
   if (anv_batch_has_error(&cmd_buffer->batch)) {
      grl_discard_deferred(&deferred);
      return;
   }
   struct anv_grl_batch batch = anv_grl_batch_start(cmd_buffer);
   anv_grl_batch_finish(&batch, grl_cmd_build_deferred(&batch.base, &deferred));
}

/* The commands that wait for builds, measure them, or start a scope in which there can be none. */
#define COMMANDS(X)                                                                         \
   X(CmdPipelineBarrier2, (handle, info), const VkDependencyInfo *info)                     \
   X(CmdSetEvent2, (handle, event, info), VkEvent event, const VkDependencyInfo *info)      \
   X(CmdResetEvent2, (handle, event, stages), VkEvent event, VkPipelineStageFlags2 stages)  \
   X(CmdWaitEvents2, (handle, count, events, infos), uint32_t count, const VkEvent *events, \
     const VkDependencyInfo *infos)                                                         \
   X(CmdWriteTimestamp2, (handle, stage, pool, query), VkPipelineStageFlags2 stage,         \
     VkQueryPool pool, uint32_t query)                                                      \
   X(CmdWriteBufferMarker2AMD, (handle, stage, buffer, offset, marker),                     \
     VkPipelineStageFlags2 stage, VkBuffer buffer, VkDeviceSize offset, uint32_t marker)    \
   X(CmdBeginQueryIndexedEXT, (handle, pool, query, flags, index), VkQueryPool pool,        \
     uint32_t query, VkQueryControlFlags flags, uint32_t index)                             \
   X(CmdEndQueryIndexedEXT, (handle, pool, query, index), VkQueryPool pool, uint32_t query, \
     uint32_t index)                                                                        \
   X(CmdBeginRendering, (handle, info), const VkRenderingInfo *info)                        \
   X(CmdExecuteCommands, (handle, count, secondaries), uint32_t count,                      \
     const VkCommandBuffer *secondaries)

static const struct vk_device_dispatch_table *
after_catching_up(VkCommandBuffer handle)
{
   ANV_FROM_HANDLE(anv_cmd_buffer, cmd_buffer, handle);

   grl_catch_up(cmd_buffer);
   return &cmd_buffer->device->grl_wrapped;
}

#define DEFINE_WRAPPER(name, arguments, ...)                                         \
   static VKAPI_ATTR void VKAPI_CALL grl_##name(VkCommandBuffer handle, __VA_ARGS__) \
   {                                                                                 \
      after_catching_up(handle)->name arguments;                                     \
   }
COMMANDS(DEFINE_WRAPPER)

static VKAPI_ATTR VkResult VKAPI_CALL
grl_EndCommandBuffer(VkCommandBuffer handle)
{
   return after_catching_up(handle)->EndCommandBuffer(handle);
}

void
grl_wrap_entrypoints(struct anv_device *device, struct vk_device_dispatch_table *table)
{
   device->grl_wrapped = *table;
   table->EndCommandBuffer = grl_EndCommandBuffer;
#define TAKE(name, ...) table->name = grl_##name;
   COMMANDS(TAKE)
}
