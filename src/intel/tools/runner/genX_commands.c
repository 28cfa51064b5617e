/* SPDX-License-Identifier: MIT */

#include "genxml/gen_macros.h"

#define __gen_address_type uint64_t
#define __gen_user_data    void
#define __gen_combine_address(data, location, address, delta) \
   ((void)(data), (void)(location), (address) + (delta))
#include "genxml/genX_pack.h"

#include "commands.h"
#include "genX_grl_walker.h"
#include "runner_private.h"

#define emit_command(batch, command, ...)                                                \
   do {                                                                                  \
      uint32_t *dwords_ = (batch)->driver->emit(batch, CONCAT2(GENX(command), _length)); \
      if (dwords_)                                                                       \
         pack_command(dwords_, command, __VA_ARGS__);                                    \
   } while (0)

#define pack_command(dwords, command, ...) \
   CONCAT2(GENX(command), _pack)           \
   (NULL, dwords, &(struct GENX(command)){CONCAT2(GENX(command), _header), __VA_ARGS__})

static uint32_t *
begin(struct grl_batch *batch)
{
   const uint32_t mocs = batch->mocs;
   const uint32_t all_pages = 0xfffff;

#if GFX_VER < 20
   emit_command(batch, PIPELINE_SELECT, .MaskBits = 0x93, .PipelineSelection = GPGPU);
#elif GFX_VER >= 30
   emit_command(batch, STATE_COMPUTE_MODE, .EnableVariableRegisterSizeAllocation = true,
                .EnableVariableRegisterSizeAllocationMask = true);
#endif
   emit_command(batch, STATE_BASE_ADDRESS, .StatelessDataPortAccessMOCS = mocs,
                .L1CacheControl = L1CC_WB,
                .GeneralStateBaseAddress = RUNNER_HEAP_BASE(RUNNER_HEAP_GENERAL),
                .GeneralStateBaseAddressModifyEnable = true, .GeneralStateMOCS = mocs,
                .GeneralStateBufferSize = all_pages, .GeneralStateBufferSizeModifyEnable = true,
                .InstructionBaseAddress = RUNNER_HEAP_BASE(RUNNER_HEAP_INSTRUCTIONS),
                .InstructionBaseAddressModifyEnable = true, .InstructionMOCS = mocs,
                .InstructionBufferSize = all_pages, .InstructionBuffersizeModifyEnable = true,
                .SurfaceStateBaseAddress = RUNNER_HEAP_BASE(RUNNER_HEAP_SURFACES),
                .SurfaceStateBaseAddressModifyEnable = true, .SurfaceStateMOCS = mocs,
                .DynamicStateMOCS = mocs, .IndirectObjectMOCS = mocs,
                .BindlessSurfaceStateMOCS = mocs, .BindlessSamplerStateMOCS = mocs);
   return batch->driver->emit(batch, GENX(CFE_STATE_length));
}

static void
dispatch(struct grl_batch *batch, const struct grl_dispatch *dispatch, uint64_t code_address)
{
   const struct GENX(COMPUTE_WALKER) walker =
      grl_walker(batch, dispatch, code_address - RUNNER_HEAP_BASE(RUNNER_HEAP_INSTRUCTIONS),
                 dispatch->arguments.address - RUNNER_HEAP_BASE(RUNNER_HEAP_GENERAL),
                 dispatch->post_sync_address);
   uint32_t *dwords = batch->driver->emit(batch, GENX(COMPUTE_WALKER_length));
   if (dwords)
      GENX(COMPUTE_WALKER_pack)(NULL, dwords, &walker);
}

static void
flush(struct grl_batch *batch, enum grl_flush flush)
{
   emit_command(batch, PIPE_CONTROL, .CommandStreamerStallEnable = true,
                .HDCPipelineFlushEnable = true, .UntypedDataPortCacheFlushEnable = true,
                .DCFlushEnable = flush == GRL_FLUSH_FOR_STREAMER);
}

static void
end(struct grl_batch *batch)
{
   emit_command(batch, MI_BATCH_BUFFER_END);
}

static void
pack_jump(uint32_t *dwords, uint64_t address)
{
   static_assert(GENX(MI_BATCH_BUFFER_START_length) == RUNNER_JUMP_DWORDS, "room for a jump");
   pack_command(dwords, MI_BATCH_BUFFER_START, .AddressSpaceIndicator = ASI_PPGTT,
                .BatchBufferStartAddress = address);
}

static void
pack_cfe_state(uint32_t *dwords, const struct sim_platform *platform, uint32_t scratch_space)
{
   pack_command(dwords, CFE_STATE,
                .MaximumNumberofThreads = SIM_DSS_COUNT * sim_dss_threads(platform),
                .ScratchSpaceBuffer = scratch_space, .OverDispatchControl = OverDispatchNormal);
}

const struct runner_commands genX(runner_commands) = {
   begin, dispatch, flush, end, pack_jump, pack_cfe_state,
};
