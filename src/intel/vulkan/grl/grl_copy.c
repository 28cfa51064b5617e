/* SPDX-License-Identifier: MIT */

/* Copies, serialization and queries. */

#include <string.h>

#include "util/macros.h"

#include "copy.grl.h"
#include "grl_record.h"

/* Each thread of a copy moves 16 bytes about four times. */
#define GROUP_B (GRL_FLAT_GROUP * 64ull)

#define FORMAT_UUID(layout)                                                                    \
   {                                                                                           \
      'G', 'R', 'L', ' ', 'X', 'e', ' ', 'B', 'V', 'H', layout, 0, GRL_FORMAT_VERSION, 0, 0, 0 \
   }

const uint8_t grl_format_uuid[GRL_UUID_B] = FORMAT_UUID(GRL_LAYOUT_XE);

const uint8_t *
grl_get_format_uuid(enum grl_hardware_layout layout)
{
   static const uint8_t uuids[GRL_LAYOUTS][GRL_UUID_B] = {
      FORMAT_UUID(GRL_LAYOUT_XE),
      FORMAT_UUID(GRL_LAYOUT_XE3_64_BIT),
   };
   return uuids[layout];
}

bool
grl_is_compatible_with_layout(const uint8_t version_data[2 * GRL_UUID_B],
                              const uint8_t driver_uuid[GRL_UUID_B],
                              enum grl_hardware_layout layout)
{
   return memcmp(version_data, driver_uuid, GRL_UUID_B) == 0 &&
          memcmp(version_data + GRL_UUID_B, grl_get_format_uuid(layout), GRL_UUID_B) == 0;
}

bool
grl_is_compatible(const uint8_t version_data[2 * GRL_UUID_B], const uint8_t driver_uuid[GRL_UUID_B])
{
   return grl_is_compatible_with_layout(version_data, driver_uuid, GRL_LAYOUT_XE);
}

/* Capped, since vkd3d-proton gives each structure the rest of its buffer. */
static uint32_t
groups_for(uint64_t size_B)
{
   return size_B ? MIN2((size_B - 1) / GROUP_B + 1, GRL_COPY_GROUPS) : GRL_COPY_GROUPS;
}

enum grl_result
grl_cmd_copy_many(struct grl_batch *batch, const struct grl_copy *copies, uint32_t count)
{
   const struct grl_allocation table =
      grl_allocate(batch, GRL_MEMORY_TABLE, count, sizeof(struct grl_clone));
   struct grl_spreader by_copy = grl_spreader_create(batch, count);
   if (batch->out_of_memory || count == 0)
      return grl_batch_result(batch);

   struct grl_clone *clones = table.map;
   for (uint32_t i = 0; i < count; i++) {
      clones[i] = (struct grl_clone){copies[i].source, copies[i].destination};
      grl_spreader_add(&by_copy, groups_for(copies[i].size_B));
   }
   grl_begin_phase(batch, GRL_PHASE_COPY);
   grl_copy_clone(batch, table.address, by_copy.spread);
   return grl_batch_result(batch);
}

enum grl_result
grl_cmd_copy_sized(struct grl_batch *batch, uint64_t source, uint64_t destination, uint64_t size_B)
{
   return grl_cmd_copy_many(batch, &(struct grl_copy){source, destination, size_B}, 1);
}

enum grl_result
grl_cmd_serialize_sized(struct grl_batch *batch, uint64_t structure, uint64_t data,
                        const uint8_t driver_uuid[GRL_UUID_B], uint64_t size_B)
{
   const struct grl_allocation uuids = grl_allocate(batch, GRL_MEMORY_TABLE, 2, GRL_UUID_B);
   if (batch->out_of_memory)
      return GRL_ERROR_OUT_OF_MEMORY;

   memcpy(uuids.map, driver_uuid, GRL_UUID_B);
   memcpy((uint8_t *)uuids.map + GRL_UUID_B, grl_get_format_uuid(batch->layout), GRL_UUID_B);
   grl_begin_phase(batch, GRL_PHASE_COPY);
   grl_copy_serialize(batch, structure, data, uuids.address, groups_for(size_B));
   return grl_batch_result(batch);
}

enum grl_result
grl_cmd_deserialize_sized(struct grl_batch *batch, uint64_t data, uint64_t structure,
                          uint64_t size_B)
{
   grl_begin_phase(batch, GRL_PHASE_COPY);
   grl_copy_deserialize(batch, data, structure, groups_for(size_B));
   return grl_batch_result(batch);
}

enum grl_result
grl_cmd_copy(struct grl_batch *batch, uint64_t source, uint64_t destination)
{
   return grl_cmd_copy_sized(batch, source, destination, 0);
}

enum grl_result
grl_cmd_serialize(struct grl_batch *batch, uint64_t structure, uint64_t data,
                  const uint8_t driver_uuid[GRL_UUID_B])
{
   return grl_cmd_serialize_sized(batch, structure, data, driver_uuid, 0);
}

enum grl_result
grl_cmd_deserialize(struct grl_batch *batch, uint64_t data, uint64_t structure)
{
   return grl_cmd_deserialize_sized(batch, data, structure, 0);
}

static void
write_query(struct grl_batch *batch, enum grl_query query, uint64_t structure, uint64_t result)
{
   switch (query) {
   case GRL_QUERY_COMPACTED_SIZE:
   case GRL_QUERY_CURRENT_SIZE:
      grl_copy_query_size(batch, structure, result);
      break;
   case GRL_QUERY_SERIALIZED_SIZE:
      grl_copy_query_serialized_size(batch, structure, result);
      break;
   case GRL_QUERY_INSTANCE_COUNT:
      grl_copy_query_instance_count(batch, structure, result);
      break;
   }
}

enum grl_result
grl_cmd_query_many(struct grl_batch *batch, enum grl_query query, const uint64_t *structures,
                   uint32_t count, uint64_t results, uint64_t stride_B)
{
   grl_copy_before_queries(batch);
   for (uint32_t i = 0; i < count; i++)
      write_query(batch, query, structures[i], results + i * stride_B);
   return grl_batch_result(batch);
}

enum grl_result
grl_cmd_query(struct grl_batch *batch, enum grl_query query, uint64_t structure, uint64_t result)
{
   return grl_cmd_query_many(batch, query, &structure, 1, result, 0);
}
