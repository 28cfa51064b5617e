/* SPDX-License-Identifier: MIT */

/* Keeps copies of builds, so that those of many calls share their dispatches and waits. */

#include <stdlib.h>
#include <string.h>

#include "grl_input.h"

/* One build with all that it points to, in a list from the latest back. */
struct grl_deferred {
   struct grl_deferred *earlier;
   uint32_t earlier_count;
   struct grl_build build;
   VkAccelerationStructureBuildGeometryInfoKHR info;
   VkAccelerationStructureGeometryKHR geometries[]; /* then a range, or a count, for each */
};

static struct grl_deferred *
copy_build(const struct grl_build *build)
{
   const size_t count = build->info->geometryCount;
   struct grl_deferred *copy =
      malloc(sizeof(*copy) + count * (sizeof(*copy->geometries) + sizeof(*build->ranges)));
   if (!copy)
      return NULL;

   copy->build = *build;
   copy->build.info = &copy->info;
   copy->info = *build->info;
   copy->info.pGeometries = copy->geometries;
   copy->info.ppGeometries = NULL;
   for (uint32_t i = 0; i < count; i++)
      copy->geometries[i] = *grl_geometry_at(build->info, i);

   void *counts = &copy->geometries[count];
   if (count > 0 && build->ranges)
      copy->build.ranges = memcpy(counts, build->ranges, count * sizeof(*build->ranges));
   else if (count > 0)
      copy->build.max_primitive_counts =
         memcpy(counts, build->max_primitive_counts, count * sizeof(uint32_t));
   return copy;
}

enum grl_result
grl_defer_builds(struct grl_deferred **deferred, const struct grl_build *builds, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      struct grl_deferred *copy = copy_build(&builds[i]);
      if (!copy)
         return GRL_ERROR_OUT_OF_MEMORY;

      copy->earlier = *deferred;
      copy->earlier_count = *deferred ? (*deferred)->earlier_count + 1 : 0;
      *deferred = copy;
   }
   return GRL_SUCCESS;
}

enum grl_result
grl_cmd_build_deferred(struct grl_batch *batch, struct grl_deferred **deferred)
{
   if (!*deferred)
      return GRL_SUCCESS;

   const uint32_t count = (*deferred)->earlier_count + 1;
   struct grl_build *builds = calloc(count, sizeof(*builds));
   for (const struct grl_deferred *each = *deferred; builds && each; each = each->earlier)
      builds[each->earlier_count] = each->build;

   const enum grl_result result =
      builds ? grl_cmd_build(batch, builds, count) : GRL_ERROR_OUT_OF_MEMORY;
   free(builds);
   grl_discard_deferred(deferred);
   return result;
}

void
grl_discard_deferred(struct grl_deferred **deferred)
{
   while (*deferred) {
      struct grl_deferred *latest = *deferred;
      *deferred = latest->earlier;
      free(latest);
   }
}
