/* SPDX-License-Identifier: MIT */

/* Reads a build's inputs as Vulkan's chapter on acceleration structures describes them. */

#include "base/fail.h"
#include "util/half_float.h"
#include "util/u_math.h"
#include "validator.h"

enum encoding {
   SFLOAT,
   SNORM,
   UNORM,
};

struct vertex_format {
   enum encoding encoding;
   unsigned bits;
   unsigned components; /* that are coordinates; 0 for an unknown format */
};

static const struct vertex_format vertex_formats[] = {
   [VK_FORMAT_R32G32_SFLOAT] = {SFLOAT, 32, 2},
   [VK_FORMAT_R32G32B32_SFLOAT] = {SFLOAT, 32, 3},
   [VK_FORMAT_R32G32B32A32_SFLOAT] = {SFLOAT, 32, 3},
   [VK_FORMAT_R16G16_SFLOAT] = {SFLOAT, 16, 2},
   [VK_FORMAT_R16G16B16_SFLOAT] = {SFLOAT, 16, 3},
   [VK_FORMAT_R16G16B16A16_SFLOAT] = {SFLOAT, 16, 3},
   [VK_FORMAT_R16G16_SNORM] = {SNORM, 16, 2},
   [VK_FORMAT_R16G16B16A16_SNORM] = {SNORM, 16, 3},
   [VK_FORMAT_R16G16_UNORM] = {UNORM, 16, 2},
   [VK_FORMAT_R16G16B16A16_UNORM] = {UNORM, 16, 3},
   [VK_FORMAT_R8G8_SNORM] = {SNORM, 8, 2},
   [VK_FORMAT_R8G8B8A8_SNORM] = {SNORM, 8, 3},
   [VK_FORMAT_R8G8_UNORM] = {UNORM, 8, 2},
   [VK_FORMAT_R8G8B8A8_UNORM] = {UNORM, 8, 3},
   [VK_FORMAT_A2B10G10R10_UNORM_PACK32] = {UNORM, 10, 3},
   [VK_FORMAT_R16G16B16_SNORM] = {SNORM, 16, 3},
   [VK_FORMAT_R16G16B16_UNORM] = {UNORM, 16, 3},
   [VK_FORMAT_R8G8B8_SNORM] = {SNORM, 8, 3},
   [VK_FORMAT_R8G8B8_UNORM] = {UNORM, 8, 3},
   [VK_FORMAT_R64G64_SFLOAT] = {SFLOAT, 64, 2},
   [VK_FORMAT_R64G64B64_SFLOAT] = {SFLOAT, 64, 3},
   [VK_FORMAT_R64G64B64A64_SFLOAT] = {SFLOAT, 64, 3},
};

static bool
read_bytes(struct validator *v, const struct host_range *range, uint64_t offset_B, void *data,
           size_t size_B)
{
   REQUIRE(v, offset_B <= range->size_B && size_B <= range->size_B - offset_B,
           "input: %zu bytes at 0x%" PRIx64 " are outside the memory given", size_B,
           range->address + offset_B);
   memcpy(data, range->data + offset_B, size_B);
   return true;
}

static void
locate_geometry(const struct host_memory *memory,
                const VkAccelerationStructureBuildRangeInfoKHR *range, struct geometry *geometry)
{
   const VkAccelerationStructureGeometryDataKHR *data = &geometry->vk->geometry;
   uint64_t address;

   if (geometry->vk->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
      const VkAccelerationStructureGeometryTrianglesDataKHR *triangles = &data->triangles;

      address = triangles->vertexData.deviceAddress + range->firstVertex * triangles->vertexStride;
      if (triangles->indexType == VK_INDEX_TYPE_NONE_KHR) {
         address += range->primitiveOffset;
      } else {
         geometry->indices =
            host_memory_at(memory, triangles->indexData.deviceAddress + range->primitiveOffset);
      }
      if (triangles->transformData.deviceAddress) {
         geometry->transform =
            host_memory_at(memory, triangles->transformData.deviceAddress + range->transformOffset);
      }
   } else if (geometry->vk->geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
      address = data->aabbs.data.deviceAddress + range->primitiveOffset;
   } else {
      address = data->instances.data.deviceAddress + range->primitiveOffset;
   }
   geometry->data = host_memory_at(memory, address);
}

