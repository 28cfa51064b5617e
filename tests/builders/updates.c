/* SPDX-License-Identifier: MIT */

#include "grl_job.h"
#include "harness/suite.h"

static const uint32_t small_and_large[] = {30, 2 * CROWD};

static void
in_place_and_elsewhere(struct gpu *gpu)
{
   const uint32_t counts[] = {0, 1, 2, 12, 13, 256, 257, 3000};

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct structure *structure = build_geometry(random_sheet(gpu, counts[i]), UPDATABLE);

      deform_all(structure);
      update(structure);
      deform_all(structure);
      update_elsewhere(structure);
      gpu_reset(gpu);
   }
}

static struct structure *
build_with_nodes(struct gpu *gpu, uint32_t nodes)
{
   uint32_t count = 4 * nodes;

   for (unsigned attempt = 0;; attempt++) {
      struct structure *structure = build_geometry(random_soup(gpu, count), UPDATABLE);
      if (structure->validation.header.node_count == nodes)
         return structure;

      expect(attempt < 500, "no soup has %u nodes", nodes);
      count += 2 * (nodes - structure->validation.header.node_count);
      gpu_reset(gpu);
   }
}

static void
around_the_nodes_of_one_group(struct gpu *gpu)
{
   for (uint32_t nodes = GRL_REFIT_NODES - 1; nodes <= GRL_REFIT_NODES + 1; nodes++) {
      struct structure *structure = build_with_nodes(gpu, nodes);

      deform_all(structure);
      update(structure);
   }
}

/* Boxes shrink again, and the tree stays the one that was built. */
static void
back_to_the_first_vertices(struct gpu *gpu)
{
   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct geometry *sheet = random_sheet(gpu, small_and_large[i]);
      struct structure *structure = build_geometry(sheet, UPDATABLE);
      const double cost = structure->validation.cost;
      struct util_dynarray first;

      update(structure);
      assert_float_equal(structure->validation.cost, cost, 0.01 * cost);

      util_dynarray_clone(&first, gpu, &sheet->vertices);
      vertex_at(sheet, 1)[2] = 1000;
      deform(sheet);
      update(structure);

      sheet->vertices = first;
      update(structure);
      assert_float_equal(structure->validation.cost, cost, 0.01 * cost);
   }
}

static void
points_and_lines_become_triangles(struct gpu *gpu)
{
   for (unsigned i = 0; i < 2 * ARRAY_SIZE(small_and_large); i++) {
      struct geometry *collapsed = random_soup(gpu, small_and_large[i / 2]);
      struct geometry *real = random_soup(gpu, collapsed->count);

      for (uint32_t j = 0; j < vertex_count(collapsed); j++)
         memcpy(vertex_at(collapsed, j), (float[]){j / 3 % 2 ? (float)(j % 3) : 0, 0, 0}, 12);
      collapsed->index_type = real->index_type =
         i % 2 ? VK_INDEX_TYPE_NONE_KHR : VK_INDEX_TYPE_UINT32;

      struct structure *structure = build_geometry(collapsed, UPDATABLE);
      structure->geometries[0] = real;
      update(structure);
      for (uint32_t j = 0; j < 30; j++)
         expect_reachable(structure, 0, j);
   }
}

/* Vulkan forbids this, but games do it. */
static void
nan_triangles_come_and_go(struct gpu *gpu)
{
   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct geometry *sheet = random_sheet(gpu, small_and_large[i]);
      struct structure *structure = new_structure(gpu, &sheet, 1, UPDATABLE);
      struct util_dynarray finite;

      util_dynarray_clone(&finite, gpu, &sheet->vertices);

      /* One vertex in every so many is NaN; with 1, all are. */
      const uint32_t periods[] = {5, UINT32_MAX, 1, 7, UINT32_MAX};
      for (unsigned step = 0; step < ARRAY_SIZE(periods); step++) {
         memcpy(sheet->vertices.data, finite.data, finite.size);
         for (uint32_t j = 0; j < vertex_count(sheet); j++) {
            if ((j + 1) % periods[step] == 0)
               vertex_at(sheet, j)[0] = NAN;
         }
         if (step == 0)
            build(structure);
         else
            update(structure);
      }
   }
}

static void
after_compaction_and_deserializing(struct gpu *gpu)
{
   struct structure *target = build_geometry(random_soup(gpu, 3), 0);

   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct geometry *const kinds[] = {
         random_sheet(gpu, small_and_large[i]),
         random_aabbs(gpu, small_and_large[i] / 2),
         random_instances(gpu, small_and_large[i] / 2, &target, 1),
      };

      for (unsigned j = 0; j < ARRAY_SIZE(kinds); j++) {
         struct structure *structure = build_geometry(kinds[j], UPDATABLE);

         move_by_copy(structure, GRL_QUERY_COMPACTED_SIZE);
         deform_all(structure);
         update(structure);

         move_by_serializing(structure);
         deform_all(structure);
         update(structure);
      }
   }
}

/* Vulkan lets the destination be as small as the compacted source. */
static void
elsewhere_within_the_compacted_size(struct gpu *gpu)
{
   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct structure *structure =
         build_geometry(random_sheet(gpu, small_and_large[i]), UPDATABLE);

      move_by_copy(structure, GRL_QUERY_COMPACTED_SIZE);
      const struct structure source = *structure;

      reserve(structure, source.size_B);
      deform_all(structure);
      const struct grl_build job = prepare_update(structure, &source);
      record_builds(gpu, &job, 1);
      gpu_run(gpu);
      check(structure);
   }
}

static void
with_another_stride_and_transform(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, 50);
   VkTransformMatrixKHR transform = translation(0, 0, 0);

   sheet->transform = &transform;
   struct structure *structure = build_geometry(sheet, UPDATABLE | DATA_ACCESS);

   transform = random_transform(gpu, 50);
   sheet->stride_B = 32;
   sheet->primitive_offset_B = 12;
   update(structure);
}

const struct test update_tests[] = {
   TEST(in_place_and_elsewhere, EVERY_SEED),
   TEST(around_the_nodes_of_one_group, EACH_BUILDER),
   TEST(back_to_the_first_vertices, EACH_BUILDER),
   TEST(points_and_lines_become_triangles, EVERY_SEED),
   TEST(nan_triangles_come_and_go, EVERY_SEED),
   TEST(after_compaction_and_deserializing, EVERY_SEED),
   TEST(elsewhere_within_the_compacted_size, EACH_BUILDER),
   TEST(with_another_stride_and_transform, ONCE),
   {0},
};
