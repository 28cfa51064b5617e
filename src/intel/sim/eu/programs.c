/* SPDX-License-Identifier: MIT */

#include "programs.h"

#include "dev/intel_device_info.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/simple_mtx.h"

#define MAX_KERNEL_B (16u << 20)

struct eu_programs {
   struct eu_target target;
   struct intel_device_info devinfo;
   const struct buffers *buffers;

   simple_mtx_t lock;
   struct hash_table_u64 *by_address;
   uint64_t batch;
};

/* Drivers reuse addresses, so each batch compares the code once. */
static bool
is_current(const struct eu_programs *programs, const struct eu_program *program, const void *code,
           uint64_t code_B)
{
   if (program->counts_runs != programs->target.counts_runs)
      return false;
   return program->checked_batch == programs->batch ||
          (program->code_B <= code_B && memcmp(program->code, code, program->code_B) == 0);
}

const struct eu_program *
eu_programs_get(struct eu_programs *programs, uint64_t address)
{
   const struct region *region = buffers_find(programs->buffers, address, 1);
   const void *code = region_pointer(region, address);
   const uint64_t code_B =
      MIN2(region->buffer.address + region->buffer.size_B - address, MAX_KERNEL_B);

   simple_mtx_lock(&programs->lock);
   struct eu_program *program = _mesa_hash_table_u64_search(programs->by_address, address);
   if (!program || !is_current(programs, program, code, code_B)) {
      ralloc_free(program);
      program = eu_program_create(programs, &programs->target, address, code, code_B);
      _mesa_hash_table_u64_insert(programs->by_address, address, program);
   }
   if (program)
      program->checked_batch = programs->batch;
   simple_mtx_unlock(&programs->lock);
   return program;
}

const struct brw_isa_info *
eu_programs_isa(const struct eu_programs *programs)
{
   return &programs->target.isa;
}

const struct eu_program *
eu_programs_find(struct eu_programs *programs, uint64_t address)
{
   return _mesa_hash_table_u64_search(programs->by_address, address);
}

void
eu_programs_count_runs(struct eu_programs *programs)
{
   programs->target.counts_runs = true;
}

void
eu_programs_reset_runs(struct eu_programs *programs)
{
   if (!programs->target.counts_runs)
      return;
   hash_table_u64_foreach(programs->by_address, entry)
   {
      const struct eu_program *program = entry.data;
      for (unsigned i = 0; program && i < program->instruction_count; i++)
         program->extents[i].runs = 0;
   }
}

void
eu_programs_end_batch(struct eu_programs *programs)
{
   programs->batch++;
}

struct eu_programs *
eu_programs_create(void *ralloc_context, const struct sim_options *options,
                   const struct buffers *buffers)
{
   struct eu_programs *programs = rzalloc(ralloc_context, struct eu_programs);
   if (!programs || !intel_get_device_info_for_build(options->platform->pci_id, &programs->devinfo))
      return NULL;

   /* Every CPU with AVX2 and FMA converts halves too. */
   const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
   programs->target.platform = options->platform;
   programs->buffers = buffers;
   programs->target.seeks_races = options->races != SIM_RACES_IGNORE;
   programs->target.alu = avx2 && !options->portable_lanes ? &eu_alu_avx2 : &eu_alu_portable;
   brw_init_isa_info(&programs->target.isa, &programs->devinfo);
   simple_mtx_init(&programs->lock, mtx_plain);
   programs->by_address = _mesa_hash_table_u64_create(programs);
   return programs->by_address ? programs : NULL;
}
