/* SPDX-License-Identifier: MIT */

/* The walker that launches a dispatch, for any driver's dispatch hook. Include
 * it after genX_pack.h.
 */

#pragma once

#include "common/intel_compute_slm.h"
#include "util/u_math.h"

/* For drivers that read grl_kernel.binary. */
#if __has_include("compiler/brw_kernel.h")
#include "compiler/brw_kernel.h"
#endif

#include "grl_driver.h"

/* Xe3 gives a thread 32, 64, 96, 128, 160, 192 or 256 registers: see ptl_register_blocks(). */
static inline unsigned
grl_encode_register_count(unsigned registers)
{
   return registers > 192 ? 7 : (registers - 1) / 32;
}

/* The offsets are from the bases of instructions and of general state. */
static inline struct GENX(COMPUTE_WALKER)
   grl_walker(const struct grl_batch *batch, const struct grl_dispatch *dispatch,
              uint32_t kernel_offset_B, uint32_t arguments_offset_B,
              __gen_address_type post_sync_address)
{
   const struct grl_kernel *kernel = dispatch->kernel;
   const uint32_t group_size =
      kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2];
   const uint32_t threads = DIV_ROUND_UP(group_size, kernel->lanes);
   const uint32_t last_thread_lanes = group_size - (threads - 1) * kernel->lanes;

   const struct GENX(INTERFACE_DESCRIPTOR_DATA) descriptor = {
      .KernelStartPointer = kernel_offset_B + kernel->start_B,
      .NumberofThreadsinGPGPUThreadGroup = threads,
      .NumberOfBarriers = kernel->uses_barrier,
      .SharedLocalMemorySize = intel_compute_slm_encode_size(GFX_VER, kernel->shared_B),
      .PreferredSLMAllocationSize = intel_compute_preferred_slm_calc_encode_size(
         batch->devinfo, kernel->shared_B, group_size, kernel->lanes),
#if GFX_VER >= 30
      .RegistersPerThread = grl_encode_register_count(kernel->registers),
#endif
   };

   struct GENX(POSTSYNC_DATA) post_sync = {.MOCS = batch->mocs};
   if (dispatch->post_sync_address) {
      post_sync.MOCS = batch->post_sync_mocs ? batch->post_sync_mocs : batch->mocs;
      post_sync.Operation = dispatch->post_sync_timestamp ? WriteTimestamp : WriteImmediateData;
      post_sync.DestinationAddress = post_sync_address;
      post_sync.ImmediateData = dispatch->post_sync_value;
      /* Or whatever waits for the write may read stale data. */
      post_sync.HDCPipelineFlush = true;
      post_sync.DataportSubsliceCacheFlush = true;
   }

   const struct GENX(COMPUTE_WALKER_BODY) body = {
      .SIMDSize = kernel->lanes / 16,
      .MessageSIMD = kernel->lanes / 16,
      .ExecutionMask = BITFIELD_MASK(last_thread_lanes),
      .LocalXMaximum = kernel->group_size[0] - 1,
      .LocalYMaximum = kernel->group_size[1] - 1,
      .LocalZMaximum = kernel->group_size[2] - 1,
      .ThreadGroupIDXDimension = dispatch->groups[0],
      .ThreadGroupIDYDimension = dispatch->groups[1],
      .ThreadGroupIDZDimension = dispatch->groups[2],
      .IndirectDataStartAddress = arguments_offset_B,
      .IndirectDataLength = align(dispatch->arguments_B, 64),
      .InterfaceDescriptor = descriptor,
      .PostSync = post_sync,
   };

   return (struct GENX(COMPUTE_WALKER)){
      GENX(COMPUTE_WALKER_header),
      .IndirectParameterEnable = dispatch->indirect,
      .PredicateEnable = dispatch->predicated,
      .body = body,
   };
}
