/* SPDX-License-Identifier: MIT */

/* A kernel, translated into ops. */

#pragma once

#include "compiler/brw_isa_info.h"
#include "op.h"

/* An op's instruction, and the counts of all that precede it in the kernel. Threads
 * count nothing but what their jumps add to these.
 */
struct eu_position {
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
   struct eu_position *positions; /* by op */
   struct eu_extent *extents;     /* and one more, where the code ends */
   unsigned instruction_count;
   bool counts_runs;
   unsigned join_count;
   unsigned grf_B; /* where the last register that its arithmetic names ends */

   /* What it was translated from, and the last batch that found the same there. */
   void *code;
   uint32_t code_B;
   uint64_t checked_batch;
};

/* All that a translation depends on but the code. */
struct eu_target {
   const struct sim_platform *platform;
   struct brw_isa_info isa;
   const struct eu_alu *alu;
   bool seeks_races, counts_runs;
};

/* The kernel may end before the code does. NULL if out of memory. */
struct eu_program *eu_program_create(void *ralloc_context, const struct eu_target *target,
                                     uint64_t address, const void *code, uint64_t code_B);
