/* SPDX-License-Identifier: MIT */

/* Seeded random acceleration structures, with what the host knows of their content. */

#pragma once

#include "device.h"

#define FAST_TRACE   VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR
#define FAST_BUILD   VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR
#define ALLOW_UPDATE VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR
#define COMPACTABLE  VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR

/* More primitives than a single work-group builds, so that metakernels loop. */
#define MANY 1500

struct structure {
   VkAccelerationStructureBuildGeometryInfoKHR info;
   VkAccelerationStructureGeometryKHR *geometries;
   VkAccelerationStructureBuildRangeInfoKHR *ranges;
   VkAccelerationStructureBuildSizesInfoKHR sizes;
   struct buffer input, storage, scratch;

   /* Of each geometry, whose primitives follow those of the one before. */
   uint32_t primitive_count;

   /* What rays should meet: one of these. As made, they are the mapped input. */
   float (*triangles)[3][3];
   VkAabbPositionsKHR *boxes;
   VkAccelerationStructureInstanceKHR *instances;
   const struct structure *const *bottoms; /* of each instance */
};

/* From 0 up to 1. */
float random_float(void);

/* None is built yet. Primitives lie in and around the unit cube. */
struct structure *make_triangles(uint32_t geometry_count, uint32_t triangle_count,
                                 VkBuildAccelerationStructureFlagsKHR flags);
struct structure *make_boxes(uint32_t count, VkBuildAccelerationStructureFlagsKHR flags);

/* The instances take turns at the bottoms. */
struct structure *make_instances(uint32_t count, struct structure *const *bottoms,
                                 uint32_t bottom_count, VkBuildAccelerationStructureFlagsKHR flags);

/* Gives the primitives new places. */
void scatter(struct structure *structure);

/* Gives a structure new storage, after a change of its geometries. */
void allocate_structure(struct structure *structure);

/* Gives a structure a new handle, in that buffer. */
void place_structure(struct structure *structure, struct buffer storage, VkDeviceSize size_B);

/* The same content and input, but empty storage of this size. */
struct structure *make_twin(const struct structure *original, VkDeviceSize size_B);

VkAccelerationStructureKHR handle_of(const struct structure *structure);
VkDeviceAddress address_of(const struct structure *structure);

/* No more than the specification asks between one of these stages and a reader. */
void structure_barrier(VkCommandBuffer commands, VkPipelineStageFlags2 written_in);

/* Each is followed by a structure_barrier(). */
void record_build(VkCommandBuffer commands, const struct structure *structure);
void record_update(VkCommandBuffer commands, const struct structure *source,
                   const struct structure *destination);

/* Builds in a submission of its own. */
struct structure *built(struct structure *structure);
