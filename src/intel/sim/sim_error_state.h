/* SPDX-License-Identifier: MIT */

/* A batch and how it ended, as the platform's kernel driver would tell it: an error
 * state of i915, or a device coredump of xe. Lines that start with "Model" add what only the model
 * knows.
 */

#pragma once

#include <stdio.h>

#include "sim.h"

/* Holds the buffers marked for capture, and those that the fault is about. The
 * fault is NULL if the batch ran to its end. False if memory ran out.
 */
bool sim_write_error_state(FILE *file, struct sim_gpu *gpu, uint64_t batch_address,
                           const struct sim_fault *fault);

/* Writes a new file in $TMPDIR or /tmp. Returns its path, which the caller
 * frees, or NULL.
 */
char *sim_save_error_state(struct sim_gpu *gpu, const struct sim_fault *fault);