static enum grl_block_type
leaf_type_of(VkGeometryTypeKHR type)
{
   if (type == VK_GEOMETRY_TYPE_TRIANGLES_KHR)
      return GRL_BLOCK_QUAD;
   return type == VK_GEOMETRY_TYPE_AABBS_KHR ? GRL_BLOCK_PROCEDURAL : GRL_BLOCK_INSTANCE;
}

bool
check_input_counts(struct validator *v, const struct build_inputs *inputs)
{
   const VkAccelerationStructureBuildGeometryInfoKHR *info = inputs->info;
   const struct grl_header *h = v->header;
   const bool updatable = info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
   const bool data_access = info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR;
   const bool top_level = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
   uint64_t total = 0;

   REQUIRE_MATCH(v, h->geometry_count == info->geometryCount,
                 "the structure has %u geometries, but the input has %u", h->geometry_count,
                 info->geometryCount);
   REQUIRE_MATCH(v, top_level == (h->leaf_type == GRL_BLOCK_INSTANCE),
                 "header: leaf type %u is not for this level of structure", h->leaf_type);
   REQUIRE_MATCH(
      v,
      updatable == (v->refit_table != NULL) &&
         (!data_access || h->leaf_type != GRL_BLOCK_QUAD || (h->flags & GRL_STRUCTURE_UNPAIRED)),
      "header: flags 0x%x do not suit build flags 0x%x", h->flags, info->flags);

   REQUIRE_MATCH(
      v, !is_split(h) || !(info->flags & VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR),
      "header: is split, under LOW_MEMORY");

   v->memory = inputs->memory;
   v->geometries = ALLOCATE(struct geometry, info->geometryCount);

   for (uint32_t i = 0; i < info->geometryCount; i++) {
      struct geometry *geometry = &v->geometries[i];

      geometry->vk = info->pGeometries ? &info->pGeometries[i] : info->ppGeometries[i];
      geometry->count = inputs->ranges[i].primitiveCount;
      total += geometry->count;

      REQUIRE_MATCH(v, h->leaf_type == leaf_type_of(geometry->vk->geometryType),
                    "header: leaf type %u is not that of geometry %u", h->leaf_type, i);
      if (v->memory)
         locate_geometry(v->memory, &inputs->ranges[i], geometry);
   }

   REQUIRE_MATCH(v, h->primitive_count == total,
                 "the structure has %u primitives, but the input has %" PRIu64, h->primitive_count,
                 total);
   return true;
}

static double
decode_component(const struct vertex_format *format, const uint8_t *bytes, unsigned component)
{
   const unsigned first_bit = component * format->bits;
   uint64_t word;

   memcpy(&word, bytes + first_bit / 8, sizeof(word));
   const uint32_t largest = BITFIELD64_MASK(format->bits);
   const uint32_t field = word >> first_bit % 8 & largest;

   switch (format->encoding) {
   case SFLOAT:
      if (format->bits == 64)
         return (float)(union di){.ui = word}.d;
      return format->bits == 32 ? uif(field) : _mesa_half_to_float_slow(field);
   case SNORM:
      return MAX2((double)util_sign_extend(field, format->bits) / (largest >> 1), -1);
   default:
      return (double)field / largest;
   }
}

