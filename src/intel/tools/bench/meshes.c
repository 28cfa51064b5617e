/* SPDX-License-Identifier: MIT */

#include "meshes.h"

#include <math.h>
#include <string.h>

#include "util/hash_table.h"
#include "util/u_math.h"

#include "base/fail.h"

/* In units of the mesh's size. */
#define GRID_PITCH 1.1f

void
mesh_span(const struct mesh *mesh, unsigned axis, float *lower, float *upper)
{
   *lower = INFINITY;
   *upper = -INFINITY;
   for (uint32_t i = 0; i < mesh->vertex_count; i++) {
      *lower = fminf(*lower, mesh->vertices[i][axis]);
      *upper = fmaxf(*upper, mesh->vertices[i][axis]);
   }
}

float
mesh_extent(const struct mesh *mesh, unsigned axis)
{
   float lower, upper;
   mesh_span(mesh, axis, &lower, &upper);
   return isfinite(upper - lower) ? upper - lower : 1;
}

/* Of one part. The caller writes the triangles, and adds the vertices. */
static struct mesh
allocate_one_part(size_t most_vertices, size_t triangle_count)
{
   struct mesh mesh = mesh_allocate(most_vertices, triangle_count, 1);

   mesh.triangle_count = mesh.parts->triangle_count = triangle_count;
   mesh.part_count = 1;
   return mesh;
}

static uint32_t
get_midpoint(struct mesh *mesh, struct hash_table_u64 *midpoints, uint32_t a, uint32_t b)
{
   const uint64_t edge = (uint64_t)MIN2(a, b) << 32 | MAX2(a, b);
   float(*midpoint)[3] = _mesa_hash_table_u64_search(midpoints, edge);
   if (!midpoint) {
      midpoint = &mesh->vertices[mesh->vertex_count++];
      for (unsigned axis = 0; axis < 3; axis++)
         (*midpoint)[axis] = (mesh->vertices[a][axis] + mesh->vertices[b][axis]) / 2;
      _mesa_hash_table_u64_insert(midpoints, edge, midpoint);
   }
   return midpoint - mesh->vertices;
}

struct mesh
subdivided_mesh(const struct mesh *mesh)
{
   const size_t count = mesh->triangle_count;
   struct mesh finer = allocate_one_part(mesh->vertex_count + 3 * count, 4 * count);
   memcpy(finer.vertices, mesh->vertices, mesh->vertex_count * sizeof(*mesh->vertices));
   finer.vertex_count = mesh->vertex_count;

   struct hash_table_u64 *midpoints = allocated(_mesa_hash_table_u64_create(NULL));
   for (size_t i = 0; i < count; i++) {
      const uint32_t a = mesh->triangles[i][0], b = mesh->triangles[i][1],
                     c = mesh->triangles[i][2];
      const uint32_t ab = get_midpoint(&finer, midpoints, a, b);
      const uint32_t bc = get_midpoint(&finer, midpoints, b, c);
      const uint32_t ca = get_midpoint(&finer, midpoints, c, a);
      const uint32_t four[4][3] = {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}};
      memcpy(&finer.triangles[4 * i], four, sizeof(four));
   }
   _mesa_hash_table_u64_destroy(midpoints);
   return finer;
}

/* The bits of a squared distance, which order as it does, with NaNs last. */
static uint32_t
distance_bits(const float a[3], const float b[3])
{
   const float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
   return fui(fabsf(x * x + y * y + z * z));
}

/* The value at a place in sorted order. The place becomes that among its equals. */
static uint32_t
select_value(const uint32_t *values, uint32_t count, uint32_t *place)
{
   uint32_t prefix = 0;
   for (int shift = 24; shift >= 0; shift -= 8) {
      uint32_t counts[256] = {0}, byte = 0;
      for (uint32_t i = 0; i < count; i++) {
         if (values[i] >> shift >> 8 == prefix)
            counts[values[i] >> shift & 0xff]++;
      }
      while (*place >= counts[byte])
         *place -= counts[byte++];
      prefix = prefix << 8 | byte;
   }
   return prefix;
}

struct mesh
mesh_piece(const struct mesh *mesh, uint32_t centre, uint32_t count)
{
   uint32_t *distances = ALLOCATE(uint32_t, mesh->triangle_count);
   for (uint32_t i = 0; i < mesh->triangle_count; i++) {
      distances[i] = distance_bits(mesh->vertices[mesh->triangles[i][0]],
                                   mesh->vertices[mesh->triangles[centre][0]]);
   }
   uint32_t last_at_rim = count - 1, at_rim = 0;
   const uint32_t rim = select_value(distances, mesh->triangle_count, &last_at_rim);

   struct mesh piece = allocate_one_part(3 * (size_t)count, count);
   uint32_t(*triangle)[3] = piece.triangles;
   uint32_t *numbers = ALLOCATE(uint32_t, mesh->vertex_count); /* in the piece, from 1 */
   for (uint32_t i = 0; i < mesh->triangle_count; i++) {
      if (distances[i] > rim || (distances[i] == rim && at_rim++ > last_at_rim))
         continue;
      for (unsigned corner = 0; corner < 3; corner++) {
         const uint32_t vertex = mesh->triangles[i][corner];
         if (!numbers[vertex]) {
            memcpy(piece.vertices[piece.vertex_count], mesh->vertices[vertex], sizeof(float[3]));
            numbers[vertex] = ++piece.vertex_count;
         }
         (*triangle)[corner] = numbers[vertex] - 1;
      }
      triangle++;
   }
   free(numbers);
   free(distances);
   return piece;
}

struct mesh
grid_of_meshes(const struct mesh *mesh, uint32_t side)
{
   const size_t copies = (size_t)side * side;
   const float pitch_x = GRID_PITCH * mesh_extent(mesh, 0);
   const float pitch_z = GRID_PITCH * mesh_extent(mesh, 2);
   struct mesh grid = allocate_one_part(copies * mesh->vertex_count, copies * mesh->triangle_count);

   uint32_t(*triangle)[3] = grid.triangles;
   for (uint32_t copy = 0; copy < copies; copy++) {
      for (uint32_t i = 0; i < mesh->triangle_count; i++, triangle++) {
         for (unsigned corner = 0; corner < 3; corner++)
            (*triangle)[corner] = grid.vertex_count + mesh->triangles[i][corner];
      }

      const uint32_t column = copy % side, row = copy / side;
      for (uint32_t i = 0; i < mesh->vertex_count; i++) {
         float *vertex = grid.vertices[grid.vertex_count++];
         vertex[0] = mesh->vertices[i][0] + pitch_x * (float)column;
         vertex[1] = mesh->vertices[i][1];
         vertex[2] = mesh->vertices[i][2] + pitch_z * (float)row;
      }
   }
   return grid;
}
