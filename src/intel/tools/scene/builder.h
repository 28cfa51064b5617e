/* SPDX-License-Identifier: MIT */

/* The one way from inputs on the host to a recorded build, by our builder or by a Vulkan driver's:
 * create a call, describe each of its builds, allocate, record and run.
 */

#pragma once

#include <vulkan/vulkan_core.h>

#include "util/u_dynarray.h"

#include "mesh/mesh.h"

#define PREFER_FAST_TRACE VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR
#define PREFER_FAST_BUILD VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR
#define ANY_PREFERENCE    (PREFER_FAST_TRACE | PREFER_FAST_BUILD)
#define ALLOW_UPDATE      VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR
#define ALLOW_DATA_ACCESS VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR
#define ALLOW_COMPACTION  VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR

enum step_kind {
   STEP_BUILD,      /* builds and updates, in one command */
   STEP_BUILD_EACH, /* in a command each */
   STEP_COMPACT,    /* copies into the structures, a command each */
   STEP_BARRIER,
   STEP_QUERY, /* of compacted sizes, in one command; a call has at most one */
};

/* What is recorded for a range of a call's builds. */
struct step {
   enum step_kind kind;
   uint32_t first, count;
   const struct call *sources; /* of copies, from its first structure on */
};

/* The arguments of one vkCmdBuildAccelerationStructuresKHR(), unless steps share them out among
 * several commands. The arrays are by build.
 */
struct call {
   uint32_t count;
   VkAccelerationStructureBuildGeometryInfoKHR *infos;
   VkAccelerationStructureGeometryKHR **geometries; /* those of the infos */
   VkAccelerationStructureBuildRangeInfoKHR **ranges;
   VkAccelerationStructureBuildSizesInfoKHR *sizes;
   uint64_t *structures; /* their addresses */

   /* As last recorded. */
   const struct step *steps;
   uint32_t step_count;

   /* Of all builds together. */
   uint64_t input_B;
   uint64_t reserved_B;
   uint64_t scratch_B;
};

/* Every hook fails with the cause. */
struct builder {
   /* The data stays where it is until release(). */
   uint64_t (*upload)(struct builder *builder, const void *data, uint64_t size_B);

   VkAccelerationStructureBuildSizesInfoKHR (*get_sizes)(
      struct builder *builder, const VkAccelerationStructureBuildGeometryInfoKHR *info,
      const uint32_t *primitive_counts);
   uint64_t (*allocate_scratch)(struct builder *builder, uint64_t size_B);

   /* In one buffer. Each of the call's addresses is until then an offset into it. */
   void (*create_structures)(struct builder *builder, struct call *call, uint64_t size_B);

   /* run() runs what was recorded last, and returns the ms that it took. */
   void (*record)(struct builder *builder, const struct call *call);
   double (*run)(struct builder *builder);

   /* Of the query in the last run. */
   void (*read_answers)(struct builder *builder, uint64_t *sizes_B, uint32_t count);

   void (*release)(struct builder *builder);

   /* Added to those of every build, and to those of a build that prefers nothing. */
   VkBuildAccelerationStructureFlagsKHR flags, default_preference;

   struct util_dynarray host_allocations;
};

/* Has the release free an allocation, which it returns. */
void *builder_keep(struct builder *builder, void *allocation);

struct call *builder_create_call(struct builder *builder, uint32_t count);

/* Leaves the build's geometries and ranges for the caller to fill in. */
void builder_describe(struct builder *builder, struct call *call, uint32_t index,
                      VkAccelerationStructureTypeKHR type, uint32_t geometry_count,
                      VkBuildAccelerationStructureFlagsKHR flags);

/* As an opaque geometry, of which a range picks some triangles. */
VkAccelerationStructureGeometryKHR builder_upload_mesh(struct builder *builder, struct call *call,
                                                       const struct mesh *mesh);
VkAccelerationStructureBuildRangeInfoKHR mesh_range(const struct mesh *mesh, uint32_t first,
                                                    uint32_t count);

/* Both upload their input. A mesh has a geometry for each part. */
void builder_describe_mesh(struct builder *builder, struct call *call, uint32_t index,
                           const struct mesh *mesh, VkBuildAccelerationStructureFlagsKHR flags);
void builder_describe_instances(struct builder *builder, struct call *call, uint32_t index,
                                const VkAccelerationStructureInstanceKHR *instances, uint32_t count,
                                VkBuildAccelerationStructureFlagsKHR flags);

/* Creates the structures of a call whose builds are all described. */
void builder_allocate(struct builder *builder, struct call *call);

/* Its two halves, between which the sizes may be changed. */
void builder_get_sizes(struct builder *builder, struct call *call);
void builder_create_structures(struct builder *builder, struct call *call);

/* Each allocates scratch. An update is in place, from the inputs that the call now names. */
void builder_record_build(struct builder *builder, struct call *call);
void builder_record_update(struct builder *builder, struct call *call);

/* Likewise, where the call's first update_count builds are updates. */
void builder_record_steps(struct builder *builder, struct call *call, uint32_t update_count,
                          const struct step *steps, uint32_t step_count);

/* The call's query, or NULL. */
const struct step *call_query(const struct call *call);

/* By build of the last run: its compacted size, or 0 if not asked. The caller frees it. */
uint64_t *builder_read_answers(struct builder *builder, const struct call *call);

/* Frees all calls, and all that they use. */
void builder_release(struct builder *builder);
