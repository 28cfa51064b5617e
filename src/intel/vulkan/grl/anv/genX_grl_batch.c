/* SPDX-License-Identifier: MIT */

/* GRL's driver hooks. anv tracks state in the order of recording, but a
 * metakernel skips and repeats commands. So begin() settles all tracked state,
 * and the other hooks neither read nor change it.
 */

#include "grl_batch.h"

#include "genxml/gen_macros.h"

#if GFX_VERx10 >= 125 && GFX_VERx10 <= 300

#include "genxml/genX_pack.h"

#include "../include/genX_grl_walker.h"
#include "grl_compat.h"

/* The largest bucket of an anv_bo_pool. */
#define MAX_ALLOCATION_B (128ull << 20)

static struct anv_cmd_buffer *
cmd_buffer_of(struct grl_batch *batch)
{
   return container_of(batch, struct anv_grl_batch, base)->cmd_buffer;
}

static void
fail(struct grl_batch *batch, VkResult result)
{
   anv_batch_set_error(&cmd_buffer_of(batch)->batch, result);
   batch->out_of_memory = true;
}

static void
begin(struct grl_batch *batch)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);

   genX(cmd_buffer_update_color_aux_op)(cmd_buffer, GRL_ANV_NO_COLOR_AUX_OP);
   grl_anv_select_compute(cmd_buffer);
   genX(cmd_buffer_apply_pipe_flushes)(cmd_buffer);
   genX(cmd_buffer_ensure_cfe_state)(cmd_buffer, grl_max_scratch_B(batch->devinfo));
}

static uint32_t *
emit(struct grl_batch *batch, unsigned dwords)
{
   uint32_t *space = anv_batch_emit_dwords(&cmd_buffer_of(batch)->batch, (int)dwords);
   if (!space)
      batch->out_of_memory = true;
   return space;
}

static uint64_t
address(struct grl_batch *batch, const uint32_t *location)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);

   /* A jump to this address would lead out of a copy of the batch. */
   cmd_buffer->state.must_run_in_place = true;
   return anv_address_physical(anv_batch_address(&cmd_buffer->batch, (void *)location));
}

static struct grl_allocation
allocate(struct grl_batch *batch, enum grl_memory memory, uint64_t size_B)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);
   struct grl_allocation allocation = {0};

   size_B = align64(MAX2(size_B, 1), 64);
   if (memory == GRL_MEMORY_ARGUMENTS) {
      /* General state is based at address 0. */
      const struct anv_state state = anv_cmd_buffer_alloc_general_state(cmd_buffer, size_B, 64);
      if (state.map)
         allocation = (struct grl_allocation){state.offset, state.map};
   } else if (size_B <= MAX_ALLOCATION_B) {
      const bool mapped = memory != GRL_MEMORY_KERNEL;
      const struct anv_cmd_alloc space = anv_cmd_buffer_alloc_space(cmd_buffer, size_B, 64, mapped);

      /* Of itself, i915 is told only of a primary command buffer's allocations. */
      if (anv_reloc_list_add_bo(cmd_buffer->batch.relocs, space.address.bo) != VK_SUCCESS)
         fail(batch, VK_ERROR_OUT_OF_HOST_MEMORY);
      allocation.address = anv_address_physical(space.address);
      allocation.map = mapped ? space.map : NULL;
   }

   if (!allocation.address)
      fail(batch, VK_ERROR_OUT_OF_DEVICE_MEMORY);
   return allocation;
}

/* anv may have taken the code from its disk cache, with the addresses of another run. */
static bool
relocate(struct anv_device *device, const grl_anv_shader *shader, const struct grl_kernel *kernel)
{
   void *code = malloc(kernel->code_B);
   if (!code)
      return false;

   grl_copy_kernel(kernel, code, grl_anv_instruction_base(device) + shader->kernel.offset);
   grl_anv_replace_code(device, shader, code);
   free(code);
   return true;
}

