/* SPDX-License-Identifier: MIT */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/frame.h"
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

static void
a_piece_is_the_nearest_triangles_with_only_their_vertices(UNUSED void **state)
{
   struct mesh grid = grid_of_meshes(&tetrahedron, 3);
   for (uint32_t count = 1; count <= grid.triangle_count; count++) {
      struct mesh piece = mesh_piece(&grid, 16, count);
      assert_int_equal(piece.triangle_count, count);

      /* Three triangles of the middle copy start at one corner. */
      if (count == 3) {
         assert_int_equal(piece.vertex_count, 4);
         assert_memory_equal(piece.vertices[0], grid.vertices[16], sizeof(float[3]));
      } else if (count == grid.triangle_count) {
         assert_int_equal(piece.vertex_count, grid.vertex_count);
         assert_float_equal(six_times_volume(&piece), 9, 1e-4);
      }
      mesh_finish(&piece);
   }
   mesh_finish(&grid);
}

/* A log-uniform sample's geometric mean is that of its ends. */
static void
check_sizes(const struct frame_piece *pieces, uint32_t count, uint32_t least, uint32_t most,
            uint32_t most_geometries)
{
   double logs = 0, geometry_logs = 0;
   for (uint32_t i = 0; i < count; i++) {
      assert_in_range(pieces[i].triangle_count, least, most);
      assert_in_range(pieces[i].geometry_count, 1, most_geometries);
      logs += log(pieces[i].triangle_count);
      geometry_logs += log(pieces[i].geometry_count);
   }
   assert_float_equal(logs / count, log((double)least * most) / 2, 0.15);
   assert_float_equal(geometry_logs / count, log(most_geometries) / 2, 0.25);
}

static void
a_frame_has_the_documented_sizes(UNUSED void **state)
{
   struct mesh grid = grid_of_meshes(&tetrahedron, 112);
   struct frame frame = frame_create(&grid, 1);

   assert_int_equal(frame.updates, 400);
   assert_int_equal(frame.builds, 40);
   assert_int_equal(frame.instances, 20000);
   check_sizes(frame.pieces, 400, 500, 20000, 1);
   check_sizes(frame.pieces + 400, 40, 100, 50000, 64);
   check_sizes(frame.pieces + 440, 40, 100, 50000, 64);
   frame_finish(&frame);
   mesh_finish(&grid);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(subdividing_keeps_the_shape_and_shares_midpoints),
      cmocka_unit_test(copies_on_a_grid_stand_apart),
      cmocka_unit_test(a_piece_is_the_nearest_triangles_with_only_their_vertices),
      cmocka_unit_test(a_frame_has_the_documented_sizes),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
