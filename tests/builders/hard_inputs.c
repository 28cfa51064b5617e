/* SPDX-License-Identifier: MIT */

/* Triangles that have broken other builders. */

#include "grl_sah.h"
#include "harness/suite.h"

#define SIGNALLING_NAN 0x7f800001

/* Alone, a small input takes the one-group path whichever the builder. */
static struct structure *
build_alone_and_in_a_crowd(struct geometry *geometry, VkBuildAccelerationStructureFlagsKHR flags)
{
   struct geometry *const both[] = {geometry, random_soup(geometry->gpu, CROWD)};

   build_geometry(geometry, flags);
   return build(new_structure(geometry->gpu, both, 2, flags));
}

static void
expect_all_reachable(const struct structure *structure, uint32_t geometry)
{
   for (uint32_t i = 0; i < structure->geometries[geometry]->count; i++)
      expect_reachable(structure, geometry, i);
}

static void
every_count_to_13(struct gpu *gpu)
{
   for (uint32_t count = 0; count <= 13; count++) {
      expect_all_reachable(build_geometry(random_soup(gpu, count), 0), 0);
      expect_all_reachable(build_geometry(random_sheet(gpu, count), UPDATABLE), 0);
      gpu_reset(gpu);
   }
}

/* The driver chooses the path by an indirect build's greatest count. */
static void
every_count_to_13_on_the_large_path(struct gpu *gpu)
{
   for (uint32_t count = 0; count <= 13; count++) {
      struct geometry *soup = random_soup(gpu, count);
      struct structure *structure = new_structure(gpu, &soup, 1, 0);

      structure->indirect = true;
      structure->max_counts[0] = CROWD;
      expect_all_reachable(build(structure), 0);
      gpu_reset(gpu);
   }
}

static void
build_around_each_tier(struct gpu *gpu, struct geometry *(*make)(struct gpu *, uint32_t))
{
   for (uint32_t tier = 16; tier <= 4096; tier *= 2) {
      for (uint32_t count = tier - 1; count <= tier + 1; count++) {
         build_geometry(make(gpu, count), 0);
         gpu_reset(gpu);
      }
   }
}

static void
tiers_of_single_triangles(struct gpu *gpu)
{
   build_around_each_tier(gpu, random_soup);
}

static void
tiers_of_pairs(struct gpu *gpu)
{
   build_around_each_tier(gpu, random_sheet);
}

static void
tier_of_the_collapse(struct gpu *gpu)
{
   const uint32_t tier = GRL_TIER_0_LEAVES << GRL_TIER_SHIFT;

   for (uint32_t count = tier - 1; count <= tier + 1; count++) {
      build_geometry(random_soup(gpu, count), 0);
      gpu_reset(gpu);
   }
}

static void
nan_in_one_vertex(struct gpu *gpu)
{
   const struct {
      VkFormat format;
      float value;
      unsigned axis;
   } cases[] = {
      {VK_FORMAT_R32G32B32_SFLOAT, NAN, 0},
      {VK_FORMAT_R32G32B32_SFLOAT, uif(SIGNALLING_NAN), 0},
      {VK_FORMAT_R32G32B32_SFLOAT, -NAN, 2},
      {VK_FORMAT_R16G16B16A16_SFLOAT, NAN, 0},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      struct geometry *sheet = random_sheet(gpu, 60);

      sheet->format = cases[i].format;
      for (unsigned corner = 0; corner < 3; corner++)
         corner_at(sheet, random_below(gpu, sheet->count), corner)[cases[i].axis] = cases[i].value;

      const struct structure *structure = build_alone_and_in_a_crowd(sheet, i % 2 ? UPDATABLE : 0);
      assert_int_equal(structure->validation.primitives == sheet->count + CROWD, i % 2);
      build_geometry(sheet, i % 2 ? 0 : UPDATABLE);
   }
}

