/* SPDX-License-Identifier: MIT */

/* Lays a geometry out as an application would. Every gap is full of 0xff, and
 * every buffer ends with the last byte that a build may read.
 */

#include "structure.h"
#include "util/format/u_format.h"

#define FORMAT(name, alignment_B)                       \
   {                                                    \
      VK_FORMAT_##name, PIPE_FORMAT_##name, alignment_B \
   }

static const struct format {
   VkFormat vk;
   enum pipe_format mesa;
   unsigned alignment_B;
} formats[VERTEX_FORMAT_COUNT] = {
   {VK_FORMAT_R32G32_SFLOAT, PIPE_FORMAT_R32G32_FLOAT, 4},
   {VK_FORMAT_R32G32B32_SFLOAT, PIPE_FORMAT_R32G32B32_FLOAT, 4},
   {VK_FORMAT_R32G32B32A32_SFLOAT, PIPE_FORMAT_R32G32B32A32_FLOAT, 4},
   {VK_FORMAT_R16G16_SFLOAT, PIPE_FORMAT_R16G16_FLOAT, 2},
   {VK_FORMAT_R16G16B16_SFLOAT, PIPE_FORMAT_R16G16B16_FLOAT, 2},
   {VK_FORMAT_R16G16B16A16_SFLOAT, PIPE_FORMAT_R16G16B16A16_FLOAT, 2},
   FORMAT(R16G16_SNORM, 2),
   FORMAT(R16G16_UNORM, 2),
   FORMAT(R16G16B16A16_SNORM, 2),
   FORMAT(R16G16B16A16_UNORM, 2),
   FORMAT(R8G8_SNORM, 1),
   FORMAT(R8G8_UNORM, 1),
   FORMAT(R8G8B8A8_SNORM, 1),
   FORMAT(R8G8B8A8_UNORM, 1),
   {VK_FORMAT_A2B10G10R10_UNORM_PACK32, PIPE_FORMAT_R10G10B10A2_UNORM, 4},
   FORMAT(R16G16B16_SNORM, 2),
   FORMAT(R16G16B16_UNORM, 2),
   FORMAT(R8G8B8_SNORM, 1),
   FORMAT(R8G8B8_UNORM, 1),
   {VK_FORMAT_R64G64_SFLOAT, PIPE_FORMAT_R64G64_FLOAT, 8},
   {VK_FORMAT_R64G64B64_SFLOAT, PIPE_FORMAT_R64G64B64_FLOAT, 8},
   {VK_FORMAT_R64G64B64A64_SFLOAT, PIPE_FORMAT_R64G64B64A64_FLOAT, 8},
};

static const struct format *
find_format(VkFormat format)
{
   const struct format *found = formats;

   while (found->vk != format)
      found++;
   return found;
}

VkFormat
vertex_format(unsigned index)
{
   return formats[index].vk;
}

unsigned
vertex_size_B(VkFormat format)
{
   return util_format_get_blocksize(find_format(format)->mesa);
}

unsigned
vertex_alignment_B(VkFormat format)
{
   return find_format(format)->alignment_B;
}

static void
encode_vertex(const struct geometry *geometry, const float *vertex, uint8_t *bytes)
{
   const float rgba[4] = {vertex[0], vertex[1], vertex[2], 0.75f};
   util_format_pack_rgba(find_format(geometry->format)->mesa, bytes, rgba, 1);
}

struct point
representable(const struct geometry *geometry, const float *vertex)
{
   uint8_t bytes[32];
   float rgba[4];

   encode_vertex(geometry, vertex, bytes);
   util_format_unpack_rgba(find_format(geometry->format)->mesa, rgba, bytes, 1);
   return (struct point){{rgba[0], rgba[1], rgba[2]}};
}

/* Elements at a stride, after an offset. */
struct array {
   uint8_t *bytes;
   uint64_t offset_B, stride_B, size_B;
};

static struct array
new_array(struct gpu *gpu, uint64_t offset_B, uint32_t count, uint64_t stride_B, unsigned element_B)
{
   const uint64_t size_B = offset_B + (count ? (count - 1) * stride_B + element_B : 0);
   return (struct array){memset(ralloc_size(gpu, size_B), 0xff, size_B), offset_B, stride_B,
                         size_B};
}

static void *
element(const struct array *array, uint64_t index)
{
   return array->bytes + array->offset_B + index * array->stride_B;
}

static uint64_t
upload_array(struct gpu *gpu, const char *name, struct array *array)
{
   const uint64_t address = gpu_input(gpu, name, array->bytes, array->size_B)->address;

   ralloc_free(array->bytes);
   return address;
}

static uint64_t
upload_indices(const struct geometry *geometry)
{
   const unsigned index_B = geometry->index_type == VK_INDEX_TYPE_UINT16 ? 2 : 4;
   const uint32_t *indices = geometry->primitives.data;
   struct array array =
      new_array(geometry->gpu, geometry->primitive_offset_B, 3 * geometry->count, index_B, index_B);

   for (uint32_t i = 0; i < 3 * geometry->count; i++)
      memcpy(element(&array, i), &indices[i], index_B);
   return upload_array(geometry->gpu, "indices", &array);
}

