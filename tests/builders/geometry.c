/* SPDX-License-Identifier: MIT */

/* The ways in which Vulkan lets an application lay out triangles and AABBs. */

#include "harness/suite.h"

static const VkIndexType index_types[] = {VK_INDEX_TYPE_UINT32, VK_INDEX_TYPE_UINT16,
                                          VK_INDEX_TYPE_NONE_KHR};

static void
build_and_update(struct geometry *geometry)
{
   build_geometry(geometry, 0);

   struct structure *structure = build_geometry(geometry, UPDATABLE);
   deform(geometry);
   update(structure);
}

/* Its coordinates go from -1.2 to 1.2, past both ends of the normalized formats. */
static struct geometry *
sheet_in_format(struct gpu *gpu, uint32_t count, VkFormat format)
{
   struct geometry *sheet = random_sheet(gpu, count);

   for (uint32_t i = 0; i < 3 * vertex_count(sheet); i++)
      vertex_at(sheet, i / 3)[i % 3] = 2.4f * vertex_at(sheet, i / 3)[i % 3] - 1.2f;
   sheet->format = format;
   return sheet;
}

static void
every_vertex_format(struct gpu *gpu)
{
   for (unsigned i = 0; i < VERTEX_FORMAT_COUNT; i++) {
      struct geometry *sheet = sheet_in_format(gpu, 50, vertex_format(i));

      assert_true(grl_supports_vertex_format(sheet->format));
      sheet->index_type = index_types[(i + gpu->seed) % 3];
      sheet->address_offset_B = vertex_alignment_B(sheet->format);
      sheet->stride_B = vertex_size_B(sheet->format) + i % 2 * vertex_alignment_B(sheet->format);
      build_and_update(sheet);
      gpu_reset(gpu);
   }
}

static void
all_formats_in_one_structure(struct gpu *gpu)
{
   struct geometry *geometries[3 * VERTEX_FORMAT_COUNT];

   for (unsigned i = 0; i < ARRAY_SIZE(geometries); i++) {
      geometries[i] = sheet_in_format(gpu, 33, vertex_format(i / 3));
      geometries[i]->index_type = index_types[i % 3];
   }

   struct structure *structure =
      build(new_structure(gpu, geometries, ARRAY_SIZE(geometries), UPDATABLE));
   deform_all(structure);
   update(structure);
}

/* Mesa's conversion never writes the code below -1, which also means -1. */
static void
lowest_snorm_code(struct gpu *gpu)
{
   const int8_t vertices[3][2] = {{-128, -128}, {127, -128}, {-128, 127}};
   struct geometry *triangle = new_triangles(gpu);

   add_corners(triangle, add_vertex(triangle, 0, 0, 0), 1, 2);
   add_vertex(triangle, 0, 0, 0);
   add_vertex(triangle, 0, 0, 0);
   triangle->format = VK_FORMAT_R8G8_SNORM;

   struct structure *structure = new_structure(gpu, &triangle, 1, 0);
   const struct grl_build job = prepare_build(structure);

   structure->vk->geometry.triangles.vertexData.deviceAddress =
      gpu_input(gpu, "vertices", vertices, sizeof(vertices))->address;
   record_builds(gpu, &job, 1);
   gpu_run(gpu);
   expect_valid(structure);
   assert_float_equal(structure->validation.header.bounds.lower[0], -1, 1e-6);
}

static void
only_component_alignment(struct gpu *gpu)
{
   for (uint32_t count = 30; count <= CROWD; count += CROWD - 30) {
      struct geometry *halves = random_sheet(gpu, count), *floats = random_sheet(gpu, count);

      halves->format = VK_FORMAT_R16G16B16_SFLOAT;
      halves->stride_B = 6;
      halves->address_offset_B = 2;
      floats->stride_B = 20;
      floats->address_offset_B = 4;
      floats->index_type = VK_INDEX_TYPE_UINT16;
      floats->primitive_offset_B = 2;
      build_and_update(halves);
      build_and_update(floats);
   }
}

static void
offsets_and_transforms(struct gpu *gpu)
{
   for (unsigned i = 0; i < 2 * ARRAY_SIZE(index_types); i++) {
      const VkTransformMatrixKHR transform = random_transform(gpu, 100);
      struct geometry *sheet = random_sheet(gpu, 40);

      sheet->index_type = index_types[i / 2];
      sheet->primitive_offset_B = 4 * (1 + random_below(gpu, 20));
      sheet->first_vertex = 1 + random_below(gpu, 20);
      sheet->transform = i % 2 ? &transform : NULL;
      sheet->transform_offset_B = 16 * (1 + random_below(gpu, 4));
      build_and_update(sheet);
   }
}

/* firstVertex is added after an index is widened, and no index restarts anything. */
static void
large_16_bit_indices(struct gpu *gpu)
{
   struct geometry *scene = new_triangles(gpu);

   while (vertex_count(scene) < 0x10000 - 3)
      add_vertex(scene, NAN, NAN, NAN);
   add_triangle_at(scene, 0, 0, 0, 1);
   scene->index_type = VK_INDEX_TYPE_UINT16;
   scene->first_vertex = 70000;
   expect_reachable(build_geometry(scene, 0), 0, 0);
}