/* The crowd is large for the driver, and small or empty for the GPU. */
static void
nearly_all_triangles_nan(struct gpu *gpu)
{
   const uint32_t counts[][2] = {{1, 0}, {9, 0}, {CROWD, 0}, {CROWD, 1}, {CROWD, 2}, {CROWD, 7}};

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      const uint32_t count = counts[i][0], active = counts[i][1];
      struct geometry *soup = random_soup(gpu, count);

      for (uint32_t triangle = 0; triangle < count - active; triangle++)
         corner_at(soup, triangle, triangle % 3)[0] = NAN;
      assert_int_equal(build_geometry(soup, 0)->validation.primitives, active);
      if (active <= 1)
         update(build_geometry(soup, UPDATABLE));
   }
}

static struct geometry *
copies_of_a_triangle(struct gpu *gpu, uint32_t count)
{
   struct geometry *copies = new_triangles(gpu);

   for (uint32_t i = 0; i < count; i++)
      add_triangle_at(copies, 0.25f, 0.5f, 0.5f, 0.125f);
   return copies;
}

static void
copies_of_one_triangle(struct gpu *gpu)
{
   expect_all_reachable(build_alone_and_in_a_crowd(copies_of_a_triangle(gpu, 7), 0), 0);
   expect_all_reachable(build_alone_and_in_a_crowd(copies_of_a_triangle(gpu, 257), 0), 0);

   struct geometry *same_indices = copies_of_a_triangle(gpu, 1);
   while (same_indices->count < 257)
      add_corners(same_indices, 0, 1, 2);
   expect_all_reachable(build_alone_and_in_a_crowd(same_indices, 0), 0);
}

static void
copies_of_one_triangle_65537(struct gpu *gpu)
{
   const struct structure *structure = build_geometry(copies_of_a_triangle(gpu, 65537), 0);

   expect_reachable(structure, 0, 0);
   expect_reachable(structure, 0, 65536);

   /* Split by count, even a binary tree has no more levels. */
   assert_in_range(structure->validation.depth, 7, 17);
}

static void
exponential_sizes(struct gpu *gpu)
{
   struct geometry *chain = new_triangles(gpu);

   for (int i = -100; i < 100; i++)
      add_triangle_at(chain, ldexpf(1, i), 0, 0, ldexpf(0.5f, i));

   expect_all_reachable(build_geometry(chain, 0), 0);
   expect_all_reachable(build_alone_and_in_a_crowd(chain, UPDATABLE), 0);
}

/* Each level of the binary tree cuts off one cluster, in turn along each axis. */
static void
exponential_clusters(struct gpu *gpu)
{
   struct geometry *chain = new_triangles(gpu);

   for (int i = 0; i < 3 * 3 * 100; i++) {
      const float size = ldexpf(1, i / 9 - 50);
      float at[3] = {0};

      at[i / 3 % 3] = size * (1 + 0.01f * (float)(i % 3));
      add_triangle_at(chain, at[0], at[1], at[2], size / 256);
   }
   expect_all_reachable(build_geometry(chain, 0), 0);
}

/* A level of the SAH builder sheds only a few of the chain, so it ends by cutting by count. */
static void
a_chain_that_outlasts_the_levels(struct gpu *gpu)
{
   struct geometry *chain = random_soup(gpu, 2 * GRL_CHUNK_LEAVES);

   for (int i = 1; i < 120; i++)
      add_triangle_at(chain, ldexpf(1, i), 0, 0, ldexpf(0.01f, i));
   build_untraced(new_structure(gpu, &chain, 1, 0), false);

   const uint64_t levels = (gpu->counters.walkers - 7) / 2;
   assert_int_equal(levels, GRL_SAH_LEVELS + 1);
}

/* Equal chunks end at about the same time, so any may be the last to add its sums. */
static void
groups_that_finish_a_task_together(struct gpu *gpu)
{
   struct geometry *boxes = random_aabbs(gpu, 3 * GRL_CHUNK_LEAVES);

   for (unsigned i = 0; i < 4; i++)
      build_untraced(new_structure(gpu, &boxes, 1, 0), false);
}

