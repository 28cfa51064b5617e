/* SPDX-License-Identifier: MIT */

/* What a game does to its structures in one frame. docs/benchmarks.md defines it. */

#pragma once

#include "scene/builder.h"
#include "workload.h"

/* At which one new structure is left. */
#define FRAME_MAX_SHRINK 40

/* The triangles of one structure, whose indices count from its first vertex. */
struct frame_piece {
   uint32_t first_vertex, vertex_count;
   uint32_t first_triangle, triangle_count;
   uint32_t geometry_count;
};

struct frame {
   struct mesh buffers; /* all pieces' vertices and indices */

   /* Those that it updates, those that it builds, and as many again that it compacts. */
   struct frame_piece *pieces;
   uint32_t updates, builds;
   uint32_t instances;
};

/* Every count and size is divided by shrink. No piece is larger than the mesh. */
struct frame frame_create(const struct mesh *mesh, uint32_t shrink);
void frame_finish(struct frame *frame);

/* The call has a build for each piece, in their order, and last the top level. */
struct call *frame_prepare(struct builder *builder, const struct workload *workload,
                           VkBuildAccelerationStructureFlagsKHR preference);
