/* SPDX-License-Identifier: MIT */

/* printf() in a kernel on the model. Mesa's compiler has it append the number of its format,
 * and its arguments, to a buffer whose first dword says how much is taken.
 */

#include "compiler/brw_kernel.h"
#include "runner_private.h"

#define BUFFER_B (16 << 20)

/* A relocation names a MOV, whose last dword is its immediate. */
#define IMMEDIATE_OFFSET_B 12

static uint32_t *
used_B(const struct runner *runner)
{
   return (uint32_t *)runner->printed->map;
}

static void
empty_buffer(struct runner *runner, uint32_t dirty_B)
{
   memset(runner->printed->map, 0, dirty_B);
   *used_B(runner) = sizeof(uint32_t);
}

static unsigned
format_count(const struct runner *runner)
{
   return util_dynarray_num_elements(&runner->formats, u_printf_info);
}

static void
relocate(const struct runner *runner, const struct brw_shader_reloc *relocation, void *code)
{
   uint32_t value;
   switch (relocation->id) {
   case BRW_SHADER_RELOC_PRINTF_BUFFER_ADDR_LOW:
      value = runner->printed->address;
      break;
   case BRW_SHADER_RELOC_PRINTF_BUFFER_ADDR_HIGH:
      value = runner->printed->address >> 32;
      break;
   case BRW_SHADER_RELOC_PRINTF_BUFFER_SIZE:
      value = BUFFER_B;
      break;
   case BRW_SHADER_RELOC_PRINTF_BASE_IDENTIFIER:
      value = format_count(runner);
      break;
   default:
      return;
   }
   value += relocation->delta;
   memcpy((char *)code + relocation->offset + IMMEDIATE_OFFSET_B, &value, sizeof(value));
}

bool
runner_connect_printf(struct runner *runner, const struct grl_kernel *kernel, void *code)
{
   const struct brw_stage_prog_data *data = kernel->binary ? &kernel->binary->prog_data.base : NULL;
   if (!data || !data->printf_info_count || !runner_is_model(runner))
      return true;

   if (!runner->printed) {
      runner->printed = runner_block_create(runner, &runner->blocks, "printf's buffer",
                                            RUNNER_HEAP_DATA, RUNNER_ON_DEVICE, BUFFER_B);
      if (!runner->printed)
         return false;
      empty_buffer(runner, BUFFER_B);
   }

   for (unsigned i = 0; i < data->num_relocs; i++)
      relocate(runner, &data->relocs[i], code);

   void *formats = util_dynarray_grow(&runner->formats, u_printf_info, data->printf_info_count);
   if (!formats)
      return runner_fail("out of memory");
   memcpy(formats, data->printf_info, data->printf_info_count * sizeof(u_printf_info));
   return true;
}

void
runner_flush_printf(struct runner *runner)
{
   if (!runner->printed)
      return;

   const uint32_t size_B = MIN2(*used_B(runner), BUFFER_B - sizeof(uint32_t));
   u_printf(stderr, (const char *)(used_B(runner) + 1), size_B - sizeof(uint32_t),
            runner->formats.data, format_count(runner));
   if (size_B < *used_B(runner))
      fprintf(stderr, "model: the batch printed over %u MiB, and the rest is lost\n",
              BUFFER_B >> 20);
   empty_buffer(runner, size_B);
}