static void
many_geometries(struct gpu *gpu)
{
   struct geometry *geometries[400];
   const VkAccelerationStructureGeometryKHR *pointers[ARRAY_SIZE(geometries)];

   /* The first and the last are empty, and so are runs between them. */
   for (unsigned i = 0; i < ARRAY_SIZE(geometries); i++) {
      const bool empty = i % 50 < 3 || i == ARRAY_SIZE(geometries) - 1;
      geometries[i] = random_sheet(gpu, empty ? 0 : random_below(gpu, 6));
      geometries[i]->flags = random_below(gpu, 4);
   }

   struct structure *structure = new_structure(gpu, geometries, ARRAY_SIZE(geometries), UPDATABLE);
   for (unsigned i = 0; i < ARRAY_SIZE(geometries); i++)
      pointers[i] = &structure->vk[i];
   structure->info.pGeometries = NULL;
   structure->info.ppGeometries = pointers;

   build(structure);
   deform_all(structure);
   update(structure);
}

static void
no_geometries(struct gpu *gpu)
{
   update(build(new_structure(gpu, NULL, 0, UPDATABLE)));
}

static uint32_t
leaves_of(struct geometry *geometry, VkBuildAccelerationStructureFlagsKHR flags)
{
   return build_geometry(geometry, flags)->validation.header.leaf_count;
}

static void
pairing(struct gpu *gpu)
{
   for (uint32_t count = 40; count <= CROWD; count += CROWD - 40) {
      struct geometry *sheet = random_sheet(gpu, count);
      const uint32_t nearly_half = count * 11 / 20;

      assert_in_range(leaves_of(sheet, 0), count / 2, nearly_half);
      assert_in_range(leaves_of(sheet, UPDATABLE), count / 2, nearly_half);

      /* Position fetch reads only a quad's first triangle. */
      assert_int_equal(leaves_of(sheet, DATA_ACCESS), count);

      /* Equal positions pair, unless an update could part them. */
      sheet->index_type = VK_INDEX_TYPE_NONE_KHR;
      assert_in_range(leaves_of(sheet, 0), count / 2, nearly_half);
      assert_int_equal(leaves_of(sheet, UPDATABLE), count);
   }
}

/* Few vertices, so that triangles repeat indices and share edges in every way. */
static void
tangled_indices(struct gpu *gpu)
{
   for (uint32_t count = 100; count <= CROWD; count += CROWD - 100) {
      struct geometry *tangle = random_soup(gpu, 2);

      while (tangle->count < count)
         add_corners(tangle, random_below(gpu, 6), random_below(gpu, 6), random_below(gpu, 6));
      build_and_update(tangle);

      vertex_at(tangle, 0)[0] = NAN;
      build_and_update(tangle);

      tangle->index_type = VK_INDEX_TYPE_NONE_KHR;
      build_geometry(tangle, 0);
   }
}

static void
aabbs(struct gpu *gpu)
{
   const uint32_t counts[] = {0, 1, 6, 7, 200, CROWD};

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct geometry *boxes = random_aabbs(gpu, counts[i]);

      boxes->stride_B = 24 + 8 * (i % 3);
      boxes->primitive_offset_B = 8 * i;
      boxes->flags = i % 2;
      build_and_update(boxes);
   }
}

static void
inactive_flat_and_infinite_aabbs(struct gpu *gpu)
{
   for (uint32_t count = 10; count <= CROWD; count += CROWD - 10) {
      struct geometry *const both[] = {random_aabbs(gpu, 5), random_aabbs(gpu, count)};

      aabb_at(both[0], 0)->minX = NAN;
      aabb_at(both[1], 3)->minX = NAN;
      *aabb_at(both[1], 4) = (VkAabbPositionsKHR){0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f};
      assert_int_equal(build(new_structure(gpu, both, 2, 0))->validation.primitives, count + 3);

      aabb_at(both[1], 5)->maxY = INFINITY;
      *aabb_at(both[1], 6) =
         (VkAabbPositionsKHR){-INFINITY, -INFINITY, -INFINITY, INFINITY, INFINITY, INFINITY};
      update(build(new_structure(gpu, both, 2, UPDATABLE)));
   }
}

/* Vulkan forbids these. They must leave the others intact. */
static void
reversed_and_half_nan_aabbs(struct gpu *gpu)
{
   for (uint32_t count = 10; count <= CROWD; count += CROWD - 10) {
      struct geometry *boxes = random_aabbs(gpu, count);

      *aabb_at(boxes, 1) = (VkAabbPositionsKHR){9, 9, 9, 8, 8, 8};
      *aabb_at(boxes, 2) =
         (VkAabbPositionsKHR){FLT_MAX, FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
      aabb_at(boxes, 3)->maxY = NAN;
      build_geometry(boxes, 0);
      update(build_geometry(boxes, UPDATABLE));
   }
}

const struct test geometry_tests[] = {
   TEST(every_vertex_format, EVERY_SEED),
   TEST(all_formats_in_one_structure, EVERY_SEED),
   TEST(lowest_snorm_code, ONCE),
   TEST(only_component_alignment, EVERY_SEED),
   TEST(offsets_and_transforms, EVERY_SEED),
   TEST(large_16_bit_indices, ONCE),
   TEST(many_geometries, EVERY_SEED),
   TEST(no_geometries, EACH_BUILDER),
   TEST(pairing, EACH_BUILDER),
   TEST(tangled_indices, EVERY_SEED),
   TEST(aabbs, EVERY_SEED),
   TEST(inactive_flat_and_infinite_aabbs, EVERY_SEED),
   TEST(reversed_and_half_nan_aabbs, EACH_BUILDER),
   {0},
};
