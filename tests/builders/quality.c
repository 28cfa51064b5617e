/* SPDX-License-Identifier: MIT */

#include "harness/suite.h"
#include "mesh/mesh.h"

/* By level-zero-raytracing-support 1.2.0, Intel's host builder for this format. */
#define INTELS_COST_OF_THE_BUNNY 15.564

static struct geometry *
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

static void
the_bunny(struct gpu *gpu)
{
   const bool fast = gpu->builder & VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
   struct structure *structure = build_geometry(load_bunny(gpu), UPDATABLE);
   const double cost = structure->validation.cost;

   compare_hits(structure, EMBREE, 20000);
   expect(cost <= (fast ? 1.25 : 1.10) * INTELS_COST_OF_THE_BUNNY, "the cost is %.3f", cost);

   update(structure);
   print_message("cost %.3f, and %.3f after an update\n", cost, structure->validation.cost);
   assert_float_equal(structure->validation.cost, cost, 0.01 * cost);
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
   TEST(cost_is_what_rays_fetch, ONCE),
   {0},
};