static uint64_t
upload_transform(const struct geometry *geometry)
{
   const unsigned size_B = sizeof(*geometry->transform);
   struct array array = new_array(geometry->gpu, geometry->transform_offset_B, 1, size_B, size_B);

   memcpy(element(&array, 0), geometry->transform, size_B);
   return upload_array(geometry->gpu, "transform", &array);
}

static VkAccelerationStructureGeometryTrianglesDataKHR
upload_triangles(const struct geometry *geometry)
{
   const bool indexed = geometry->index_type != VK_INDEX_TYPE_NONE_KHR;
   const uint32_t count = indexed ? vertex_count(geometry) : 3 * geometry->count;
   const unsigned vertex_B = vertex_size_B(geometry->format);
   const uint64_t stride_B = geometry->stride_B ? geometry->stride_B : vertex_B;
   const uint64_t offset_B = geometry->address_offset_B + geometry->first_vertex * stride_B +
                             (indexed ? 0 : geometry->primitive_offset_B);
   struct array array = new_array(geometry->gpu, offset_B, count, stride_B, vertex_B);

   for (uint32_t i = 0; i < count; i++) {
      encode_vertex(geometry, indexed ? vertex_at(geometry, i) : corner_at(geometry, i / 3, i % 3),
                    element(&array, i));
   }

   const uint64_t address = upload_array(geometry->gpu, "vertices", &array);
   return (VkAccelerationStructureGeometryTrianglesDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
      .vertexFormat = geometry->format,
      .vertexData.deviceAddress = address + geometry->address_offset_B,
      .vertexStride = stride_B,
      .maxVertex =
         geometry->max_vertex ? geometry->max_vertex : geometry->first_vertex + MAX2(count, 1) - 1,
      .indexType = geometry->index_type,
      .indexData.deviceAddress = indexed ? upload_indices(geometry) : 0,
      .transformData.deviceAddress = geometry->transform ? upload_transform(geometry) : 0,
   };
}

static VkAccelerationStructureGeometryAabbsDataKHR
upload_aabbs(const struct geometry *geometry)
{
   const unsigned aabb_B = sizeof(VkAabbPositionsKHR);
   struct array array = new_array(geometry->gpu, geometry->primitive_offset_B, geometry->count,
                                  MAX2(geometry->stride_B, aabb_B), aabb_B);

   for (uint32_t i = 0; i < geometry->count; i++)
      memcpy(element(&array, i), aabb_at(geometry, i), aabb_B);

   return (VkAccelerationStructureGeometryAabbsDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
      .stride = array.stride_B,
      .data.deviceAddress = upload_array(geometry->gpu, "AABBs", &array),
   };
}

/* Behind pointers the instances lie backwards, with gaps. */
static VkAccelerationStructureGeometryInstancesDataKHR
upload_instances(const struct geometry *geometry)
{
   struct gpu *gpu = geometry->gpu;
   const unsigned instance_B = sizeof(VkAccelerationStructureInstanceKHR);
   const uint32_t count = geometry->count;
   struct array array = new_array(gpu, geometry->primitive_offset_B, count,
                                  instance_B + (geometry->pointers ? 16 : 0), instance_B);

   for (uint32_t i = 0; i < count; i++) {
      struct instance *instance = instance_at(geometry, i);

      instance->vk.accelerationStructureReference =
         instance->target ? instance->target->address : 0;
      memcpy(element(&array, geometry->pointers ? count - 1 - i : i), &instance->vk, instance_B);
   }
   uint64_t address = upload_array(gpu, "instances", &array);

   if (geometry->pointers) {
      struct array pointers = new_array(gpu, geometry->primitive_offset_B, count, 8, 8);

      for (uint32_t i = 0; i < count; i++)
         *(uint64_t *)element(&pointers, count - 1 - i) =
            address + array.offset_B + i * array.stride_B;
      address = upload_array(gpu, "pointers to instances", &pointers);
   }

   return (VkAccelerationStructureGeometryInstancesDataKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
      .arrayOfPointers = geometry->pointers,
      .data.deviceAddress = count ? address : 0,
   };
}

void
upload_geometry(const struct geometry *geometry, VkAccelerationStructureGeometryKHR *vk,
                VkAccelerationStructureBuildRangeInfoKHR *range)
{
   *vk = (VkAccelerationStructureGeometryKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = geometry->type,
      .flags = geometry->flags,
   };
   if (geometry->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR)
      vk->geometry.triangles = upload_triangles(geometry);
   else if (geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR)
      vk->geometry.aabbs = upload_aabbs(geometry);
   else
      vk->geometry.instances = upload_instances(geometry);

   *range = (VkAccelerationStructureBuildRangeInfoKHR){
      .primitiveCount = geometry->count,
      .primitiveOffset = geometry->primitive_offset_B,
      .firstVertex = geometry->first_vertex,
      .transformOffset = geometry->transform_offset_B,
   };
}