/* The structure has exactly its queried size, with guard bytes after it. */
static void
clusters_that_need_many_nodes(struct gpu *gpu)
{
   const uint32_t cluster_sizes[] = {2, 7}, counts[] = {14, 500, 1400};

   for (unsigned i = 0; i < ARRAY_SIZE(cluster_sizes) * ARRAY_SIZE(counts); i++) {
      const uint32_t cluster_size = cluster_sizes[i % 2];
      struct geometry *clusters = new_triangles(gpu);

      for (uint32_t j = 0; j < counts[i / 2]; j++) {
         const uint32_t cluster = j / cluster_size, x = cluster % 9, y = cluster / 9 % 9,
                        z = cluster / 81;
         add_triangle_at(clusters, (float)(1000 * x + j % cluster_size), 1000.0f * (float)y,
                         1000.0f * (float)z, 0.5f);
      }
      build_geometry(clusters, (i + gpu->seed) % 2 ? UPDATABLE : 0);
   }
}

static struct geometry *
huge_and_unit_triangles(struct gpu *gpu)
{
   struct geometry *scene = new_triangles(gpu);

   add_triangle_at(scene, 0, 0, 0, 1);
   add_triangle_at(scene, 1e19f, 1e19f, 1e19f, 1e19f);
   add_triangle_at(scene, 1e38f, 1e38f, 1e38f, 1e37f);
   return scene;
}

static void
huge_beside_unit(struct gpu *gpu)
{
   expect_all_reachable(build_alone_and_in_a_crowd(huge_and_unit_triangles(gpu), 0), 0);
}

/* Overflowed areas, or a grid stretched over the whole scene, would scatter it. */
static void
a_crowd_beside_huge_triangles(struct gpu *gpu)
{
   for (uint32_t count = 400; count <= CROWD; count += CROWD - 400) {
      struct geometry *const both[] = {huge_and_unit_triangles(gpu), random_soup(gpu, count)};
      const double beside = blocks_fetched(build(new_structure(gpu, both, 2, 0)));
      const double alone = blocks_fetched(build_geometry(both[1], 0));

      expect(beside < 2 * alone, "a ray through %u triangles fetches %.1f blocks, not %.1f", count,
             beside, alone);
   }
}

static void
infinite_coordinates(struct gpu *gpu)
{
   struct geometry *soup = random_soup(gpu, 20);

   for (unsigned i = 0; i < 6; i++)
      corner_at(soup, 2 * i, i % 3)[i / 2] = i % 2 ? INFINITY : -INFINITY;

   assert_int_equal(build_alone_and_in_a_crowd(soup, 0)->validation.primitives, 14 + CROWD);
   update(build_geometry(soup, UPDATABLE));
}

static void
wider_than_the_format(struct gpu *gpu)
{
   struct geometry *scene = new_triangles(gpu);

   add_triangle_at(scene, 0, 0, 0, 1);
   add_triangle_at(scene, 3e38f, 0, 0, 1e37f);
   add_triangle_at(scene, -3.3e38f, -3.3e38f, 0, 1e37f);
   add_triangle_at(scene, 0, 0, 0, 1);
   corner_at(scene, 3, 0)[2] = FLT_MAX;
   corner_at(scene, 3, 1)[2] = -FLT_MAX;

   expect_reachable(build_geometry(scene, 0), 0, 0);

   struct structure *structure = build_alone_and_in_a_crowd(scene, UPDATABLE);
   update(structure);
   expect_reachable(structure, 0, 0);
   expect_all_reachable(structure, 1);
}

static struct geometry *
scaled_soup(struct gpu *gpu, uint32_t count, float x, float y, float z)
{
   struct geometry *soup = random_soup(gpu, count);

   util_dynarray_foreach(&soup->vertices, struct point, vertex)
      *vertex = (struct point){{vertex->x[0] * x, vertex->x[1] * y, vertex->x[2] * z}};
   return soup;
}

static void
flat_and_denormal_extents(struct gpu *gpu)
{
   const float scales[][3] = {{1, 1, 0}, {0, 1, 1}, {1, 1e-40f, 1}, {1, 0, 0}, {0, 0, 0}};

   for (unsigned i = 0; i < ARRAY_SIZE(scales); i++) {
      build_geometry(scaled_soup(gpu, 8, scales[i][0], scales[i][1], scales[i][2]), UPDATABLE);
      build_geometry(scaled_soup(gpu, CROWD, scales[i][0], scales[i][1], scales[i][2]), 0);
   }
}

