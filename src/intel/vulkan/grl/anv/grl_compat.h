/* SPDX-License-Identifier: MIT */

/* All that differs between the anv of Mesa 25.0 and that of 26.1 and later. A
 * file of one generation includes genX_pack.h first.
 */

#pragma once

#include "anv_private.h"
#include "ds/intel_tracepoints.h"

#include "../include/grl.h"

#if __has_include("compiler/brw_kernel.h")

typedef struct anv_shader_bin grl_anv_shader;
#define grl_anv_shader_unref    anv_shader_bin_unref
#define GRL_ANV_NO_COLOR_AUX_OP ISL_AUX_OP_NONE

static inline enum grl_hardware_layout
grl_anv_layout(const struct intel_device_info *devinfo)
{
   return GRL_LAYOUT_XE;
}

static inline uint64_t
grl_anv_instruction_base(const struct anv_device *device)
{
   return device->physical->va.instruction_state_pool.addr;
}

static inline void
grl_anv_replace_code(struct anv_device *device, const grl_anv_shader *shader, const void *code)
{
   memcpy(shader->kernel.map, code, shader->kernel_size);
}

static inline void
grl_anv_trace_end_of_build(struct anv_cmd_buffer *cmd_buffer, uint32_t top_levels,
                           uint32_t bottom_levels)
{
   trace_intel_end_as_build(&cmd_buffer->trace);
}

static inline void
grl_anv_forget_thread_limits(struct anv_cmd_buffer *cmd_buffer)
{
}

#define grl_anv_trace_end_of_encode trace_intel_end_as_encode

/* A stage would take the time at which the program's own last walker ended. */
static inline void
grl_anv_trace_time_of_stage_end(struct anv_cmd_buffer *cmd_buffer)
{
   cmd_buffer->state.last_compute_walker = NULL;
   cmd_buffer->state.last_indirect_dispatch = NULL;
}

#ifdef GENX

/* A patch starts compute queues with a thread limit that our groups fit. */
static inline void
grl_anv_select_compute(struct anv_cmd_buffer *cmd_buffer)
{
   genX(flush_pipeline_select_gpgpu)(cmd_buffer);
}

static inline void
grl_anv_after_walker(struct anv_cmd_buffer *cmd_buffer)
{
}

#endif

#else

#if __has_include("bvh/anv_bvh_defines.h")
#define GRL_ANV_AFTER_26_1 1
#else
#define GRL_ANV_AFTER_26_1 0
#endif

typedef struct anv_shader_internal grl_anv_shader;
#define grl_anv_shader_unref    anv_shader_internal_unref
#define GRL_ANV_NO_COLOR_AUX_OP ANV_COLOR_AUX_OP_CLASS_NONE

static inline enum grl_hardware_layout
grl_anv_layout(const struct intel_device_info *devinfo)
{
   return devinfo->ver >= 30 ? GRL_LAYOUT_XE3_64_BIT : GRL_LAYOUT_XE;
}

static inline uint64_t
grl_anv_instruction_base(const struct anv_device *device)
{
   return device->physical->va.shader_heap.addr;
}

static inline void
grl_anv_replace_code(struct anv_device *device, const grl_anv_shader *shader, const void *code)
{
#if GRL_ANV_AFTER_26_1
   anv_shader_heap_upload(&device->shader_heap, shader->kernel, code,
                          shader->prog_data->program_size);
#else
   anv_shader_heap_upload(&device->shader_heap, shader->kernel, code, shader->prog_data, 0);
#endif
}

static inline void
grl_anv_trace_end_of_build(struct anv_cmd_buffer *cmd_buffer, uint32_t top_levels,
                           uint32_t bottom_levels)
{
   trace_intel_end_as_build(&cmd_buffer->trace, top_levels, bottom_levels);
}

/* Its numbers are those of Mesa's own encoder. */
#if GRL_ANV_AFTER_26_1
#define grl_anv_trace_end_of_encode(trace)       trace_intel_end_as_encode(trace, 0)
#define trace_intel_begin_as_lbvh_build_internal trace_intel_begin_as_lbvh_main
#define trace_intel_end_as_lbvh_build_internal   trace_intel_end_as_lbvh_main
#else
#define grl_anv_trace_end_of_encode(trace) trace_intel_end_as_encode(trace, 0, 0, 0, 0)
#endif

/* A stage's end repeats the last timestamp, so there has to be one. */
static inline void
grl_anv_trace_time_of_stage_end(struct anv_cmd_buffer *cmd_buffer)
{
   trace_intel_begin_write_buffer_marker(&cmd_buffer->trace);
   trace_intel_end_write_buffer_marker(&cmd_buffer->trace);
}

/* anv's record may be stale: its transfers set the limits, on any queue, without a note. */
static inline void
grl_anv_forget_thread_limits(struct anv_cmd_buffer *cmd_buffer)
{
   cmd_buffer->state.compute.pixel_async_compute_thread_limit = UINT8_MAX;
}

#ifdef GENX

#include "common/intel_common.h"

/* anv limits a compute queue's threads for each of its own kernels. Ours get
 * the limits of a kernel with fences, whose groups may wait for each other.
 */
static inline void
grl_anv_lift_thread_limits(struct anv_cmd_buffer *cmd_buffer)
{
   const struct intel_device_info *devinfo = cmd_buffer->device->info;
   struct anv_cmd_compute_state *state = &cmd_buffer->state.compute;

   uint8_t limit, z_pass_limit, throttle;
   intel_compute_engine_async_threads_limit(devinfo, devinfo->max_cs_workgroup_threads, true, true,
                                            &limit, &z_pass_limit, &throttle);
   if (state->pixel_async_compute_thread_limit == limit &&
       state->z_pass_async_compute_thread_limit == z_pass_limit &&
       state->np_z_async_throttle_settings == throttle)
      return;

   state->pixel_async_compute_thread_limit = limit;
   state->z_pass_async_compute_thread_limit = z_pass_limit;
   state->np_z_async_throttle_settings = throttle;

   anv_batch_emit(&cmd_buffer->batch, GENX(STATE_COMPUTE_MODE), mode)
   {
#if GFX_VER >= 20
      mode.AsyncComputeThreadLimit = limit;
      mode.AsyncComputeThreadLimitMask = 0x7;
#else
      mode.PixelAsyncComputeThreadLimit = limit;
      mode.PixelAsyncComputeThreadLimitMask = 0x7;
#endif
      mode.ZPassAsyncComputeThreadLimit = z_pass_limit;
      mode.ZPassAsyncComputeThreadLimitMask = 0x7;
      if (!intel_device_info_is_dg2(devinfo)) {
         mode.ZAsyncThrottlesettings = throttle;
         mode.ZAsyncThrottlesettingsMask = 0x3;
      }
   }
}

static inline void
grl_anv_select_compute(struct anv_cmd_buffer *cmd_buffer)
{
   genX(flush_pipeline_select_gpgpu)(cmd_buffer, false);

   /* From Xe3 on, variable registers turn the limits off. */
   if (GFX_VER < 30)
      grl_anv_lift_thread_limits(cmd_buffer);
}

static inline void
grl_anv_after_walker(struct anv_cmd_buffer *cmd_buffer)
{
   genX(cmd_buffer_post_dispatch_wa)(cmd_buffer);
}

#endif

#endif
