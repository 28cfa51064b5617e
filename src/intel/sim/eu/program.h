/* SPDX-License-Identifier: MIT */

/* Kernels, each translated once. */

#pragma once

#include "memory/buffers.h"
#include "op.h"

/* An op's instruction, and the counts of all that precede it in the kernel. Threads
 * count nothing but what their jumps add to these.
 */
struct eu_place {
   uint32_t offset;
   uint32_t instructions, lanes;
};

/* An instruction. */
struct eu_extent {
   uint32_t offset;
   bool is_known;         /* to Mesa's disassembler */
   bool starts_block;     /* the others run as often as the one before */
   _Atomic uint64_t runs; /* if it does, and they are counted */
};

struct eu_program {
   uint64_t address;
   struct eu_op *ops;
   struct eu_place *places;   /* by op */
   struct eu_extent *extents; /* and one more, where the code ends */
   unsigned instruction_count;
   bool counts_runs;
   unsigned join_count;
   unsigned grf_B; /* where the last register that its arithmetic names ends */

   /* Drivers reuse addresses, so each batch compares the code once. */
   void *code;
   uint32_t code_B;
   uint64_t checked_batch;
};

struct eu_programs *eu_programs_create(void *ralloc_context, const struct sim_options *options,
                                       const struct buffers *buffers);
void eu_programs_end_batch(struct eu_programs *programs);

/* The address must be in host memory. Any worker may call it. NULL if out of memory. */
const struct eu_program *eu_programs_get(struct eu_programs *programs, uint64_t address);

const struct brw_isa_info *eu_programs_isa(const struct eu_programs *programs);

/* These are for between batches. NULL if no kernel has run there. */
const struct eu_program *eu_programs_find(struct eu_programs *programs, uint64_t address);
void eu_programs_count_runs(struct eu_programs *programs);
void eu_programs_reset_runs(struct eu_programs *programs);
