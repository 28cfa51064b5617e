/* SPDX-License-Identifier: MIT */

/* Gives the same call to our builder and to a Vulkan driver's. */

#pragma once

#include "util/u_dynarray.h"

#include "workload.h"

enum work {
   WORK_SAH,    /* PREFER_FAST_TRACE */
   WORK_FAST,   /* PREFER_FAST_BUILD */
   WORK_UPDATE, /* in place, of a PREFER_FAST_TRACE build */
   WORK_COUNT,
};

extern const char *const work_names[WORK_COUNT];

/* The arguments of one vkCmdBuildAccelerationStructuresKHR(), of builds with one size. */
struct call {
   uint32_t count;
   VkAccelerationStructureGeometryKHR geometry;
   VkAccelerationStructureBuildGeometryInfoKHR *infos;
   VkAccelerationStructureBuildRangeInfoKHR *ranges;
   uint64_t *structures; /* their addresses */

   /* Of all builds together. */
   uint64_t input_B;
   uint64_t reserved_B;
   uint64_t scratch_B;
};

/* Every hook fails with the cause. */
struct builder {
   /* The data stays where it is until release(). */
   uint64_t (*upload)(struct builder *builder, const void *data, uint64_t size_B);

   VkAccelerationStructureBuildSizesInfoKHR (*get_sizes)(struct builder *builder,
                                                         const struct call *call);
   uint64_t (*allocate_scratch)(struct builder *builder, uint64_t size_B);
   void (*create_structures)(struct builder *builder, struct call *call, uint64_t stride_B);

   /* run() runs what was recorded last, and returns the ms that it took. */
   void (*record)(struct builder *builder, const struct call *call);
   double (*run)(struct builder *builder);

   void (*release)(struct builder *builder);

   /* Added to those that the work asks for. */
   VkBuildAccelerationStructureFlagsKHR flags;

   struct util_dynarray host_allocations;
};

/* Uploads the inputs, builds what the work starts from, and records the work. */
struct call *builder_prepare(struct builder *builder, const struct workload *workload,
                             enum work work);

/* Records a TLAS that holds each structure of a call that has run, where it stands. */
struct call *builder_prepare_top(struct builder *builder, const struct call *bottom);

/* Frees all that has been prepared. */
void builder_release(struct builder *builder);
