/* SPDX-License-Identifier: MIT */

/* Records the commands that encode a CWBVH, trace rays and render pictures. As
 * in grl.h, addresses are the GPU's and aligned to 64 bytes, the caller orders
 * commands, and a batch that runs out of memory says so itself.
 */

#pragma once

#include "grl_driver.h"
#include "render_paths.h"

#define RENDER_MAX_TRIANGLES (1u << 27)
#define RENDER_MAX_PATHS     (1u << 24)

/* Rays or samples in one command. */
#define RENDER_MAX_RAYS (1u << 30)

/* Its memory starts with a struct cwbvh_counts. */
struct render_cwbvh {
   uint64_t address;
   uint32_t triangle_count; /* of the build; the sizes allow for those that it splits */
   enum render_format format;
};

struct render_cwbvh_sizes {
   uint64_t structure_B;
   uint64_t scratch_B;
};

struct render_cwbvh_sizes render_get_cwbvh_sizes(const struct render_cwbvh *cwbvh);

/* The vertices are three struct render_vertex a triangle. The tree is that of a
 * build from one geometry of the same triangles, with ALLOW_DATA_ACCESS.
 */
void render_cmd_encode_cwbvh(struct grl_batch *batch, const struct render_cwbvh *cwbvh,
                             struct grl_binary_tree tree, uint64_t vertices, uint64_t scratch);

/* For a tree of this many levels. The scratch starts with a struct render_progress
 * of zeros, which each command leaves so.
 */
uint64_t render_get_tracer_scratch_size(uint32_t depth);

struct render_tracer render_cwbvh_tracer(const struct render_cwbvh *cwbvh, uint32_t depth,
                                         uint64_t scratch);

/* first_triangles has a uint32_t for each geometry: the number of its primitive 0. */
struct render_tracer render_xe_tracer(uint64_t structure, uint64_t first_triangles, uint32_t depth,
                                      uint64_t scratch);

/* The blocks are a top level's, then those of its structures, whose geometries are numbered
 * through. The depth is that of both levels. Before each command, point hit_instances to a uint32_t
 * a ray.
 */
struct render_tracer render_scene_tracer(uint64_t blocks, uint32_t top_blocks,
                                         uint64_t first_triangles, uint32_t depth,
                                         uint64_t scratch);

/* A struct render_hit for each struct render_ray. */
void render_cmd_trace(struct grl_batch *batch, const struct render_tracer *tracer,
                      enum render_goal goal, uint64_t rays, uint64_t hits, uint32_t count);

/* With shader data for this many closures. */
uint32_t render_bytes_per_path(uint32_t closure_count);

/* Points a frame to the state of its path_count paths, and returns that state's size. */
uint64_t render_place_paths(struct render_frame *frame, uint32_t closure_count, uint64_t address);

/* Adds samples to the frame's pixels, which start as zeros. Samples are numbered
 * through the picture, pixel by pixel. The tracer's triangles are not Woop's.
 */
void render_cmd_samples(struct grl_batch *batch, const struct render_frame *frame,
                        const struct render_tracer *tracer, uint64_t first, uint32_t count);
