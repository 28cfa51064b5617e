/* SPDX-License-Identifier: MIT */

/* GRL_CAPTURE=DIR writes a capture, as docs/captures.md describes. With INTEL_DEBUG=bvh_blas or
 * bvh_tlas, each structure that is built or updated becomes a file bvh_dump/{blas,tlas}_N.as.
 */

#pragma once

#include "../include/grl_capture.h"
#include "grl_batch.h"

/* Each follows its command, and records a snapshot of the result if one is wanted. */
void grl_dump_build(struct anv_grl_batch *batch, const struct grl_build *build);
void grl_dump_copy(struct anv_grl_batch *batch, enum grl_event_kind kind,
                   VkAccelerationStructureKHR source, VkAccelerationStructureKHR destination);

void grl_name_structure(VkAccelerationStructureKHR handle, const char *name);

/* The structure is being destroyed. */
void grl_forget_structure(VkAccelerationStructureKHR handle);