/* Uploads a kernel at its first use. The device's cache keeps it from then on. */
static const grl_anv_shader *
get_shader(struct anv_device *device, const struct grl_kernel *kernel)
{
   const uint32_t key_B = strlen(kernel->sha1);

   grl_anv_shader *shader =
      anv_device_search_for_kernel(device, device->internal_cache, kernel->sha1, key_B, NULL);
   if (!shader) {
      const struct brw_cs_prog_data program = {
         .base = {.stage = MESA_SHADER_COMPUTE, .program_size = kernel->code_B},
      };
      const struct anv_shader_upload_params upload = {
         .stage = MESA_SHADER_KERNEL,
         .key_data = kernel->sha1,
         .key_size = key_B,
         .kernel_data = kernel->code,
         .kernel_size = kernel->code_B,
         .prog_data = &program.base,
         .prog_data_size = sizeof(program),
         .bind_map = &(struct anv_pipeline_bind_map){0},
         .push_desc_info = &(struct anv_push_descriptor_info){0},
      };
      shader = anv_device_upload_kernel(device, device->internal_cache, &upload);
   }
   if (!shader)
      return NULL;

   grl_anv_shader_unref(device, shader);
   return kernel->relocation_count == 0 || relocate(device, shader, kernel) ? shader : NULL;
}

/* The walker ignores conditional rendering, as Vulkan requires. It does not
 * become last_compute_walker, whose post-sync u_trace takes over.
 */
static void
dispatch(struct grl_batch *batch, const struct grl_dispatch *launch)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);

   const grl_anv_shader *shader = get_shader(cmd_buffer->device, launch->kernel);
   if (!shader) {
      fail(batch, VK_ERROR_OUT_OF_HOST_MEMORY);
      return;
   }

   const struct GENX(COMPUTE_WALKER) walker =
      grl_walker(batch, launch, shader->kernel.offset, launch->arguments.address,
                 anv_address_from_u64(launch->post_sync_address));
   uint32_t *space = emit(batch, GENX(COMPUTE_WALKER_length));
   if (space)
      GENX(COMPUTE_WALKER_pack)(&cmd_buffer->batch, space, &walker);
   grl_anv_after_walker(cmd_buffer);
}

static void
flush(struct grl_batch *batch, enum grl_flush kind)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);

   /* anv adds the flush of the pipeline, without which this one has no effect (BSpec 47112). */
   const enum anv_pipe_bits bits =
      ANV_PIPE_CS_STALL_BIT | ANV_PIPE_UNTYPED_DATAPORT_CACHE_FLUSH_BIT;
   if (kind == GRL_FLUSH_FOR_KERNELS) {
      genx_batch_emit_pipe_control(&cmd_buffer->batch, batch->devinfo, GPGPU, bits);
      return;
   }

   /* Only with a write does the stall last until the flush is complete: see the PRMs'
    * "End-of-Pipe Synchronization", which genX_cmd_buffer.c quotes.
    */
   genx_batch_emit_pipe_control_write(&cmd_buffer->batch, batch->devinfo, GPGPU, WriteImmediateData,
                                      cmd_buffer->device->workaround_address, 0,
                                      bits | ANV_PIPE_DATA_CACHE_FLUSH_BIT);

   /* An invalidation acts at once, as that file says, so it follows in a command of its own. */
   if (batch->debug & GRL_DEBUG_SAFE_WAITS) {
      genx_batch_emit_pipe_control(&cmd_buffer->batch, batch->devinfo, GPGPU,
                                   ANV_PIPE_CONSTANT_CACHE_INVALIDATE_BIT |
                                      ANV_PIPE_STATE_CACHE_INVALIDATE_BIT);
   }
}

const struct grl_driver genX(grl_driver) = {
   .begin = begin,
   .emit = emit,
   .address = address,
   .allocate = allocate,
   .dispatch = dispatch,
   .flush = flush,
};

#endif
