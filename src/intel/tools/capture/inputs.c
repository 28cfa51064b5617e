/* SPDX-License-Identifier: MIT */

#include "inputs.h"

#include <stdio.h>

#include "base/fail.h"

/* Where the validator is told that the inputs are. No driver puts structures this low. */
#define INPUTS_ADDRESS GRL_BLOCK_B

bool
captured_inputs_load(const struct capture *capture, const struct captured *captured,
                     struct captured_inputs *inputs)
{
   const struct grl_event *event = &captured->event;
   const uint64_t wanted_B = grl_event_inputs_size(event);
   const char *cause = NULL;
   char name[32];

   *inputs = (struct captured_inputs){event};
   snprintf(name, sizeof(name), "%u.inputs", captured->id);
   inputs->data = (uint8_t *)capture_read_file(capture, name, MIN2(wanted_B, CAPTURE_MAX_FILE_B),
                                               &inputs->size_B, &cause);
   if (!inputs->data || inputs->size_B != wanted_B) {
      snprintf(inputs->error, sizeof(inputs->error), "%s: %s", name,
               cause ? cause : "is truncated");
      return false;
   }

   const uint8_t *next = inputs->data;
   inputs->geometries = ALLOCATE(struct captured_geometry, event->geometry_count);
   for (uint32_t i = 0; i < event->geometry_count; i++) {
      const struct grl_input_header *header = (const void *)next;
      const struct grl_event_geometry *geometry = &event->geometries[i];

      inputs->geometries[i] =
         (struct captured_geometry){MIN2(header->count, geometry->count), header, header + 1};
      next += sizeof(*header) + (uint64_t)geometry->count * grl_input_record_size(geometry);
   }
   return true;
}

void
captured_inputs_finish(struct captured_inputs *inputs)
{
   free(inputs->geometries);
   free(inputs->data);
}

bool
captured_has_whole_inputs(const struct capture *capture, const struct captured *captured,
                          char error[INPUT_ERROR_B])
{
   struct captured_inputs inputs;
   const bool whole = captured_inputs_load(capture, captured, &inputs);

   memcpy(error, inputs.error, INPUT_ERROR_B);
   captured_inputs_finish(&inputs);
   return whole;
}

const VkAccelerationStructureInstanceKHR *
captured_instances(const struct captured_inputs *inputs, uint32_t *count)
{
   *count = inputs->event->geometry_count ? inputs->geometries->count : 0;
   return *count ? inputs->geometries->records : NULL;
}

VkBuildAccelerationStructureFlagsKHR
captured_flags(const struct grl_event *event)
{
   return event->flags |
          (event->kind == GRL_EVENT_UPDATE ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR
                                           : 0);
}

VkAccelerationStructureGeometryKHR
captured_geometry_at(const struct grl_event_geometry *geometry,
                     const struct geometry_places *places)
{
   VkAccelerationStructureGeometryKHR result = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = geometry->type,
      .flags = geometry->flags,
   };

   if (geometry->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
      result.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
         .vertexFormat = geometry->count ? geometry->vertex_format : VK_FORMAT_R32G32B32_SFLOAT,
         .vertexData.deviceAddress = places->data,
         .vertexStride = places->stride_B,
         .maxVertex = MAX2(places->vertex_count, 1) - 1,
         .indexType = places->indices ? places->index_type : VK_INDEX_TYPE_NONE_KHR,
         .indexData.deviceAddress = places->indices,
         .transformData.deviceAddress = geometry->has_transform ? places->transform : 0,
      };
   } else if (geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR) {
      result.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
         .data.deviceAddress = places->data,
         .stride = GRL_AABB_RECORD_B,
      };
   } else {
      result.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
         .data.deviceAddress = places->data,
      };
   }
   return result;
}

/* The records serve as they are: a triangle's corners are vertices without indices. */
static bool
validate_against(struct captured *captured, const struct captured_inputs *inputs,
                 struct util_dynarray *ranges, struct validation *validation)
{
   const struct grl_event *event = inputs->event;
   VkAccelerationStructureGeometryKHR *geometries =
      ALLOCATE(VkAccelerationStructureGeometryKHR, event->geometry_count);
   VkAccelerationStructureBuildRangeInfoKHR *counts =
      ALLOCATE(VkAccelerationStructureBuildRangeInfoKHR, event->geometry_count);

