/* SPDX-License-Identifier: MIT */

#include "grl_input.h"

#include "grl_capture.h"
#include "util/macros.h"

#define UNSUPPORTED_FORMAT UINT32_MAX

static uint32_t
vertex_format(VkFormat format)
{
   switch (format) {
   case VK_FORMAT_R64G64_SFLOAT:
      return GRL_COMPONENT_FLOAT64 | GRL_VERTEX_2D;
   case VK_FORMAT_R64G64B64_SFLOAT:
   case VK_FORMAT_R64G64B64A64_SFLOAT:
      return GRL_COMPONENT_FLOAT64;
   case VK_FORMAT_R32G32_SFLOAT:
      return GRL_COMPONENT_FLOAT32 | GRL_VERTEX_2D;
   case VK_FORMAT_R32G32B32_SFLOAT:
   case VK_FORMAT_R32G32B32A32_SFLOAT:
      return GRL_COMPONENT_FLOAT32;
   case VK_FORMAT_R16G16_SFLOAT:
      return GRL_COMPONENT_FLOAT16 | GRL_VERTEX_2D;
   case VK_FORMAT_R16G16B16_SFLOAT:
   case VK_FORMAT_R16G16B16A16_SFLOAT:
      return GRL_COMPONENT_FLOAT16;
   case VK_FORMAT_R16G16_SNORM:
      return GRL_COMPONENT_SNORM16 | GRL_VERTEX_2D;
   case VK_FORMAT_R16G16B16_SNORM:
   case VK_FORMAT_R16G16B16A16_SNORM:
      return GRL_COMPONENT_SNORM16;
   case VK_FORMAT_R16G16_UNORM:
      return GRL_COMPONENT_UNORM16 | GRL_VERTEX_2D;
   case VK_FORMAT_R16G16B16_UNORM:
   case VK_FORMAT_R16G16B16A16_UNORM:
      return GRL_COMPONENT_UNORM16;
   case VK_FORMAT_R8G8_SNORM:
      return GRL_COMPONENT_SNORM8 | GRL_VERTEX_2D;
   case VK_FORMAT_R8G8B8_SNORM:
   case VK_FORMAT_R8G8B8A8_SNORM:
      return GRL_COMPONENT_SNORM8;
   case VK_FORMAT_R8G8_UNORM:
      return GRL_COMPONENT_UNORM8 | GRL_VERTEX_2D;
   case VK_FORMAT_R8G8B8_UNORM:
   case VK_FORMAT_R8G8B8A8_UNORM:
      return GRL_COMPONENT_UNORM8;
   case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
      return GRL_COMPONENT_UNORM10;
   default:
      return UNSUPPORTED_FORMAT;
   }
}

bool
grl_supports_vertex_format(VkFormat format)
{
   return vertex_format(format) != UNSUPPORTED_FORMAT;
}

uint32_t
grl_vertex_size(VkFormat format)
{
   const uint32_t known = vertex_format(format), axes = known & GRL_VERTEX_2D ? 2 : 3;

   switch ((enum grl_component)(known & ~GRL_VERTEX_2D)) {
   case GRL_COMPONENT_FLOAT64:
      return 8 * axes;
   case GRL_COMPONENT_FLOAT32:
      return 4 * axes;
   case GRL_COMPONENT_FLOAT16:
   case GRL_COMPONENT_SNORM16:
   case GRL_COMPONENT_UNORM16:
      return 2 * axes;
   case GRL_COMPONENT_SNORM8:
   case GRL_COMPONENT_UNORM8:
      return axes;
   case GRL_COMPONENT_UNORM10:
      return 4;
   }
   return 0;
}

static uint32_t
index_size_B(VkIndexType type)
{
   return type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 0;
}

const VkAccelerationStructureGeometryKHR *
grl_geometry_at(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index)
{
   return info->pGeometries ? &info->pGeometries[index] : info->ppGeometries[index];
}

static bool
supports_triangles(const VkAccelerationStructureGeometryTrianglesDataKHR *triangles)
{
   return grl_supports_vertex_format(triangles->vertexFormat) &&
          (index_size_B(triangles->indexType) || triangles->indexType == VK_INDEX_TYPE_NONE_KHR);
}

/* An update would give each piece its whole triangle's box. */
static bool
allows_splits(const VkAccelerationStructureBuildGeometryInfoKHR *info)
{
   return !(info->flags & (VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
                           VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR));
}

/* Opacity makes no difference, since an instance or a ray can override it. */
static bool
may_split(const VkAccelerationStructureBuildGeometryInfoKHR *info,
          const VkAccelerationStructureGeometryKHR *geometry)
{
   return allows_splits(info) &&
          !(geometry->flags & VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR);
}

