/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "compiler/brw_kernel.h"

#include "runner_private.h"

static void
relocate(const struct runner *runner, const struct brw_stage_prog_data *program,
         struct runner_block *code)
{
   const uint64_t constants = code->address + program->const_data_offset;
   struct brw_shader_reloc_value values[] = {
      {BRW_SHADER_RELOC_CONST_DATA_ADDR_LOW, (uint32_t)constants},
      {BRW_SHADER_RELOC_CONST_DATA_ADDR_HIGH, constants >> 32},
      {BRW_SHADER_RELOC_SHADER_START_OFFSET,
       code->address - RUNNER_HEAP_BASE(RUNNER_HEAP_INSTRUCTIONS)},
   };

   struct brw_isa_info isa;
   brw_init_isa_info(&isa, &runner->devinfo);
   brw_write_shader_relocs(&isa, code->map, program, values, ARRAY_SIZE(values));
}

static bool
name_kernel(struct runner *runner, const struct grl_kernel *kernel, uint64_t code_address)
{
   const struct opencl_kernel_info info = {
      .source = kernel->source,
      .entry_point = kernel->name,
      .arguments = kernel->binary->args,
      .argument_count = kernel->binary->arg_count,
   };
   struct opencl_kernel *data = runner->opencl ? opencl_add_kernel(runner->opencl, &info) : NULL;
   if (runner->opencl && !data)
      return false;

   const struct brw_cs_prog_data *program = &kernel->binary->prog_data;
   const unsigned simd_width = brw_cs_get_dispatch_info(&runner->devinfo, program, NULL).simd_size;
   const uint64_t start = code_address + brw_cs_prog_data_prog_offset(program, simd_width);
   return sim_name_kernel(runner->gpu, start, kernel->name, data);
}

const struct runner_block *
runner_get_kernel(struct runner *runner, const struct grl_kernel *kernel)
{
   const struct hash_entry *entry = _mesa_hash_table_search(runner->kernels, kernel);
   if (entry)
      return entry->data;

   const struct brw_stage_prog_data *program = &kernel->binary->prog_data.base;
   struct runner_block *code =
      runner_block_create(runner, &runner->blocks, kernel->name, RUNNER_HEAP_INSTRUCTIONS,
                          RUNNER_ON_HOST, program->program_size);
   if (!code)
      return NULL;

   memcpy(code->map, kernel->binary->code, program->program_size);
   relocate(runner, program, code);

   if (!name_kernel(runner, kernel, code->address) ||
       !_mesa_hash_table_insert(runner->kernels, kernel, code)) {
      runner_fail("out of memory");
      return NULL;
   }
   return code;
}
