/* SPDX-License-Identifier: MIT */

/* The commands that set state for later walkers. */

#include "streamer.h"

#define PIPELINE_GPGPU 2

void
pipeline_select(struct streamer *streamer, const struct command *command)
{
   if (FIELD(command, PIPELINE_SELECT, MaskBits) & 3)
      streamer->gpgpu = FIELD(command, PIPELINE_SELECT, PipelineSelection) == PIPELINE_GPGPU;
}

void
state_base_address(struct streamer *streamer, const struct command *command)
{
#define SET_BASE(member, name)                                            \
   if (FIELD(command, STATE_BASE_ADDRESS, name##BaseAddressModifyEnable)) \
   streamer->state.member = FIELD(command, STATE_BASE_ADDRESS, name##BaseAddress) & ADDRESS_MASK

   SET_BASE(general_base, GeneralState);
   SET_BASE(surface_base, SurfaceState);
   SET_BASE(dynamic_base, DynamicState);
   SET_BASE(instruction_base, Instruction);
   SET_BASE(bindless_surface_base, BindlessSurfaceState);
   SET_BASE(bindless_sampler_base, BindlessSamplerState);
#undef SET_BASE
}

void
state_compute_mode(struct streamer *streamer, const struct command *command)
{
   if (FIELD(command, STATE_COMPUTE_MODE, LargeGRFMode) &&
       FIELD(command, STATE_COMPUTE_MODE, LargeGRFModeMask))
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "large GRF mode is not implemented");

   if (FIELD(command, STATE_COMPUTE_MODE, EnableVariableRegisterSizeAllocationMask))
      streamer->variable_registers =
         FIELD(command, STATE_COMPUTE_MODE, EnableVariableRegisterSizeAllocation);

   /* One field, which Xe2 renamed. */
   const unsigned code = FIELD(command, STATE_COMPUTE_MODE, PixelAsyncComputeThreadLimit) |
                         FIELD(command, STATE_COMPUTE_MODE, AsyncComputeThreadLimit);
   const unsigned mask = FIELD(command, STATE_COMPUTE_MODE, PixelAsyncComputeThreadLimitMask) |
                         FIELD(command, STATE_COMPUTE_MODE, AsyncComputeThreadLimitMask);
   streamer->thread_limit_code = (streamer->thread_limit_code & ~mask) | (code & mask);
}

void
cfe_state(struct streamer *streamer, const struct command *command)
{
   streamer->state.scratch_surface = FIELD(command, CFE_STATE, ScratchSpaceBuffer) << 10;
}

void
binding_table_pool_alloc(struct streamer *streamer, const struct command *command)
{
   streamer->state.binding_table_base =
      FIELD(command, 3DSTATE_BINDING_TABLE_POOL_ALLOC, BindingTablePoolBaseAddress) & ADDRESS_MASK;
}

void
btd_state(struct streamer *streamer, const struct command *command)
{
   memcpy(streamer->state.btd, command->dwords, sizeof(streamer->state.btd));
}
