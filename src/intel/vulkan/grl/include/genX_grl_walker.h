/* SPDX-License-Identifier: MIT */

/* The walker that launches a dispatch, for any driver's dispatch hook. Include
 * it after genX_pack.h.
 */

#pragma once

#include "common/intel_compute_slm.h"
#include "compiler/brw_kernel.h"

#include "grl_driver.h"

/* The offsets are from the bases of instructions and of general state. */
static inline struct GENX(COMPUTE_WALKER)
   grl_walker(const struct grl_batch *batch, const struct grl_dispatch *dispatch,
              uint32_t kernel_offset_B, uint32_t arguments_offset_B,
              __gen_address_type post_sync_address)
{
   const struct brw_cs_prog_data *program = &dispatch->kernel->binary->prog_data;
   const struct intel_cs_dispatch_info shape =
      brw_cs_get_dispatch_info(batch->devinfo, program, NULL);
   const uint32_t shared_B = program->base.total_shared;

   const struct GENX(INTERFACE_DESCRIPTOR_DATA) descriptor = {
      .KernelStartPointer =
         kernel_offset_B + brw_cs_prog_data_prog_offset(program, shape.simd_size),
      .NumberofThreadsinGPGPUThreadGroup = shape.threads,
      .NumberOfBarriers = program->uses_barrier,
      .SharedLocalMemorySize = intel_compute_slm_encode_size(GFX_VER, shared_B),
      .PreferredSLMAllocationSize = intel_compute_preferred_slm_calc_encode_size(
         batch->devinfo, shared_B, shape.group_size, shape.simd_size),
#if GFX_VER >= 30
      .RegistersPerThread = ptl_register_blocks(program->base.grf_used),
#endif
   };

   struct GENX(POSTSYNC_DATA) post_sync = {.MOCS = batch->mocs};
   if (dispatch->post_sync_address) {
      post_sync.Operation = dispatch->post_sync_timestamp ? WriteTimestamp : WriteImmediateData;
      post_sync.DestinationAddress = post_sync_address;
      post_sync.ImmediateData = dispatch->post_sync_value;
      /* Or whatever waits for the write may read stale data. */
      post_sync.HDCPipelineFlush = true;
      post_sync.DataportSubsliceCacheFlush = true;
   }

   const struct GENX(COMPUTE_WALKER_BODY) body = {
      .SIMDSize = shape.simd_size / 16,
      .MessageSIMD = shape.simd_size / 16,
      .ExecutionMask = shape.right_mask,
      .LocalXMaximum = program->local_size[0] - 1,
      .LocalYMaximum = program->local_size[1] - 1,
      .LocalZMaximum = program->local_size[2] - 1,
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
