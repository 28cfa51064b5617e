/* SPDX-License-Identifier: MIT */

#include "instanced.h"

#include "base/fail.h"

static void
place_instance(void *context, const struct tree_child *child, UNUSED unsigned depth)
{
   struct instanced *scene = context;

   if (child->type == GRL_BLOCK_INSTANCE) {
      const struct tree_instance leaf = tree_instance(child->block);
      scene->instances[leaf.index] = (struct placed_instance){leaf, child->box};
   }
}

struct instanced
instanced_link(const void *top, const struct host_memory *memory)
{
   const uint32_t count = ((const struct grl_header *)top)->instance_count;
   struct instanced scene = {
      .top = top,
      .instances = ALLOCATE(struct placed_instance, count),
      .bottoms = ALLOCATE(struct host_range, count),
      .instance_count = count,
   };
   tree_walk(top, place_instance, &scene);

   for (uint32_t i = 0; i < count; i++) {
      const struct tree_instance *leaf = &scene.instances[i].leaf;
      const struct host_range range = host_memory_at(memory, leaf->structure);
      if (leaf->mask && range.data)
         scene.bottoms[scene.bottom_count++] = range;
   }

   const uint32_t named = sorted_host_memory(scene.bottoms, scene.bottom_count).count;
   scene.bottom_count = 0;
   for (uint32_t i = 0; i < named; i++) {
      if (i == 0 || scene.bottoms[i].address != scene.bottoms[scene.bottom_count - 1].address)
         scene.bottoms[scene.bottom_count++] = scene.bottoms[i];
   }

   for (uint32_t i = 0; i < count; i++) {
      const struct host_range key = {scene.instances[i].leaf.structure};
      const struct host_range *found =
         bsearch(&key, scene.bottoms, scene.bottom_count, sizeof(key), compare_host_ranges);
      scene.instances[i].bottom =
         found && scene.instances[i].leaf.mask ? found - scene.bottoms : NO_BOTTOM;
   }
   return scene;
}

void
instanced_finish(struct instanced *scene)
{
   free(scene->instances);
   free(scene->bottoms);
}

void
instance_corners(const struct instanced *scene, const struct placed_instance *instance,
                 double corners[8][3])
{
   const struct tree_box box = tree_bounds(scene->bottoms[instance->bottom].data);

   for (unsigned i = 0; i < 8; i++) {
      for (unsigned axis = 0; axis < 3; axis++) {
         const float *row = instance->leaf.to_world[axis];
         corners[i][axis] = row[3];
         for (unsigned c = 0; c < 3; c++)
            corners[i][axis] += row[c] * (i >> c & 1 ? box.upper[c] : box.lower[c]);
      }
   }
}