/* No ray can be promised a hit where a GPU may flush every coordinate to 0. */
static void
all_denormal(struct gpu *gpu)
{
   for (uint32_t count = 8; count <= CROWD; count += CROWD - 8) {
      struct geometry *soup = scaled_soup(gpu, count, 1e-40f, 1e-40f, 1e-40f);
      struct structure *structure = new_structure(gpu, &soup, 1, 0);
      const struct grl_build job = prepare_build(structure);

      record_builds(gpu, &job, 1);
      gpu_run(gpu);
      expect_valid(structure);
   }
}

static void
coincident_points(struct gpu *gpu)
{
   struct geometry *points = new_triangles(gpu);

   for (unsigned i = 0; i < 8; i++)
      add_triangle_at(points, 0.3f, 0.7f, 0.1f, 0);
   assert_int_equal(build_alone_and_in_a_crowd(points, 0)->validation.primitives, 8 + CROWD);
}

/* An absolute epsilon anywhere would make a small scene's tree worse. */
static void
tiny_edges(struct gpu *gpu)
{
   const float scales[] = {0x1p-8f, 0x1p-30f, 0x1p-80f, 0x1p80f};
   struct geometry *unit = random_soup(gpu, CROWD);
   const double cost = build_geometry(unit, 0)->validation.cost;

   for (unsigned i = 0; i < ARRAY_SIZE(scales); i++) {
      struct geometry *scaled = random_soup(gpu, CROWD);

      for (uint32_t j = 0; j < 3 * vertex_count(unit); j++)
         vertex_at(scaled, j / 3)[j % 3] = vertex_at(unit, j / 3)[j % 3] * scales[i];

      const struct structure *structure = build_geometry(scaled, 0);
      expect(structure->validation.cost < 1.05 * cost, "scaled by %g, the cost is %g, not %g",
             scales[i], structure->validation.cost, cost);
   }

   struct geometry *specks = new_triangles(gpu);
   for (unsigned i = 0; i < 50; i++)
      add_triangle_at(specks, 3e-4f * (float)i, 0, 0, 2e-4f);
   expect_all_reachable(build_alone_and_in_a_crowd(specks, 0), 0);
}

static void
index_beyond_max_vertex(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, 40);

   sheet->max_vertex = 2;
   expect_all_reachable(build_alone_and_in_a_crowd(sheet, 0), 0);
}

const struct test hard_input_tests[] = {
   TEST(every_count_to_13, EVERY_SEED),
   TEST(every_count_to_13_on_the_large_path, EACH_BUILDER),
   TEST(tiers_of_single_triangles, EVERY_SEED),
   TEST(tiers_of_pairs, EVERY_SEED),
   TEST(tier_of_the_collapse, EACH_BUILDER),
   TEST(nan_in_one_vertex, EVERY_SEED),
   TEST(nearly_all_triangles_nan, EVERY_SEED),
   TEST(copies_of_one_triangle, EVERY_SEED),
   TEST(copies_of_one_triangle_65537, EACH_BUILDER),
   TEST(exponential_sizes, EVERY_SEED),
   TEST(exponential_clusters, EVERY_SEED),
   TEST(a_chain_that_outlasts_the_levels, ONE_BUILDER),
   TEST(groups_that_finish_a_task_together, ONE_BUILDER),
   TEST(clusters_that_need_many_nodes, EVERY_SEED),
   TEST(huge_beside_unit, EVERY_SEED),
   TEST(a_crowd_beside_huge_triangles, EVERY_SEED),
   TEST(infinite_coordinates, EVERY_SEED),
   TEST(wider_than_the_format, EVERY_SEED),
   TEST(flat_and_denormal_extents, EVERY_SEED),
   TEST(all_denormal, EVERY_SEED),
   TEST(coincident_points, EVERY_SEED),
   TEST(tiny_edges, EVERY_SEED),
   TEST(index_beyond_max_vertex, EVERY_SEED),
   {0},
};
