/* SPDX-License-Identifier: MIT */

/* A captured build's inputs, and its structure's check against them. */

#pragma once

#include "capture.h"

#define INPUT_ERROR_B 128

struct captured_geometry {
   uint32_t count;
   const struct grl_input_header *header;
   const void *records;
};

struct captured_inputs {
   const struct grl_event *event;
   struct captured_geometry *geometries;
   uint8_t *data;
   uint64_t size_B;
   char error[INPUT_ERROR_B]; /* why there are no geometries */
};

/* Of a structure that has geometries. False if their file is damaged. */
bool captured_inputs_load(const struct capture *capture, const struct captured *captured,
                          struct captured_inputs *inputs);
void captured_inputs_finish(struct captured_inputs *inputs);

/* Whether they load. If not, the error says why. */
bool captured_has_whole_inputs(const struct capture *capture, const struct captured *captured,
                               char error[INPUT_ERROR_B]);

/* Of a top-level build. */
const VkAccelerationStructureInstanceKHR *captured_instances(const struct captured_inputs *inputs,
                                                             uint32_t *count);

/* An update's flags may lack ALLOW_UPDATE, which these have. */
VkBuildAccelerationStructureFlagsKHR captured_flags(const struct grl_event *event);

/* Where a geometry's data is, for Vulkan. Indices and a transform may be 0. */
struct geometry_places {
   uint64_t data, stride_B, vertex_count;
   uint64_t indices;
   VkIndexType index_type;
   uint64_t transform;
};

VkAccelerationStructureGeometryKHR captured_geometry_at(const struct grl_event_geometry *geometry,
                                                        const struct geometry_places *places);

struct check {
   enum validity validity;
   bool against_inputs;
   char error[sizeof(((struct validation *)0)->error)];

   /* Visible instances that point to no structure, and the first of them. */
   uint32_t dangling, first_dangling;
   uint64_t dangling_address;
};

/* Against the inputs of its origin, where those and all that they point to are at hand. */
struct check captured_check(struct capture *capture, struct captured *captured);
