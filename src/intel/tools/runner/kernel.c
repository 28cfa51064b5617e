/* SPDX-License-Identifier: MIT */

#include "runner_private.h"

static bool
name_kernel(struct runner *runner, const struct grl_kernel *kernel, uint64_t code_address)
{
   struct opencl_argument_place places[MAX2(kernel->argument_count, 1)];
   for (unsigned i = 0; i < kernel->argument_count; i++) {
      const struct grl_kernel_argument argument = kernel->arguments[i];
      places[i] = (struct opencl_argument_place){argument.offset_B, argument.size_B};
   }

   const struct opencl_kernel_info info = {
      .source = kernel->source,
      .entry_point = kernel->name,
      .argument_count = kernel->argument_count,
      .places = places,
   };
   struct opencl_kernel *data = runner->opencl ? opencl_add_kernel(runner->opencl, &info) : NULL;
   if (runner->opencl && !data)
      return false;

   const uint64_t address = code_address + kernel->start_B;
   return sim_name_kernel(runner->gpu, address, kernel->name, data) &&
          sim_set_kernel_lines(runner->gpu, address, kernel->lines);
}

const struct runner_block *
runner_get_kernel(struct runner *runner, const struct grl_kernel *kernel)
{
   const struct hash_entry *entry = _mesa_hash_table_search(runner->kernels, kernel);
   if (entry)
      return entry->data;

   struct runner_block *code =
      runner_block_create(runner, &runner->blocks, kernel->name, RUNNER_HEAP_INSTRUCTIONS,
                          RUNNER_ON_HOST, kernel->code_B);
   if (!code)
      return NULL;

   grl_copy_kernel(kernel, code->map, code->address);
   if (!runner_connect_printf(runner, kernel, code->map))
      return NULL;

   if (!name_kernel(runner, kernel, code->address) ||
       !_mesa_hash_table_insert(runner->kernels, kernel, code)) {
      runner_fail("out of memory");
      return NULL;
   }
   return code;
}
