/* SPDX-License-Identifier: MIT */

#include "harness/suite.h"

/* A loss of this much fails; so does a gain, until the figure is brought up to date. */
static void
expect_cost(const struct structure *structure, double expected)
{
   const double cost = structure->validation.cost;
   expect(fabs(cost - expected) <= 0.02 * expected, "the cost is %.3f, not %.3f", cost, expected);
}

/* Intel's host builder for this format, level-zero-raytracing-support 1.2.0, gives 15.564. */
static void
the_bunny(struct gpu *gpu)
{
   static const double costs[BUILDERS] = {[SAH] = 14.68, [FAST] = 15.52, [BEST] = 13.81};
   struct structure *structure = build_geometry(load_bunny(gpu), UPDATABLE);
   const double cost = structure->validation.cost;

   compare_hits(structure, EMBREE, 20000);
   expect_cost(structure, costs[gpu->builder]);

   update(structure);
   assert_float_equal(structure->validation.cost, cost, 0.01 * cost);
}

/* Beams that cross a room off its axes, among small things. */
static void
long_thin_triangles(struct gpu *gpu)
{
   static const double costs[BUILDERS] = {[SAH] = 59.98, [FAST] = 62.79, [BEST] = 41.46};

   memcpy(gpu->random_state, (unsigned short[]){1, 2, 3}, sizeof(gpu->random_state));
   struct geometry *room = random_soup(gpu, 4000);
   add_beams(room, 100);
   expect_cost(build_geometry(room, 0), costs[gpu->builder]);
}

/* The validator's cost is a sum of areas. This counts what random rays fetch. */
static void
cost_is_what_rays_fetch(struct gpu *gpu)
{
   struct geometry *soup = random_soup(gpu, CROWD);

   add_triangle_at(soup, 0, 0, 0, 0);
   add_triangle_at(soup, 1, 1, 1, 0);

   const struct structure *structure = build_geometry(soup, 0);
   const double cost = structure->validation.cost;
   assert_float_equal(blocks_fetched(structure), cost, 0.05 * cost);
}

const struct test quality_tests[] = {
   TEST(the_bunny, EACH_BUILDER),
   TEST(long_thin_triangles, EACH_BUILDER),
   TEST(cost_is_what_rays_fetch, ONCE),
   {0},
};
