/* SPDX-License-Identifier: MIT */

/* Checks a call's builds and updates, and sorts them by the path that they take. */

#include <stdlib.h>

#include "util/macros.h"

#include "grl_record.h"
#include "grl_sah.h"

/* The queues and tables of builds that run together grow with these, and each is
 * one allocation of the driver's. A larger call is recorded in several runs.
 */
#define RUN_PRIMITIVES (1u << 26)
#define RUN_GEOMETRIES (1u << 18)

const char *
grl_result_string(enum grl_result result)
{
   switch (result) {
   case GRL_SUCCESS:
      return "success";
   case GRL_ERROR_TOO_LARGE:
      return "more geometries, instances or primitives than a structure can hold";
   case GRL_ERROR_UNSUPPORTED_INPUT:
      return "an unsupported geometry type, vertex format or index type";
   case GRL_ERROR_OUT_OF_MEMORY:
      return "out of memory";
   }
   return "unknown result";
}

static enum grl_builder
preferred_builder(const struct grl_batch *batch, VkBuildAccelerationStructureFlagsKHR flags)
{
   if (batch->debug & GRL_DEBUG_FORCE_SAH)
      return GRL_BUILDER_SAH;
   if (batch->debug & (GRL_DEBUG_FORCE_FAST | GRL_DEBUG_FORCE_BEST))
      return batch->debug & GRL_DEBUG_FORCE_FAST ? GRL_BUILDER_FAST : GRL_BUILDER_BEST;
   if (flags & VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR)
      return GRL_BUILDER_FAST;
   if (flags & VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR)
      return GRL_BUILDER_BEST;
   return GRL_BUILDER_SAH;
}

static enum grl_builder
choose_builder(const struct grl_batch *batch, const struct grl_item *item)
{
   const enum grl_builder builder = preferred_builder(batch, item->build->info->flags);

   /* One group of the SAH builder is quicker than a sort, and one node cannot be bettered. */
   const uint32_t too_few = builder == GRL_BUILDER_FAST ? GRL_SUBTREE_LEAVES : GRL_NODE_WIDTH;
   return item->shape.max_primitives <= too_few ? GRL_BUILDER_SAH : builder;
}

static enum grl_result
read_item(const struct grl_batch *batch, const struct grl_build *build, struct grl_item *item)
{
   item->build = build;
   const enum grl_result result = grl_get_fitting_shape(build, &item->shape);
   if (result == GRL_SUCCESS)
      item->builder = choose_builder(batch, item);
   return result;
}

/* Overwrites as many sorted items. */
static void
record_run(struct grl_batch *batch, const struct grl_item *items, struct grl_item *sorted,
           uint32_t count)
{
   uint32_t updates = 0, builds = 0;
   for (uint32_t i = 0; i < count; i++) {
      if (grl_is_update(items[i].build))
         sorted[updates++] = items[i];
   }
   if (updates > 0)
      grl_record_updates(batch, sorted, updates);

   for (enum grl_builder builder = 0; builder < GRL_BUILDERS; builder++) {
      for (uint32_t i = 0; i < count; i++) {
         if (!grl_is_update(items[i].build) && items[i].builder == builder)
            sorted[builds++] = items[i];
      }
   }
   if (builds > 0)
      grl_record_builds(batch, sorted, builds);
}

/* How many of the first items make a run: at least one. */
static uint32_t
count_run(const struct grl_item *items, uint32_t count)
{
   uint64_t primitives = 0, geometries = 0;
   for (uint32_t i = 0; i < count; i++) {
      primitives += items[i].shape.max_primitives;
      geometries += MAX2(items[i].build->info->geometryCount, 1);
      if (i > 0 && (primitives > RUN_PRIMITIVES || geometries > RUN_GEOMETRIES))
         return i;
   }
   return count;
}

enum grl_result
grl_cmd_build(struct grl_batch *batch, const struct grl_build *builds, uint32_t count)
{
   if (count == 0)
      return GRL_SUCCESS;

   /* The second half is room for sorting. */
   struct grl_item *items = calloc(count, 2 * sizeof(*items));
   if (!items)
      return GRL_ERROR_OUT_OF_MEMORY;

   enum grl_result result = GRL_SUCCESS;
   for (uint32_t i = 0; i < count && result == GRL_SUCCESS; i++)
      result = read_item(batch, &builds[i], &items[i]);
   if (result == GRL_SUCCESS) {
      for (uint32_t first = 0; first < count;) {
         const uint32_t run = count_run(items + first, count - first);
         record_run(batch, items + first, items + count, run);
         first += run;
      }
      result = grl_batch_result(batch);
   }
   free(items);
   return result;
}
