/* SPDX-License-Identifier: MIT */

/* A top-level structure, with its instances linked to bottom-level ones. All must be walkable. */

#pragma once

#include "tree.h"
#include "validate/host_memory.h"

#define NO_BOTTOM UINT32_MAX

struct placed_instance {
   struct tree_instance leaf;
   struct tree_box box; /* in the top level */
   uint32_t bottom;     /* NO_BOTTOM if no ray can hit it, or its structure is not there */
};

struct instanced {
   const void *top;
   struct placed_instance *instances; /* in the application's order */
   struct host_range *bottoms;        /* each has an instance */
   uint32_t instance_count, bottom_count;
};

/* The structures stay the caller's. Each starts a range of the memory. */
struct instanced instanced_link(const void *top, const struct host_memory *memory);
void instanced_finish(struct instanced *scene);

/* The bounds of its structure, in the world. */
void instance_corners(const struct instanced *scene, const struct placed_instance *instance,
                      double corners[8][3]);
