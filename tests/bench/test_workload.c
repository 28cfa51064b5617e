/* SPDX-License-Identifier: MIT */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/workload.h"
#include "util/macros.h"

static const struct mesh tetrahedron = {
   .vertices = (float[][3]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
   .triangles = (uint32_t[][3]){{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}},
   .vertex_count = 4,
   .triangle_count = 4,
   .indexed = true,
};

/* Right only for a closed mesh whose triangles all face outwards. */
static double
six_times_volume(const struct mesh *mesh)
{
   double sum = 0;
   for (uint32_t i = 0; i < mesh->triangle_count; i++) {
      const float *a = mesh->vertices[mesh->triangles[i][0]];
      const float *b = mesh->vertices[mesh->triangles[i][1]];
      const float *c = mesh->vertices[mesh->triangles[i][2]];
      for (unsigned x = 0, y = 1, z = 2; x < 3; x++, y = z, z = (z + 1) % 3)
         sum += (double)a[x] * ((double)b[y] * c[z] - (double)b[z] * c[y]);
   }
   return sum;
}

static void
subdividing_keeps_the_shape_and_shares_midpoints(UNUSED void **state)
{
   struct mesh finer = subdivided_mesh(&tetrahedron);
   assert_int_equal(finer.triangle_count, 16);
   assert_int_equal(finer.vertex_count, 4 + 6);
   assert_float_equal(six_times_volume(&finer), 1, 1e-6);
   mesh_finish(&finer);
}

static void
copies_on_a_grid_stand_apart(UNUSED void **state)
{
   struct mesh grid = grid_of_meshes(&tetrahedron, 3);
   assert_int_equal(grid.triangle_count, 36);
   assert_float_equal(six_times_volume(&grid), 9, 1e-4);

   for (unsigned axis = 0; axis < 3; axis++) {
      float lower, upper;
      mesh_span(&grid, axis, &lower, &upper);
      assert_true(axis == 1 ? upper - lower == 1 : upper - lower > 3);
   }
   mesh_finish(&grid);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(subdividing_keeps_the_shape_and_shares_midpoints),
      cmocka_unit_test(copies_on_a_grid_stand_apart),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