enum grl_result
grl_get_shape(const VkAccelerationStructureBuildGeometryInfoKHR *info,
              const VkAccelerationStructureBuildRangeInfoKHR *ranges,
              const uint32_t *max_primitive_counts, struct grl_shape *shape)
{
   if (info->geometryCount > GRL_MAX_GEOMETRIES)
      return GRL_ERROR_TOO_LARGE;

   VkGeometryTypeKHR type = VK_GEOMETRY_TYPE_TRIANGLES_KHR;
   if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR)
      type = VK_GEOMETRY_TYPE_INSTANCES_KHR;
   else if (info->geometryCount > 0)
      type = grl_geometry_at(info, 0)->geometryType;

   /* Vulkan gives all geometries one type, and instances one geometry. */
   const bool instances = type == VK_GEOMETRY_TYPE_INSTANCES_KHR;
   const bool triangles = type == VK_GEOMETRY_TYPE_TRIANGLES_KHR;
   if (instances ? info->geometryCount > 1 : !triangles && type != VK_GEOMETRY_TYPE_AABBS_KHR)
      return GRL_ERROR_UNSUPPORTED_INPUT;

   uint64_t primitives = 0;
   for (uint32_t i = 0; i < info->geometryCount; i++) {
      const VkAccelerationStructureGeometryKHR *geometry = grl_geometry_at(info, i);
      const uint32_t count = ranges ? ranges[i].primitiveCount : max_primitive_counts[i];
      if (geometry->geometryType != type ||
          (triangles && count > 0 && !supports_triangles(&geometry->geometry.triangles)))
         return GRL_ERROR_UNSUPPORTED_INPUT;
      primitives += count;
   }
   if (primitives > (instances ? GRL_MAX_INSTANCES : GRL_MAX_PRIMITIVES))
      return GRL_ERROR_TOO_LARGE;

   *shape = (struct grl_shape){
      .max_primitives = primitives,
      .max_leaves = primitives,
      .leaf_type = instances   ? GRL_BLOCK_INSTANCE
                   : triangles ? GRL_BLOCK_QUAD
                               : GRL_BLOCK_PROCEDURAL,
   };
   if (info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR)
      shape->flags |= GRL_STRUCTURE_UPDATABLE;
   if (triangles && info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR)
      shape->flags |= GRL_STRUCTURE_UNPAIRED;

   /* Splits also get the leaves that pairing saves. */
   if (triangles && allows_splits(info) &&
       info->flags & VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR)
      shape->max_leaves = MIN2(GRL_MAX_LEAVES(primitives), GRL_MAX_PRIMITIVES);
   return GRL_SUCCESS;
}

static void
describe_triangles(struct grl_geometry *geometry,
                   const VkAccelerationStructureGeometryTrianglesDataKHR *triangles)
{
   geometry->data = triangles->vertexData.deviceAddress;
   geometry->stride_B = triangles->vertexStride;
   geometry->vertex_format = vertex_format(triangles->vertexFormat);
   geometry->index_B = index_size_B(triangles->indexType);
   geometry->indices = triangles->indexData.deviceAddress;
   geometry->transform = triangles->transformData.deviceAddress;
}

struct grl_geometry
grl_describe_geometry(const struct grl_build *build, uint32_t index)
{
   const VkAccelerationStructureGeometryKHR *given = grl_geometry_at(build->info, index);
   struct grl_geometry geometry = {
      .index_and_flags = index | (given->flags & VK_GEOMETRY_OPAQUE_BIT_KHR ? GRL_LEAF_OPAQUE : 0),
      .place = may_split(build->info, given) ? GRL_MAY_SPLIT : 0,
   };

   if (given->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
      describe_triangles(&geometry, &given->geometry.triangles);
   } else if (given->geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
      geometry.data = given->geometry.aabbs.data.deviceAddress;
      geometry.stride_B = given->geometry.aabbs.stride;
   } else {
      geometry.data = given->geometry.instances.data.deviceAddress;
      geometry.stride_B = given->geometry.instances.arrayOfPointers
                             ? sizeof(VkDeviceAddress)
                             : sizeof(VkAccelerationStructureInstanceKHR);
   }

   if (build->ranges) {
      const VkAccelerationStructureBuildRangeInfoKHR *range = &build->ranges[index];
      geometry.count = range->primitiveCount;
      geometry.first_vertex = range->firstVertex;
      *(geometry.index_B ? &geometry.indices : &geometry.data) += range->primitiveOffset;
      geometry.transform += geometry.transform ? range->transformOffset : 0;
   } else {
      geometry.count = build->max_primitive_counts[index];
      geometry.indirect_range = build->indirect_ranges + (uint64_t)index * build->indirect_stride_B;
   }
   return geometry;
}
