/* SPDX-License-Identifier: MIT */

/* Detail in a wide scene. Cost, which is by area, does not show what rays at it fetch. */

#include "harness/suite.h"

#define DETAIL 5000

/* A triangle, or an instance of one, of this size. */
static void
add_thing(struct geometry *geometry, struct structure *model, const float place[3], float size)
{
   if (model) {
      add_instance(geometry, model,
                   (VkTransformMatrixKHR){
                      {{size, 0, 0, place[0]}, {0, size, 0, place[1]}, {0, 0, size, place[2]}}});
   } else {
      add_triangle_at(geometry, place[0], place[1], place[2], size);
   }
}

/* On a sphere about a point of the x axis. */
static void
add_ball(struct geometry *geometry, struct structure *model, uint32_t count, float x, float radius)
{
   for (uint32_t i = 0; i < count; i++) {
      const float z = 1 - (2 * i + 1.0f) / count, ring = radius * sqrtf(1 - z * z);
      const float place[3] = {x + ring * cosf(2.39996f * i), ring * sinf(2.39996f * i), radius * z};
      add_thing(geometry, model, place, 5 * radius / sqrtf(count));
   }
}

/* Under the detail, and out of its rays' way. */
static void
add_ground(struct geometry *geometry, struct structure *model, float width)
{
   for (uint32_t i = 0; i < DETAIL; i++) {
      const float place[3] = {random_between(geometry->gpu, -width, width), -5 - 0.04f * width,
                              random_between(geometry->gpu, -width, width)};
      add_thing(geometry, model, place, 0.02f * width);
   }
}

struct surroundings {
   float grounds[2];
   unsigned outliers;
   unsigned other_details;
};

static double
blocks_at_detail(struct gpu *gpu, struct structure *model, const struct surroundings *around)
{
   struct geometry *scene =
      new_geometry(gpu, model ? VK_GEOMETRY_TYPE_INSTANCES_KHR : VK_GEOMETRY_TYPE_TRIANGLES_KHR);

   add_ball(scene, model, DETAIL, 0, 1);
   for (unsigned i = 0; i < ARRAY_SIZE(around->grounds) && around->grounds[i]; i++)
      add_ground(scene, model, around->grounds[i]);
   for (unsigned i = 1; i <= around->outliers; i++)
      add_thing(scene, model, (float[]){powf(-100, i + 3), powf(90, i + 3), powf(80, i + 3)}, 1e6f);
   for (unsigned i = 1; i <= around->other_details; i++)
      add_ball(scene, model, 400, i * 1e4f, 1);
   shuffle(scene);
   return blocks_of_aimed_rays(build_geometry(scene, 0), 1, 0xff);
}

static void
expect_no_cliff(struct gpu *gpu, struct structure *model)
{
   static const struct surroundings scenes[] = {
      {.outliers = 1},           {.grounds = {150}},
      {.grounds = {1e3f}},       {.grounds = {1e5f}, .outliers = 1},
      {.grounds = {1e3f, 1e6f}}, {.grounds = {300, 1e5f}, .outliers = 2},
      {.other_details = 12},
   };
   const double alone = blocks_at_detail(gpu, model, &(struct surroundings){0});

   for (unsigned i = 0; i < ARRAY_SIZE(scenes); i++) {
      const double blocks = blocks_at_detail(gpu, model, &scenes[i]);
      print_message("scene %u: %.1f blocks a ray, and %.1f alone\n", i, blocks, alone);
      expect(blocks <= 1.35 * alone + 4, "that is a cliff");
   }
}

static void
triangles_at_many_scales(struct gpu *gpu)
{
   expect_no_cliff(gpu, NULL);
}

static void
instances_at_many_scales(struct gpu *gpu)
{
   struct geometry *one = new_triangles(gpu);

   add_triangle_at(one, 0, 0, 0, 1);
   expect_no_cliff(gpu, build_geometry(one, 0));
}

/* Each of the three wider scales costs a ray one node, and there is little else to pay. */
static void
a_detail_stays_high_in_the_tree(struct gpu *gpu)
{
   const struct surroundings wide = {.grounds = {300, 1e5f}, .outliers = 2};
   const double alone = blocks_at_detail(gpu, NULL, &(struct surroundings){0});
   const double blocks = blocks_at_detail(gpu, NULL, &wide);

   expect(blocks <= alone + 6.5, "%.1f blocks a ray, and %.1f alone", blocks, alone);
}

/* Every level of such a scene would have a seal, and every tie another within it. */
static void
scales_without_end(struct gpu *gpu)
{
   struct geometry *scene = new_triangles(gpu);

   for (int exponent = -100; exponent <= 100; exponent += 7)
      add_ball(scene, NULL, exponent == -100 ? CROWD : 2, 0, ldexpf(1, exponent));
   shuffle(scene);
   build_geometry(scene, gpu->seed % 2 ? UPDATABLE : 0);
}

/* Having no extent, all their nodes are tiny beside their own grids. */
static void
points_are_no_detail(struct gpu *gpu)
{
   for (unsigned inactive = 0; inactive < 2; inactive++) {
      struct geometry *points = new_triangles(gpu);

      while (points->count < 1000)
         add_triangle_at(points, inactive ? NAN : 1, 2, 3, 0);
      const struct structure *structure =
         build_untraced(new_structure(gpu, &points, 1, UPDATABLE), false);
      assert_in_range(structure->validation.depth, 4, 9);
   }
}

const struct test scale_tests[] = {
   TEST(triangles_at_many_scales, EACH_BUILDER),
   TEST(instances_at_many_scales, EACH_BUILDER),
   TEST(a_detail_stays_high_in_the_tree, EACH_BUILDER),
   TEST(scales_without_end, EVERY_SEED),
   TEST(points_are_no_detail, EACH_BUILDER),
   {0},
};
