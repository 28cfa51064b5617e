/* SPDX-License-Identifier: MIT */

/* Records the GPU's copy of a structure and its inputs, and reads that copy. */

#include <stdlib.h>
#include <string.h>

#include "util/u_math.h"

#include "grl_capture.h"
#include "grl_record.h"
#include "snapshot.grl.h"

bool
grl_describe_event(const struct grl_build *build, uint64_t room_B, struct grl_event *event)
{
   const VkAccelerationStructureBuildGeometryInfoKHR *info = build->info;
   const bool update = grl_is_update(build);

   *event = (struct grl_event){
      .kind = update ? GRL_EVENT_UPDATE : GRL_EVENT_BUILD,
      .address = build->destination,
      .source = build->source,
      .room_B = room_B,
      .top_level = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
      .flags = info->flags,
      .geometry_count = info->geometryCount,
      .geometries = calloc(info->geometryCount + 1, sizeof(*event->geometries)),
   };
   if (!event->geometries)
      return false;

   for (uint32_t i = 0; i < info->geometryCount; i++) {
      const VkAccelerationStructureGeometryKHR *given = grl_geometry_at(info, i);
      const struct grl_geometry geometry = grl_describe_geometry(build, i);
      const bool triangles = given->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR;

      event->geometries[i] = (struct grl_event_geometry){
         .type = given->geometryType,
         .flags = given->flags,
         .count = geometry.count,
         .stride_B = geometry.stride_B,
         .vertex_format = triangles ? given->geometry.triangles.vertexFormat : VK_FORMAT_UNDEFINED,
         .index_B = geometry.index_B,
         .has_transform = geometry.transform != 0,
      };
   }

   /* vkd3d-proton gives each structure all the rest of its buffer. */
   struct grl_shape shape;
   if (!update &&
       grl_get_shape(info, build->ranges, build->max_primitive_counts, &shape) == GRL_SUCCESS)
      event->room_B = MIN2(room_B, grl_get_layout(&shape).sizes.structure_B);
   return true;
}

uint32_t
grl_input_record_size(const struct grl_event_geometry *geometry)
{
   if (geometry->type != VK_GEOMETRY_TYPE_TRIANGLES_KHR)
      return geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR ? GRL_AABB_RECORD_B
                                                          : GRL_INSTANCE_RECORD_B;

   const bool fits = grl_vertex_size(geometry->vertex_format) + sizeof(uint32_t) <= GRL_CORNER_B;
   return 3 * (fits ? GRL_CORNER_B : GRL_WIDE_CORNER_B);
}

static uint64_t
input_size(const struct grl_event_geometry *geometry)
{
   return sizeof(struct grl_input_header) +
          (uint64_t)geometry->count * grl_input_record_size(geometry);
}

uint64_t
grl_event_inputs_size(const struct grl_event *event)
{
   uint64_t size_B = 0;
   for (uint32_t i = 0; i < event->geometry_count; i++)
      size_B += input_size(&event->geometries[i]);
   return size_B;
}

static uint64_t
structure_offset(const struct grl_event *event)
{
   return sizeof(struct grl_snapshot) + ALIGN_POT(grl_event_inputs_size(event), GRL_BLOCK_B);
}

/* A header's worth is read whatever the application gave. */
static uint64_t
saved_room(const struct grl_event *event)
{
   return MAX2(ROUND_DOWN_TO(event->room_B, GRL_BLOCK_B), GRL_ROOT_OFFSET_B);
}

uint64_t
grl_snapshot_size(const struct grl_event *event)
{
   return structure_offset(event) + saved_room(event);
}

static uint32_t
groups_for(uint64_t threads)
{
   return MAX2(DIV_ROUND_UP(threads, GRL_FLAT_GROUP), 1);
}

enum grl_result
grl_cmd_snapshot(struct grl_batch *batch, const struct grl_event *event,
                 const struct grl_build *build, uint64_t snapshot, uint64_t clock)
{
   const struct grl_allocation table =
      grl_allocate(batch, GRL_MEMORY_TABLE, event->geometry_count, sizeof(struct grl_geometry));
   uint64_t saved = snapshot + sizeof(struct grl_snapshot);

   grl_begin_phase(batch, GRL_PHASE_NONE);
   for (uint32_t i = 0; i < event->geometry_count && !batch->out_of_memory; i++) {
      const struct grl_event_geometry *geometry = &event->geometries[i];

      ((struct grl_geometry *)table.map)[i] = grl_describe_geometry(build, i);
      grl_snapshot_input(batch, table.address + i * sizeof(struct grl_geometry), saved,
                         groups_for(geometry->count), grl_input_record_size(geometry),
                         grl_vertex_size(geometry->vertex_format));
      saved += input_size(geometry);
   }

   const uint64_t room_B = saved_room(event);
   grl_snapshot_structure(batch, event->address, snapshot + structure_offset(event), room_B,
                          MIN2(groups_for(room_B / GRL_BLOCK_B), GRL_COPY_GROUPS),
                          snapshot + offsetof(struct grl_snapshot, time), clock);
   return grl_batch_result(batch);
}

/* 0 where the leaf table or the leaf lies outside the structure. */
static uint64_t
instanced_address(const struct grl_header *header, uint64_t size_B, uint32_t instance)
{
   const uint8_t *bytes = (const uint8_t *)header;
   const uint64_t entry_B =
      GRL_ROOT_OFFSET_B + (uint64_t)header->block_count * GRL_BLOCK_B + instance * sizeof(uint32_t);
   if (entry_B + sizeof(uint32_t) > size_B)
      return 0;

   const uint64_t block = *(const uint32_t *)(bytes + entry_B);
   const uint64_t leaf_B = GRL_ROOT_OFFSET_B + block * GRL_BLOCK_B;
   if (leaf_B + sizeof(struct grl_instance) > size_B)
      return 0;
   return ((const struct grl_instance *)(bytes + leaf_B))->structure;
}

struct grl_serialized_header *
grl_serialize_snapshot(const struct grl_event *event, const struct grl_snapshot *snapshot,
                       const uint8_t driver_uuid[GRL_UUID_B])
{
   const struct grl_header *header =
      (const void *)((const uint8_t *)snapshot + structure_offset(event));
   const uint64_t room_B = saved_room(event);
   const uint64_t size_B = header->size_B >= GRL_ROOT_OFFSET_B && header->size_B <= room_B
                              ? ROUND_DOWN_TO(header->size_B, GRL_BLOCK_B)
                              : room_B;
   const uint32_t instances = MIN2(header->instance_count, size_B / sizeof(struct grl_instance));
   const uint64_t serialized_B =
      sizeof(struct grl_serialized_header) + instances * sizeof(uint64_t) + size_B;

   struct grl_serialized_header *data = malloc(serialized_B);
   if (!data)
      return NULL;

   *data = (struct grl_serialized_header){
      .serialized_size_B = serialized_B,
      .structure_size_B = size_B,
      .instance_count = instances,
   };
   memcpy(data->driver_uuid, driver_uuid, GRL_UUID_B);
   memcpy(data->format_uuid,
          grl_get_format_uuid(header->layout < GRL_LAYOUTS ? header->layout : GRL_LAYOUT_XE),
          GRL_UUID_B);

   uint64_t *addresses = (uint64_t *)(data + 1);
   for (uint32_t i = 0; i < instances; i++)
      addresses[i] = instanced_address(header, size_B, i);
   memcpy(addresses + instances, header, size_B);
   return data;
}
