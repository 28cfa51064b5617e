/* SPDX-License-Identifier: MIT */

/* Rays that have slipped through other trees. */

#include "harness/suite.h"

#define GRID_SIDE 20

/* Unit squares at z = 0, whose edges are also the planes of their boxes. */
static struct structure *
build_grid(struct gpu *gpu)
{
   struct geometry *grid = new_triangles(gpu);
   const uint32_t row = GRID_SIDE + 1;

   for (uint32_t y = 0; y < row; y++) {
      for (uint32_t x = 0; x < row; x++) {
         const uint32_t last = add_vertex(grid, (float)x, (float)y, 0);
         if (x && y) {
            add_corners(grid, last - row - 1, last - row, last);
            add_corners(grid, last - row - 1, last, last - 1);
         }
      }
   }
   return build_geometry(grid, 0);
}

static void
expect_hit_through(const struct structure *structure, const double point[3])
{
   struct gpu *gpu = structure->gpu;
   const double dx = random_between(gpu, -0.02f, 0.02f), dy = random_between(gpu, -0.02f, 0.02f);
   const struct host_ray ray = ray_from(point[0] - dx, point[1] - dy, point[2] - 1, dx, dy, 1);

   expect(trace(structure, &ray).found, "a crack at (%.17g, %.17g, %.17g)", point[0], point[1],
          point[2]);
}

static void
along_shared_edges(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, 2 * 19 * 19);
   const struct structure *structure = build_geometry(sheet, 0);

   for (unsigned i = 0; i < 5000; i++) {
      const uint32_t triangle = random_below(gpu, sheet->count), corner = random_below(gpu, 3);
      const float *a = corner_at(sheet, triangle, corner);
      const float *b = corner_at(sheet, triangle, (corner + 1) % 3);
      const double along = random_below(gpu, 8) / 8.0;
      double point[3];

      for (unsigned axis = 0; axis < 3; axis++)
         point[axis] = a[axis] + along * ((double)b[axis] - a[axis]);

      /* The sheet has a rim, and its last rows are not whole. */
      if (point[0] > 0.1 && point[0] < 0.9 && point[1] > 0.1 && point[1] < 0.8)
         expect_hit_through(structure, point);
   }
}

static void
through_the_hub_of_a_fan(struct gpu *gpu)
{
   for (uint32_t count = 7; count <= CROWD; count += CROWD - 7) {
      struct geometry *fan = new_triangles(gpu);
      const double hub[3] = {0.1f, -0.3f, 0.7f};

      add_vertex(fan, hub[0], hub[1], hub[2]);
      for (uint32_t i = 0; i < count; i++) {
         add_vertex(fan, cos(2 * M_PI * i / count), sin(2 * M_PI * i / count), 0);
         add_corners(fan, 0, 1 + i, 1 + (i + 1) % count);
      }

      const struct structure *structure = build_geometry(fan, 0);
      for (unsigned i = 0; i < 100; i++)
         expect_hit_through(structure, hub);
   }
}

static void
along_the_axes(struct gpu *gpu)
{
   const struct structure *structure = build_grid(gpu);
   const struct host_memory memory = gpu_memory(gpu);
   struct host_tracer straight = {&memory}, negative = {&memory}, tilted = {&memory};

   /* Every second ray starts on a plane of some box, in x, in y or in both. */
   for (unsigned i = 0; i <= 2 * GRID_SIDE; i++) {
      for (unsigned j = 0; j <= 2 * GRID_SIDE; j++) {
         const double x = i / 2.0, y = j / 2.0;
         const struct host_ray rays[] = {
            ray_from(x, y, -1, 0.0, 0, 1),
            ray_from(x, y, -1, -0.0, 0, 1),
            ray_from(x - 0.25, y - 0.125, -1, 0.25, 0.125, 1),
            ray_from(x, y, 0, 0, 0, 1),
         };
         const struct host_hit hit = host_trace(&straight, structure->address, &rays[0]);
         const struct host_hit same = host_trace(&negative, structure->address, &rays[1]);

         expect(hit.found && hit.t == 1, "no hit at (%g, %g)", x, y);
         assert_true(same.found && same.t == 1 && same.primitive == hit.primitive);
         assert_true(host_trace(&tilted, structure->address, &rays[2]).found);
         assert_true(trace(structure, &rays[3]).found);
      }
   }
   assert_int_equal(negative.blocks_fetched, straight.blocks_fetched);
   assert_in_range(straight.blocks_fetched, 1, tilted.blocks_fetched * 5 / 4);
}

const struct test ray_tests[] = {
   TEST(along_shared_edges, EVERY_SEED),
   TEST(through_the_hub_of_a_fan, EVERY_SEED),
   TEST(along_the_axes, EVERY_SEED),
   {0},
};
