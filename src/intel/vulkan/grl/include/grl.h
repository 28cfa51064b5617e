/* SPDX-License-Identifier: MIT */

/* Records the commands that build, update and copy acceleration structures.
 *
 * Addresses are the GPU's. Structures and scratch must be aligned to 64 bytes,
 * and may hold anything before a build. As in Vulkan, the caller orders a
 * command after whatever writes its inputs, and waits before using its result:
 * kernels may still be running when the command streamer leaves a command.
 * Commands overwrite GPRs 0 to 12, the predicate and the dispatch dimensions.
 */

#pragma once

#include <vulkan/vulkan_core.h>

#include "grl_binary_tree.h"
#include "grl_driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In one structure. */
#define GRL_MAX_GEOMETRIES ((1u << 24) - 1)
#define GRL_MAX_INSTANCES  ((1u << 24) - 1)
#define GRL_MAX_PRIMITIVES ((1u << 29) - 1)

enum grl_result {
   GRL_SUCCESS,
   GRL_ERROR_TOO_LARGE,
   GRL_ERROR_UNSUPPORTED_INPUT,
   GRL_ERROR_OUT_OF_MEMORY,
};

const char *grl_result_string(enum grl_result result);

bool grl_supports_vertex_format(VkFormat format);

struct grl_sizes {
   uint64_t structure_B;
   uint64_t build_scratch_B;
   uint64_t update_scratch_B;
};

/* Enough for any build with at most these counts, one for each geometry. */
enum grl_result grl_get_build_sizes(const VkAccelerationStructureBuildGeometryInfoKHR *info,
                                    const uint32_t *max_primitive_counts, struct grl_sizes *sizes);

struct grl_build {
   /* Its two structure handles are ignored in favour of these addresses. */
   const VkAccelerationStructureBuildGeometryInfoKHR *info;
   uint64_t destination;
   uint64_t source; /* of an update; may be the destination */

   /* One for each geometry, or NULL for an indirect build. */
   const VkAccelerationStructureBuildRangeInfoKHR *ranges;

   /* An indirect build reads its ranges on the GPU. */
   uint64_t indirect_ranges;
   uint32_t indirect_stride_B;
   const uint32_t *max_primitive_counts;

   /* The destination's size, or 0 if it is not known. Only invalid calls need it. */
   uint64_t destination_B;
};

/* Any mix of builds and updates, none of which may depend on another. Records
 * nothing if one is too large or unsupported.
 */
enum grl_result grl_cmd_build(struct grl_batch *batch, const struct grl_build *builds,
                              uint32_t count);

/* Where a build leaves its binary tree, until its scratch is used again. */
struct grl_binary_tree grl_get_binary_tree(const struct grl_build *build);

/* Clones or compacts, which is the same: structures are compact as built. */
enum grl_result grl_cmd_copy(struct grl_batch *batch, uint64_t source, uint64_t destination);

/* Serialized data must be aligned to 8 bytes. */
enum grl_result grl_cmd_serialize(struct grl_batch *batch, uint64_t structure, uint64_t data,
                                  const uint8_t driver_uuid[GRL_UUID_B]);

enum grl_result grl_cmd_deserialize(struct grl_batch *batch, uint64_t data, uint64_t structure);

/* The same three, with fewer groups for a smaller structure. size_B is about its size, such as that
 * of its room, or 0 if that is not known. A wrong one costs only time.
 */
enum grl_result grl_cmd_copy_sized(struct grl_batch *batch, uint64_t source, uint64_t destination,
                                   uint64_t size_B);
enum grl_result grl_cmd_serialize_sized(struct grl_batch *batch, uint64_t structure, uint64_t data,
                                        const uint8_t driver_uuid[GRL_UUID_B], uint64_t size_B);
enum grl_result grl_cmd_deserialize_sized(struct grl_batch *batch, uint64_t data,
                                          uint64_t structure, uint64_t size_B);

/* The arguments of a grl_cmd_copy_sized(). */
struct grl_copy {
   uint64_t source, destination, size_B;
};

/* In one dispatch. None may depend on another. */
enum grl_result grl_cmd_copy_many(struct grl_batch *batch, const struct grl_copy *copies,
                                  uint32_t count);

/* Work that is kept back, to be recorded with that of later calls. NULL is none. */
struct grl_deferred;

/* These keep nothing that the caller owns. Nothing that is kept may depend on another. */
enum grl_result grl_defer_builds(struct grl_deferred **deferred, const struct grl_build *builds,
                                 uint32_t count);
enum grl_result grl_defer_copy(struct grl_deferred **deferred, struct grl_copy copy);

/* These two leave none. The first records each run of builds, or of copies, as one command. */
enum grl_result grl_cmd_build_deferred(struct grl_batch *batch, struct grl_deferred **deferred);
void grl_discard_deferred(struct grl_deferred **deferred);

enum grl_query {
   GRL_QUERY_COMPACTED_SIZE,
   GRL_QUERY_CURRENT_SIZE,
   GRL_QUERY_SERIALIZED_SIZE,
   GRL_QUERY_INSTANCE_COUNT,
};

/* The command streamer writes a uint64_t to result, after waiting for kernels. */
enum grl_result grl_cmd_query(struct grl_batch *batch, enum grl_query query, uint64_t structure,
                              uint64_t result);

/* The same for several structures, with one wait. */
enum grl_result grl_cmd_query_many(struct grl_batch *batch, enum grl_query query,
                                   const uint64_t *structures, uint32_t count, uint64_t results,
                                   uint64_t stride_B);

/* Names GRL_FORMAT_VERSION and a hardware layout in serialized data. */
const uint8_t *grl_get_format_uuid(enum grl_hardware_layout layout);

/* Whether serialized data that starts with these two UUIDs can be deserialized. */
bool grl_is_compatible_with_layout(const uint8_t version_data[2 * GRL_UUID_B],
                                   const uint8_t driver_uuid[GRL_UUID_B],
                                   enum grl_hardware_layout layout);

/* The same two, for GRL_LAYOUT_XE. */
extern const uint8_t grl_format_uuid[GRL_UUID_B];
bool grl_is_compatible(const uint8_t version_data[2 * GRL_UUID_B],
                       const uint8_t driver_uuid[GRL_UUID_B]);

#ifdef __cplusplus
}
#endif
