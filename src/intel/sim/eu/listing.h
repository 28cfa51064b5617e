/* SPDX-License-Identifier: MIT */

/* A kernel's code beside its source lines, which are in the form of sim_set_kernel_lines(). */

#pragma once

#include "program.h"

/* Appends "+0x40, box.h:12 < leaves.cl:130" to the message. The lines may be NULL. */
void eu_print_place(struct sim_fault *fault, const char *lines, uint32_t offset);

/* Sets the fault's listing. */
void eu_list_neighbours(struct sim_fault *fault, const struct brw_isa_info *isa,
                        const struct eu_program *program, const char *lines);

/* As sim_count_lines(). */
struct sim_line_count *eu_count_lines(const struct eu_program *program, const char *lines);
