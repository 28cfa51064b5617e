/* SPDX-License-Identifier: MIT */

/* INTEL_DEBUG=bvh_blas,bvh_tlas: each structure that is built or updated
 * becomes a file bvh_dump/{blas,tlas}_N.as.
 */

#pragma once

struct anv_cmd_buffer;
struct grl_batch;
struct grl_build;

/* Follows a build, and serializes its result if INTEL_DEBUG asks for that. */
void grl_record_dump(struct anv_cmd_buffer *cmd_buffer, struct grl_batch *batch,
                     const struct grl_build *build);
