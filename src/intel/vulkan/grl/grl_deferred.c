/* SPDX-License-Identifier: MIT */

/* Keeps builds and copies back, so that those of many calls share their dispatches and waits. */

#include <stdlib.h>
#include <string.h>

#include "grl_input.h"

/* A copy, or a build with all that it points to, in a list from the latest back. */
struct grl_deferred {
   struct grl_deferred *earlier;
   uint32_t earlier_count;
   struct grl_copy copy;
   struct grl_build build; /* with no info for a copy */
   VkAccelerationStructureBuildGeometryInfoKHR info;
   VkAccelerationStructureGeometryKHR geometries[]; /* then a range, or a count, for each */
};

static struct grl_deferred *
keep_build(const struct grl_build *build)
{
   const size_t count = build->info->geometryCount;
   struct grl_deferred *kept =
      malloc(sizeof(*kept) + count * (sizeof(*kept->geometries) + sizeof(*build->ranges)));
   if (!kept)
      return NULL;

   *kept = (struct grl_deferred){.build = *build, .info = *build->info};
   kept->build.info = &kept->info;
   kept->info.pGeometries = kept->geometries;
   kept->info.ppGeometries = NULL;
   for (uint32_t i = 0; i < count; i++)
      kept->geometries[i] = *grl_geometry_at(build->info, i);

   void *counts = &kept->geometries[count];
   if (count > 0 && build->ranges)
      kept->build.ranges = memcpy(counts, build->ranges, count * sizeof(*build->ranges));
   else if (count > 0)
      kept->build.max_primitive_counts =
         memcpy(counts, build->max_primitive_counts, count * sizeof(uint32_t));
   return kept;
}

static enum grl_result
append(struct grl_deferred **deferred, struct grl_deferred *kept)
{
   if (!kept)
      return GRL_ERROR_OUT_OF_MEMORY;

   kept->earlier = *deferred;
   kept->earlier_count = *deferred ? (*deferred)->earlier_count + 1 : 0;
   *deferred = kept;
   return GRL_SUCCESS;
}

enum grl_result
grl_defer_builds(struct grl_deferred **deferred, const struct grl_build *builds, uint32_t count)
{
   enum grl_result result = GRL_SUCCESS;
   for (uint32_t i = 0; i < count && result == GRL_SUCCESS; i++)
      result = append(deferred, keep_build(&builds[i]));
   return result;
}

enum grl_result
grl_defer_copy(struct grl_deferred **deferred, struct grl_copy copy)
{
   struct grl_deferred *kept = malloc(sizeof(*kept));
   if (kept)
      *kept = (struct grl_deferred){.copy = copy};
   return append(deferred, kept);
}

enum grl_result
grl_cmd_build_deferred(struct grl_batch *batch, struct grl_deferred **deferred)
{
   if (!*deferred)
      return GRL_SUCCESS;

   const uint32_t count = (*deferred)->earlier_count + 1;
   struct grl_build *builds = calloc(count, sizeof(*builds));
   struct grl_copy *copies = calloc(count, sizeof(*copies));
   enum grl_result result = builds && copies ? GRL_SUCCESS : GRL_ERROR_OUT_OF_MEMORY;
   for (struct grl_deferred *each = *deferred; each && result == GRL_SUCCESS;
        each = each->earlier) {
      builds[each->earlier_count] = each->build;
      copies[each->earlier_count] = each->copy;
   }

   for (uint32_t first = 0, end = 0; first < count && result == GRL_SUCCESS; first = end) {
      while (end < count && !builds[end].info == !builds[first].info)
         end++;
      result = builds[first].info ? grl_cmd_build(batch, &builds[first], end - first)
                                  : grl_cmd_copy_many(batch, &copies[first], end - first);
   }
   free(builds);
   free(copies);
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
