/* SPDX-License-Identifier: MIT */

#include "geometry.h"

#include "mesh/mesh.h"

struct geometry *
new_geometry(struct gpu *gpu, VkGeometryTypeKHR type)
{
   struct geometry *geometry = rzalloc(gpu, struct geometry);

   geometry->gpu = gpu;
   geometry->type = type;
   geometry->flags = VK_GEOMETRY_OPAQUE_BIT_KHR;
   geometry->format = VK_FORMAT_R32G32B32_SFLOAT;
   geometry->index_type = VK_INDEX_TYPE_UINT32;
   util_dynarray_init(&geometry->vertices, geometry);
   util_dynarray_init(&geometry->primitives, geometry);
   return geometry;
}

struct geometry *
new_triangles(struct gpu *gpu)
{
   return new_geometry(gpu, VK_GEOMETRY_TYPE_TRIANGLES_KHR);
}

uint32_t
vertex_count(const struct geometry *geometry)
{
   return util_dynarray_num_elements(&geometry->vertices, struct point);
}

float *
vertex_at(const struct geometry *geometry, uint32_t index)
{
   return util_dynarray_element(&geometry->vertices, struct point, index)->x;
}

float *
corner_at(const struct geometry *geometry, uint32_t triangle, unsigned corner)
{
   return vertex_at(
      geometry,
      util_dynarray_element(&geometry->primitives, struct corners, triangle)->index[corner]);
}

VkAabbPositionsKHR *
aabb_at(const struct geometry *geometry, uint32_t index)
{
   return util_dynarray_element(&geometry->primitives, VkAabbPositionsKHR, index);
}

struct instance *
instance_at(const struct geometry *geometry, uint32_t index)
{
   return util_dynarray_element(&geometry->primitives, struct instance, index);
}

uint32_t
add_vertex(struct geometry *geometry, float x, float y, float z)
{
   util_dynarray_append(&geometry->vertices, struct point, ((struct point){{x, y, z}}));
   return vertex_count(geometry) - 1;
}

void
add_corners(struct geometry *geometry, uint32_t a, uint32_t b, uint32_t c)
{
   util_dynarray_append(&geometry->primitives, struct corners, ((struct corners){{a, b, c}}));
   geometry->count++;
}

void
add_aabb(struct geometry *geometry, VkAabbPositionsKHR aabb)
{
   util_dynarray_append(&geometry->primitives, VkAabbPositionsKHR, aabb);
   geometry->count++;
}

struct instance *
add_instance(struct geometry *geometry, struct structure *target, VkTransformMatrixKHR transform)
{
   const struct instance instance = {{.transform = transform, .mask = 0xff}, target};

   util_dynarray_append(&geometry->primitives, struct instance, instance);
   return instance_at(geometry, geometry->count++);
}

void
add_triangle_at(struct geometry *geometry, float x, float y, float z, float size)
{
   const uint32_t first = add_vertex(geometry, x + size, y, z);

   add_vertex(geometry, x, y + size, z);
   add_vertex(geometry, x, y, z + size);
   add_corners(geometry, first, first + 1, first + 2);
}

static float
size_for(uint32_t count)
{
   return 0.5f / cbrtf((float)count);
}

static struct point
random_point(struct gpu *gpu, float low, float high)
{
   struct point point;

   for (unsigned axis = 0; axis < 3; axis++)
      point.x[axis] = random_between(gpu, low, high);
   return point;
}

struct geometry *
random_soup(struct gpu *gpu, uint32_t count)
{
   struct geometry *soup = new_triangles(gpu);

   for (uint32_t i = 0; i < count; i++) {
      const struct point at = random_point(gpu, 0, 1 - size_for(count));

      for (unsigned corner = 0; corner < 3; corner++) {
         const struct point by = random_point(gpu, 0, size_for(count));
         add_vertex(soup, at.x[0] + by.x[0], at.x[1] + by.x[1], at.x[2] + by.x[2]);
      }
      add_corners(soup, 3 * i, 3 * i + 1, 3 * i + 2);
   }
   return soup;
}

struct geometry *
random_sheet(struct gpu *gpu, uint32_t count)
{
   struct geometry *sheet = new_triangles(gpu);
   const uint32_t side = (uint32_t)sqrt(count / 2.0) + 1, row = side + 1;
   const float phase = random_between(gpu, 0, 6);

   for (uint32_t j = 0; j < row; j++) {
      for (uint32_t i = 0; i < row; i++) {
         const float x = (float)i / side, y = (float)j / side;
         add_vertex(sheet, x, y, 0.5f + 0.4f * sinf(5 * x + phase) * cosf(7 * y));
      }
   }
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t cell = i / 2 / side * row + i / 2 % side;
      const uint32_t halves[2][3] = {{cell, cell + 1, cell + row},
                                     {cell + 1, cell + row + 1, cell + row}};
      const uint32_t *half = halves[i % 2], turn = random_below(gpu, 3);

      add_corners(sheet, half[turn], half[(turn + 1) % 3], half[(turn + 2) % 3]);
   }
   return sheet;
}

