/* SPDX-License-Identifier: MIT */

/* GRL's driver hooks. anv tracks state in the order of recording, but a
 * metakernel skips and repeats commands. So begin() settles all tracked state,
 * and the other hooks neither read nor change it.
 */

#include "genX_grl_batch.h"

#if GFX_VERx10 >= 125

#include "genX_mi_builder.h"

#include "../include/genX_grl_walker.h"
#include "../include/grl_debug.h"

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

   genX(cmd_buffer_update_color_aux_op)(cmd_buffer, ISL_AUX_OP_NONE);
   genX(flush_pipeline_select_gpgpu)(cmd_buffer);
   genX(cmd_buffer_apply_pipe_flushes)(cmd_buffer);
   genX(cmd_buffer_ensure_cfe_state)(cmd_buffer,
                                     cmd_buffer->device->physical->max_grl_scratch_size);

   struct mi_builder b;
   mi_builder_init(&b, batch->devinfo, &cmd_buffer->batch);
   mi_ensure_write_fence(&b);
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
relocate(struct anv_device *device, const struct anv_shader_bin *shader,
         const struct grl_kernel *kernel)
{
   void *code = malloc(kernel->code_B);
   if (!code)
      return false;

   grl_copy_kernel(kernel, code,
                   device->physical->va.instruction_state_pool.addr + shader->kernel.offset);
   memcpy(shader->kernel.map, code, kernel->code_B);
   free(code);
   return true;
}

/* Uploads a kernel at its first use. The device's cache keeps it from then on. */
static const struct anv_shader_bin *
get_shader(struct anv_device *device, const struct grl_kernel *kernel)
{
   const uint32_t key_B = strlen(kernel->sha1);

   struct anv_shader_bin *shader =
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

   anv_shader_bin_unref(device, shader);
   return kernel->relocation_count == 0 || relocate(device, shader, kernel) ? shader : NULL;
}

/* The walker ignores conditional rendering, as Vulkan requires. It does not
 * become last_compute_walker, whose post-sync u_trace takes over.
 */
static void
dispatch(struct grl_batch *batch, const struct grl_dispatch *launch)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);

   const struct anv_shader_bin *shader = get_shader(cmd_buffer->device, launch->kernel);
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
}

static void
flush(struct grl_batch *batch, enum grl_flush kind)
{
   struct anv_cmd_buffer *cmd_buffer = cmd_buffer_of(batch);

   enum anv_pipe_bits bits = ANV_PIPE_CS_STALL_BIT | ANV_PIPE_HDC_PIPELINE_FLUSH_BIT |
                             ANV_PIPE_UNTYPED_DATAPORT_CACHE_FLUSH_BIT;
   if (kind == GRL_FLUSH_FOR_STREAMER)
      bits |= ANV_PIPE_DATA_CACHE_FLUSH_BIT | ANV_PIPE_END_OF_PIPE_SYNC_BIT;
   genX(emit_apply_pipe_flushes)(&cmd_buffer->batch, cmd_buffer->device, GPGPU, bits, NULL);
}

static const struct grl_driver driver = {
   .begin = begin,
   .emit = emit,
   .address = address,
   .allocate = allocate,
   .dispatch = dispatch,
   .flush = flush,
};

struct anv_grl_batch
genX(grl_batch_start)(struct anv_cmd_buffer *cmd_buffer)
{
   const struct anv_device *device = cmd_buffer->device;

   return (struct anv_grl_batch){
      .base.driver = &driver,
      .base.devinfo = device->info,
      .base.mocs = device->isl_dev.mocs.internal,
      .base.debug = grl_debug_from_environment(),
      .cmd_buffer = cmd_buffer,
   };
}

void
genX(grl_batch_finish)(struct anv_grl_batch *batch, enum grl_result result)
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

#endif