static bool
read_vertex(struct validator *v, const struct geometry *geometry, uint64_t corner,
            double position[3], double error[3])
{
   const VkAccelerationStructureGeometryTrianglesDataKHR *vk = &geometry->vk->geometry.triangles;

   REQUIRE(v,
           vk->vertexFormat < ARRAY_SIZE(vertex_formats) &&
              vertex_formats[vk->vertexFormat].components,
           "input: unknown vertex format %u", vk->vertexFormat);

   const struct vertex_format *format = &vertex_formats[vk->vertexFormat];
   uint8_t bytes[32] = {0};
   uint64_t index = corner;

   if (vk->indexType != VK_INDEX_TYPE_NONE_KHR) {
      const size_t index_B = vk->indexType == VK_INDEX_TYPE_UINT16 ? 2 : 4;
      index = 0;
      if (!read_bytes(v, &geometry->indices, corner * index_B, &index, index_B))
         return false;
   }
   if (!read_bytes(v, &geometry->data, index * vk->vertexStride, bytes,
                   DIV_ROUND_UP(format->bits * format->components, 8)))
      return false;

   /* A GPU may flush a denormal, and divides by multiplying with a reciprocal. */
   for (unsigned axis = 0; axis < 3; axis++) {
      position[axis] = decode_component(format, bytes, axis);
      const double magnitude = fabs(position[axis]);

      if (format->encoding == SFLOAT)
         error[axis] = magnitude < FLT_MIN ? magnitude : 0;
      else
         error[axis] = 2 * FLT_EPSILON * magnitude;
   }
   return true;
}

static void
transform_vertex(const VkTransformMatrixKHR *transform, double position[3], double error[3])
{
   double moved[3], moved_error[3];

   for (unsigned axis = 0; axis < 3; axis++) {
      const float *row = transform->matrix[axis];

      /* Three sums and a product round each term, each by half an epsilon. */
      moved[axis] = row[3];
      moved_error[axis] = 2 * FLT_EPSILON * fabsf(row[3]) + 4 * FLT_MIN;
      for (unsigned c = 0; c < 3; c++) {
         moved[axis] += row[c] * position[c];
         moved_error[axis] += fabsf(row[c]) * (2 * FLT_EPSILON * fabs(position[c]) + error[c]);
      }
   }
   memcpy(position, moved, sizeof(moved));
   memcpy(error, moved_error, sizeof(moved_error));
}

bool
read_triangle(struct validator *v, uint32_t geometry, uint32_t primitive,
              struct input_triangle *triangle)
{
   const struct geometry *input = &v->geometries[geometry];
   const bool moved = input->transform.address != 0;
   VkTransformMatrixKHR transform;

   if (moved && !read_bytes(v, &input->transform, 0, &transform, sizeof(transform)))
      return false;

   triangle->active = true;
   for (unsigned corner = 0; corner < 3; corner++) {
      double *position = triangle->position[corner], *error = triangle->error[corner];

      if (!read_vertex(v, input, 3ull * primitive + corner, position, error))
         return false;
      if (moved)
         transform_vertex(&transform, position, error);
      for (unsigned axis = 0; axis < 3; axis++)
         triangle->active &= fabs(position[axis]) <= FLT_MAX;
   }
   return true;
}

bool
read_aabb(struct validator *v, uint32_t geometry, uint32_t primitive, struct input_aabb *aabb)
{
   const struct geometry *input = &v->geometries[geometry];
   VkAabbPositionsKHR *p = &aabb->positions;

   if (!read_bytes(v, &input->data, primitive * input->vk->geometry.aabbs.stride, p, sizeof(*p)))
      return false;

   aabb->active = !isnan(p->minX);
   aabb->well_formed =
      !aabb->active || (p->minX <= p->maxX && p->minY <= p->maxY && p->minZ <= p->maxZ);
   return true;
}

bool
read_instance(struct validator *v, uint32_t index, VkAccelerationStructureInstanceKHR *instance)
{
   const struct geometry *input = &v->geometries[0];
   uint64_t address;

   if (!input->vk->geometry.instances.arrayOfPointers)
      return read_bytes(v, &input->data, index * sizeof(*instance), instance, sizeof(*instance));

   if (!read_bytes(v, &input->data, index * sizeof(address), &address, sizeof(address)))
      return false;
   const struct host_range range = host_memory_at(v->memory, address);
   return read_bytes(v, &range, 0, instance, sizeof(*instance));
}