   for (uint32_t i = 0; i < event->geometry_count; i++) {
      const uint64_t header =
         INPUTS_ADDRESS + ((const uint8_t *)inputs->geometries[i].header - inputs->data);
      const struct geometry_places places = {
         .data = header + sizeof(struct grl_input_header),
         .stride_B = grl_input_record_size(&event->geometries[i]) / 3,
         .transform = header + offsetof(struct grl_input_header, transform),
      };
      geometries[i] = captured_geometry_at(&event->geometries[i], &places);
      counts[i].primitiveCount = inputs->geometries[i].count;
   }

   *APPEND(ranges, struct host_range) =
      (struct host_range){INPUTS_ADDRESS, inputs->size_B, inputs->data};
   const struct host_memory memory = host_memory_of(ranges);
   const VkAccelerationStructureBuildGeometryInfoKHR info = {
      .type = event->top_level ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                               : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = captured_flags(event),
      .geometryCount = event->geometry_count,
      .pGeometries = geometries,
   };
   const bool valid =
      validate_structure(captured->structure, captured->size_B,
                         &(struct build_inputs){&info, counts, &memory}, validation);
   free(geometries);
   free(counts);
   return valid;
}

static void
count_dangling(struct check *check, uint32_t instance, uint64_t address)
{
   if (check->dangling++ == 0) {
      check->first_dangling = instance;
      check->dangling_address = address;
   }
}

/* False unless every structure that the build read is as it then was, and sound. */
static bool
gather_bottoms(struct capture *capture, const struct captured *top,
               const struct captured_inputs *inputs, struct util_dynarray *ranges,
               struct check *check)
{
   const uint64_t mark = capture_new_mark(capture);
   uint32_t count;
   const VkAccelerationStructureInstanceKHR *instances = captured_instances(inputs, &count);
   bool complete = true;

   for (uint32_t i = 0; i < count; i++) {
      const uint64_t address = instances[i].accelerationStructureReference & GRL_ADDRESS_BITS;
      struct captured *bottom = capture_bottom(capture, top, address);

      if (address && !bottom && instances[i].mask)
         count_dangling(check, i, address);
      if (!bottom || bottom->id > top->id || !captured_is_sound(capture, bottom)) {
         complete &= !address;
      } else if (bottom->mark != mark) {
         bottom->mark = mark;
         *APPEND(ranges, struct host_range) =
            (struct host_range){address, bottom->size_B, bottom->structure};
      }
   }
   return complete;
}

static void
find_dangling_leaves(struct capture *capture, const struct captured *top, struct check *check)
{
   struct instanced scene = instanced_link(top->structure, &(struct host_memory){0});

   for (uint32_t i = 0; i < scene.instance_count; i++) {
      const struct tree_instance *leaf = &scene.instances[i].leaf;
      if (leaf->mask && !capture_bottom(capture, top, leaf->structure))
         count_dangling(check, i, leaf->structure);
   }
   instanced_finish(&scene);
}

static void
check_against_inputs(struct capture *capture, struct captured *captured,
                     const struct captured *origin, struct check *check)
{
   struct captured_inputs inputs;
   struct util_dynarray ranges = {0};
   struct validation validation;

   if (!captured_inputs_load(capture, origin, &inputs)) {
      check->validity = VALIDITY_DAMAGED;
      snprintf(check->error, sizeof(check->error), "%s", inputs.error);
   } else if (!captured->event.top_level ||
              gather_bottoms(capture, captured, &inputs, &ranges, check)) {
      check->against_inputs = true;
      if (validate_against(captured, &inputs, &ranges, &validation)) {
         check->validity = captured->validity = VALIDITY_VALID;
         captured->validation = validation;
      } else {
         check->validity = VALIDITY_INVALID;
         memcpy(check->error, validation.error, sizeof(check->error));
      }
   }
   util_dynarray_fini(&ranges);
   captured_inputs_finish(&inputs);
}

struct check
captured_check(struct capture *capture, struct captured *captured)
{
   /* What a copied top level points to may have changed since its build. */
   const struct captured *origin = captured_origin(captured);
   if (captured->event.top_level && origin != captured)
      origin = NULL;

   struct check check = {VALIDITY_UNCHECKED};
   if (origin && captured_load(capture, captured))
      check_against_inputs(capture, captured, origin, &check);

   if (check.validity == VALIDITY_UNCHECKED) {
      if (captured_is_sound(capture, captured) && captured->event.top_level && !origin)
         find_dangling_leaves(capture, captured, &check);
      check.validity = captured->validity;
      memcpy(check.error, captured->validation.error, sizeof(check.error));
   }
   return check;
}
