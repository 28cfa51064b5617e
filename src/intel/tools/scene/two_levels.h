/* SPDX-License-Identifier: MIT */

/* A scene of instances, in the form that the renderer traces. */

#pragma once

#include "mesh/mesh.h"
#include "render.h"
#include "structure/instanced.h"

struct two_levels {
   /* The top level, whose instances are struct render_instance, and then the bottom levels. */
   struct grl_node *blocks;
   uint32_t block_count, top_block_count;
   uint32_t depth;

   /* The triangles of all bottom levels, each in its own space. A geometry is a part. */
   struct mesh mesh;

   /* By instance. */
   uint32_t *first_parts;
   struct render_transform *transforms;

   /* The corners of the instances' boxes, for a camera to frame. */
   struct mesh outline;
};

/* As rays with this mask find it. Fails, naming the path, if it is too large. */
struct two_levels two_levels_create(const struct instanced *scene, uint8_t mask, const char *path);