struct geometry *
random_aabbs(struct gpu *gpu, uint32_t count)
{
   struct geometry *aabbs = new_geometry(gpu, VK_GEOMETRY_TYPE_AABBS_KHR);

   for (uint32_t i = 0; i < count; i++) {
      const struct point at = random_point(gpu, 0, 1 - size_for(count));
      const struct point by = random_point(gpu, 0, size_for(count));

      add_aabb(aabbs, (VkAabbPositionsKHR){at.x[0], at.x[1], at.x[2], at.x[0] + by.x[0],
                                           at.x[1] + by.x[1], at.x[2] + by.x[2]});
   }
   return aabbs;
}

struct geometry *
load_bunny(struct gpu *gpu)
{
   struct mesh mesh = mesh_load(BUNNY_PATH);
   struct geometry *bunny = new_triangles(gpu);

   for (uint32_t i = 0; i < mesh.vertex_count; i++)
      add_vertex(bunny, mesh.vertices[i][0], mesh.vertices[i][1], mesh.vertices[i][2]);
   for (uint32_t i = 0; i < mesh.triangle_count; i++)
      add_corners(bunny, mesh.triangles[i][0], mesh.triangles[i][1], mesh.triangles[i][2]);
   mesh_finish(&mesh);
   return bunny;
}

void
add_beams(struct geometry *geometry, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      const float y = random_between(geometry->gpu, 0, 0.5f),
                  z = random_between(geometry->gpu, 0, 0.7f);
      const uint32_t first = add_vertex(geometry, 0, y, z);

      add_vertex(geometry, 1, y + 0.5f, z + 0.3f);
      add_vertex(geometry, 1, y + 0.5f, z + 0.29f);
      add_corners(geometry, first, first + 1, first + 2);
   }
}

void
shuffle(struct geometry *geometry)
{
   const size_t size_B = geometry->primitives.size / geometry->count;
   uint8_t *bytes = geometry->primitives.data, held[sizeof(struct instance)];

   for (uint32_t i = 1; i < geometry->count; i++) {
      uint8_t *other = bytes + random_below(geometry->gpu, i + 1) * size_B;
      memcpy(held, other, size_B);
      memmove(other, bytes + i * size_B, size_B);
      memcpy(bytes + i * size_B, held, size_B);
   }
}

VkTransformMatrixKHR
translation(float x, float y, float z)
{
   return (VkTransformMatrixKHR){{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
}

/* Shears, scales, mirrors and exchanges axes, and stays far from singular. */
VkTransformMatrixKHR
random_transform(struct gpu *gpu, float reach)
{
   const unsigned turn = random_below(gpu, 3);
   VkTransformMatrixKHR transform;

   for (unsigned r = 0; r < 3; r++) {
      float *row = transform.matrix[r];
      const float sign = random_below(gpu, 2) ? 1 : -1;

      memcpy(row, random_point(gpu, -0.3f, 0.3f).x, sizeof(struct point));
      row[(r + turn) % 3] = sign * random_between(gpu, 0.8f, 1.5f);
      row[3] = random_between(gpu, -reach, reach);
   }
   return transform;
}

struct geometry *
random_instances(struct gpu *gpu, uint32_t count, struct structure *const *targets,
                 uint32_t target_count)
{
   struct geometry *instances = new_geometry(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR);

   for (uint32_t i = 0; i < count; i++) {
      struct structure *target = targets[random_below(gpu, target_count)];
      VkAccelerationStructureInstanceKHR *vk =
         &add_instance(instances, target, random_transform(gpu, cbrtf((float)count)))->vk;

      vk->instanceCustomIndex = random_below(gpu, 1 << 24);
      vk->instanceShaderBindingTableRecordOffset = random_below(gpu, 1 << 24);
      vk->flags = random_below(gpu, 8);
      vk->mask = random_below(gpu, 4) ? 0xff : 1 << random_below(gpu, 8);
   }
   return instances;
}

void
deform(struct geometry *geometry)
{
   struct gpu *gpu = geometry->gpu;
   const float scale = random_between(gpu, 0.5f, 1.5f), phase = random_between(gpu, 0, 6);

   util_dynarray_foreach(&geometry->vertices, struct point, vertex) {
      const struct point old = *vertex;
      for (unsigned axis = 0; axis < 3; axis++)
         vertex->x[axis] = scale * old.x[axis] + 0.1f * sinf(9 * old.x[(axis + 1) % 3] + phase);
   }

   for (uint32_t i = 0; i < geometry->count; i++) {
      if (geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR) {
         const float by = random_between(gpu, -0.1f, 0.1f);
         const VkAabbPositionsKHR old = *aabb_at(geometry, i);

         *aabb_at(geometry, i) =
            (VkAabbPositionsKHR){old.minX + by, old.minY * scale, old.minZ - by,
                                 old.maxX + by, old.maxY * scale, old.maxZ - by};
      } else if (geometry->type == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
         instance_at(geometry, i)->vk.transform =
            random_transform(gpu, cbrtf((float)geometry->count));
      }
   }
}
