/* SPDX-License-Identifier: MIT */

#include "overlap.h"

#include <math.h>

#include "base/fail.h"

/* Of the larger box's area. A prop within a level's box is no fault. */
#define SHARED_AREA 0.5

/* A search gives up after this many nodes, so that a heap of instances takes linear time. */
#define MAX_VISITS 64

struct search {
   const struct instanced *scene;
   const struct tree_box *boxes;
   uint32_t instance, found;
   unsigned visits;
};

static double
shared_area(const struct tree_box *a, const struct tree_box *b)
{
   struct tree_box shared;
   for (unsigned axis = 0; axis < 3; axis++) {
      shared.lower[axis] = MAX2(a->lower[axis], b->lower[axis]);
      shared.upper[axis] = MIN2(a->upper[axis], b->upper[axis]);
   }
   return tree_box_area(&shared);
}

static bool
search_node(struct search *search, const struct grl_node *node)
{
   const struct tree_box *own = &search->boxes[search->instance];
   const uint8_t mask = search->scene->instances[search->instance].leaf.mask;
   struct tree_child children[GRL_NODE_WIDTH];
   const unsigned count = search->visits++ < MAX_VISITS ? tree_children(node, children) : 0;

   for (unsigned i = 0; i < count; i++) {
      if (!(children[i].mask & mask) ||
          shared_area(own, &children[i].box) <= SHARED_AREA * tree_box_area(own))
         continue;

      if (children[i].type == GRL_BLOCK_NODE) {
         if (search_node(search, children[i].block))
            return true;
         continue;
      }

      search->found = tree_instance(children[i].block).index;
      const struct tree_box *other = &search->boxes[search->found];
      if (search->found != search->instance &&
          shared_area(own, other) > SHARED_AREA * MAX2(tree_box_area(own), tree_box_area(other)))
         return true;
   }
   return false;
}

/* Those of the tree are rounded, which for a tiny instance is most of the box. */
static struct tree_box
exact_box(const struct instanced *scene, const struct placed_instance *instance)
{
   struct tree_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
   double corners[8][3];

   if (instance->bottom == NO_BOTTOM)
      return box;
   instance_corners(scene, instance, corners);
   for (unsigned axis = 0; axis < 3; axis++) {
      for (unsigned i = 0; i < 8; i++) {
         box.lower[axis] = MIN2(box.lower[axis], corners[i][axis]);
         box.upper[axis] = MAX2(box.upper[axis], corners[i][axis]);
      }
      box.lower[axis] = MAX2(box.lower[axis], instance->box.lower[axis]);
      box.upper[axis] = MIN2(box.upper[axis], instance->box.upper[axis]);
   }
   return box;
}

struct overlap *
find_overlaps(const struct instanced *scene)
{
   struct overlap *overlaps = ALLOCATE(struct overlap, scene->bottom_count);
   struct tree_box *boxes = ALLOCATE(struct tree_box, scene->instance_count);

   for (uint32_t i = 0; i < scene->instance_count; i++)
      boxes[i] = exact_box(scene, &scene->instances[i]);

   for (uint32_t i = 0; i < scene->instance_count; i++) {
      struct search search = {scene, boxes, i};
      const uint32_t bottom = scene->instances[i].bottom;
      if (bottom != NO_BOTTOM && search_node(&search, tree_root(scene->top)) &&
          overlaps[bottom].count++ == 0) {
         overlaps[bottom].instance = i;
         overlaps[bottom].other = search.found;
      }
   }
   free(boxes);
   return overlaps;
}
