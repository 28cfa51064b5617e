/* SPDX-License-Identifier: MIT */

/* A GPU's kernels by address, so that each is translated once. */

#pragma once

#include "memory/buffers.h"
#include "program.h"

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
