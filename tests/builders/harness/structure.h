/* SPDX-License-Identifier: MIT */

/* Drives grl.h. Each operation here that runs a batch checks its result. */

#pragma once

#include "geometry.h"
#include "validate/validate.h"

#define UPDATABLE   VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR
#define DATA_ACCESS VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR

extern const uint8_t test_driver_uuid[GRL_UUID_B];

struct structure {
   struct gpu *gpu;
   struct geometry **geometries;

   VkAccelerationStructureBuildGeometryInfoKHR info;
   VkAccelerationStructureGeometryKHR *vk;
   VkAccelerationStructureBuildRangeInfoKHR *ranges;
   uint32_t *max_counts; /* the true counts, unless a test raises them */
   bool indirect;

   /* From reserve() on. */
   struct grl_sizes sizes;
   struct buffer *storage;
   struct buffer *scratch; /* of the last build or update */
   uint64_t address, size_B;

   struct validation validation; /* of the last check */
};

/* With the test's builder. Nothing is on the device yet. */
struct structure *new_structure(struct gpu *gpu, struct geometry *const *geometries, uint32_t count,
                                VkBuildAccelerationStructureFlagsKHR flags);

void upload_inputs(struct structure *structure);

/* Uploads the inputs and asks for sizes. */
struct grl_sizes query_sizes(struct structure *structure);

/* Gives the structure new storage of that size. */
void reserve(struct structure *structure, uint64_t size_B);

/* Each makes all ready, with scratch of the least size, and records nothing. A
 * structure that has storage keeps it. An update reads its geometries anew.
 */
struct grl_build prepare_build(struct structure *structure);
struct grl_build prepare_update(struct structure *structure, const struct structure *source);

void record_builds(struct gpu *gpu, const struct grl_build *builds, uint32_t count);

/* Against the inputs as last uploaded. */
bool is_valid(struct structure *structure);
void expect_valid(struct structure *structure);

/* Validates, and compares hits with brute force. */
void check(struct structure *structure);

struct structure *build(struct structure *structure);
struct structure *build_geometry(struct geometry *geometry,
                                 VkBuildAccelerationStructureFlagsKHR flags);

/* For what is too large for brute force: builds, or updates in place, and only validates. */
struct structure *build_untraced(struct structure *structure, bool as_update);

void build_together(struct structure *const *structures, uint32_t count);

void deform_all(struct structure *structure);
void update(struct structure *structure);

/* These give the structure new storage, and free the old. */
void update_elsewhere(struct structure *structure);
void move_by_copy(struct structure *structure, enum grl_query size);
void move_by_serializing(struct structure *structure);

uint64_t query(const struct structure *structure, enum grl_query query);

/* The data starts SERIALIZED_OFFSET_B into the buffer, to be aligned to 8 and no more. */
#define SERIALIZED_OFFSET_B 8
struct buffer *serialize(const struct structure *structure);

/* Into new storage of the size that the data asks for, with the present
 * addresses of the instances' targets.
 */
void deserialize(struct structure *structure, const void *data);

uint8_t *stored_bytes(const struct structure *structure);
