/* SPDX-License-Identifier: MIT */

/* Gives the same work to our builder and to a Vulkan driver's. */

#pragma once

#include "scene/builder.h"
#include "workload.h"

enum work {
   WORK_SAH,         /* no preference */
   WORK_FAST,        /* PREFER_FAST_BUILD */
   WORK_UPDATE,      /* in place, of a build with no preference */
   WORK_BEST,        /* PREFER_FAST_TRACE */
   WORK_FAST_UPDATE, /* in place, of a PREFER_FAST_BUILD build */
   WORK_CAPTURED,    /* only of a capture: each build with its own flags */
   WORK_COUNT,
};

extern const char *const work_names[WORK_COUNT];
extern const VkBuildAccelerationStructureFlagsKHR work_flags[WORK_COUNT];

/* In all structures of the work. If it has none, it must not be prepared. */
uint32_t work_primitives(const struct workload *workload, enum work work);

/* Uploads the inputs, builds what the work starts from, and records the work. */
struct call *builder_prepare(struct builder *builder, const struct workload *workload,
                             enum work work);

/* Records a TLAS that holds each structure of a call that has run, where it stands. */
struct call *builder_prepare_top(struct builder *builder, const struct call *bottom);
