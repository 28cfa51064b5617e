/* SPDX-License-Identifier: MIT */

/* What a test builds from, and how that is laid out in memory. */

#pragma once

#include <float.h>
#include <math.h>

#include "gpu.h"

struct structure;

struct point {
   float x[3];
};

struct corners {
   uint32_t index[3];
};

struct instance {
   VkAccelerationStructureInstanceKHR vk; /* the reference is filled in from target */
   struct structure *target;              /* may be NULL */
};

struct geometry {
   struct gpu *gpu;
   VkGeometryTypeKHR type;
   VkGeometryFlagsKHR flags;

   struct util_dynarray vertices;   /* struct point */
   struct util_dynarray primitives; /* struct corners, VkAabbPositionsKHR or struct instance */
   uint32_t count;

   VkFormat format;
   VkIndexType index_type;
   uint32_t stride_B;           /* 0 for the least */
   uint32_t address_offset_B;   /* of the vertices' address from an aligned one */
   uint32_t primitive_offset_B; /* these three go into the range */
   uint32_t first_vertex;
   uint32_t transform_offset_B;
   uint32_t max_vertex; /* 0 for the true one */
   const VkTransformMatrixKHR *transform;
   bool pointers; /* to instances */
};

#define VERTEX_FORMAT_COUNT 22

VkFormat vertex_format(unsigned index);
unsigned vertex_size_B(VkFormat format);
unsigned vertex_alignment_B(VkFormat format);

/* Empty and opaque. Triangles are in single precision, with 32-bit indices. */
struct geometry *new_geometry(struct gpu *gpu, VkGeometryTypeKHR type);
struct geometry *new_triangles(struct gpu *gpu);

uint32_t add_vertex(struct geometry *geometry, float x, float y, float z);
void add_corners(struct geometry *geometry, uint32_t a, uint32_t b, uint32_t c);
void add_aabb(struct geometry *geometry, VkAabbPositionsKHR aabb);
struct instance *add_instance(struct geometry *geometry, struct structure *target,
                              VkTransformMatrixKHR transform);

/* With vertices of its own, tilted against every axis, in the cube that starts here. */
void add_triangle_at(struct geometry *geometry, float x, float y, float z, float size);

uint32_t vertex_count(const struct geometry *geometry);
float *vertex_at(const struct geometry *geometry, uint32_t index);
float *corner_at(const struct geometry *geometry, uint32_t triangle, unsigned corner);
VkAabbPositionsKHR *aabb_at(const struct geometry *geometry, uint32_t index);
struct instance *instance_at(const struct geometry *geometry, uint32_t index);

/* All lie between 0 and 1, which every vertex format can hold. No two
 * triangles of a soup share a vertex; those of a sheet do, in random rotations.
 */
struct geometry *random_soup(struct gpu *gpu, uint32_t count);
struct geometry *random_sheet(struct gpu *gpu, uint32_t count);
struct geometry *random_aabbs(struct gpu *gpu, uint32_t count);

/* Long thin triangles that cross that cube off its axes. */
void add_beams(struct geometry *geometry, uint32_t count);

/* From -1 to 1. */
struct geometry *load_bunny(struct gpu *gpu);

/* Puts the primitives in a random order. */
void shuffle(struct geometry *geometry);

struct geometry *random_instances(struct gpu *gpu, uint32_t count, struct structure *const *targets,
                                  uint32_t target_count);

VkTransformMatrixKHR translation(float x, float y, float z);
VkTransformMatrixKHR random_transform(struct gpu *gpu, float reach);

/* Moves everything a little, as an animation would. */
void deform(struct geometry *geometry);

/* upload.c: into new buffers. */
void upload_geometry(const struct geometry *geometry, VkAccelerationStructureGeometryKHR *vk,
                     VkAccelerationStructureBuildRangeInfoKHR *range);

/* What remains of a vertex in the geometry's format, by Mesa's conversions. */
struct point representable(const struct geometry *geometry, const float *vertex);
