/* SPDX-License-Identifier: MIT */

/* Finds the boxes of the pieces into which quads are cut.
 *
 * A quad's pieces are halved again and again, across the longest side of the box
 * of what is left of it. Each piece follows only its own half, so it needs no stack.
 */

#pragma once

#include "draft.h"
#include "quad.h"

ASSERT_GROUP(GRL_PIECE_GROUP);

/* A triangle in a box has nine corners at most, but rounding can add some. */
#define MAX_CORNERS 10

/* A cut moves a corner by a few roundings of the quad's size. This covers eight cuts. */
#define ROUNDING_OF_CUTS 0x1p-17f
_Static_assert(GRL_MAX_PIECES <= 1 << 8, "the margin must cover the rounding of all cuts");

/* For each thread, what is left of two triangles, and room for the next cut's result. */
struct polygons {
   float corners[3][MAX_CORNERS][GRL_PIECE_GROUP][3];
};
ASSERT_LOCAL(sizeof(struct polygons));

struct polygon {
   uint row;
   uint count;
};

INLINE local float *
corner_at(local struct polygons *all, uint row, uint corner)
{
   return all->corners[row][corner][local_id()];
}

/* Keeps the part on one side of a plane, or all if that part has too many corners. */
INLINE struct polygon
cut(local struct polygons *all, struct polygon polygon, uint free_row, uint axis, float plane,
    float side)
{
   uint count = 0;
   float3 from = vload3(0, corner_at(all, polygon.row, max(polygon.count, 1u) - 1));
   for (uint i = 0; i < polygon.count; i++) {
      const float3 to = vload3(0, corner_at(all, polygon.row, i));
      const float before = side * (component(from, axis) - plane);
      const float after = side * (component(to, axis) - plane);
      if (fmin(before, after) < 0.0f && fmax(before, after) > 0.0f) {
         const float3 crossing = from + (to - from) * clamp(before / (before - after), 0.0f, 1.0f);
         vstore3(crossing, 0, corner_at(all, free_row, min(count++, MAX_CORNERS - 1u)));
      }
      if (after >= 0.0f)
         vstore3(to, 0, corner_at(all, free_row, min(count++, MAX_CORNERS - 1u)));
      from = to;
   }
   polygon.row = count <= MAX_CORNERS ? free_row : polygon.row;
   polygon.count = count <= MAX_CORNERS ? count : polygon.count;
   return polygon;
}

INLINE struct box
box_of_both(local struct polygons *all, struct polygon a, struct polygon b)
{
   struct box box = empty_box();
   for (uint i = 0; i < a.count + b.count; i++) {
      const float3 corner =
         vload3(0, corner_at(all, i < a.count ? a.row : b.row, i < a.count ? i : i - a.count));
      box = box_union(box, point_box(corner));
   }
   return box;
}

/* Of the triangles in the first two rows. */
INLINE struct box
piece_box(local struct polygons *all, uint index, uint count)
{
   struct polygon a, b;
   a.row = 0;
   b.row = 1;
   a.count = b.count = 3;
   while (count > 1) {
      const struct box box = box_of_both(all, a, b);
      const float3 extent = box_extent(box);
      const uint axis = largest_axis(extent);
      const uint below = count / 2;
      const float plane = fmin(component(box.lower, axis) + largest(extent) * below / count,
                               component(box.upper, axis));
      const float side = index < below ? -1.0f : 1.0f;
      count = index < below ? below : count - below;
      index -= index < below ? 0 : below;

      a = cut(all, a, 3 - a.row - b.row, axis, plane, side);
      b = cut(all, b, 3 - a.row - b.row, axis, plane, side);
   }
   return box_of_both(all, a, b);
}

/* Corners are measured from the draft's least one, so that their rounding goes by its size.
 * A single triangle's second one is a point at its first vertex.
 */
INLINE void
load_triangles(job_ref job, local struct polygons *all, const global struct grl_leaf *draft)
{
   const uint2 names = *(const global uint2 *)&draft->primitive;
   const uint pair = delta_and_corners(job, names);
   const struct input input = open_input(&job->geometries[leaf_geometry(names)]);
   const struct quad quad = read_quad(input, quad_indices(input, leaf_primitive(names), pair));
   const float3 origin = vload3(0, draft->lower);

   for (uint i = 0; i < 4; i++)
      vstore3(quad.vertices[i] - origin, 0, corner_at(all, 0, i));
   for (uint i = 0; i < 3; i++) {
      const uint vertex = pair >> (GRL_QUAD_CORNERS_SHIFT + 2 * i) & 3;
      vstore3(vload3(0, corner_at(all, 0, vertex)), 0, corner_at(all, 1, i));
   }
}

/* For one of the first GRL_PIECE_GROUP threads of a group. */
INLINE void
cut_piece(job_ref job, local struct polygons *all, uint index)
{
   const struct piece piece = pieces(job)[index];
   load_triangles(job, all, &drafts(job)[piece.draft]);
   const struct box part = piece_box(all, piece.index, piece.count);

   const struct leaf draft = load_leaf(&drafts(job)[piece.draft]);
   const uint2 names = draft.tail.zw;
   const struct box whole = leaf_box(draft);
   const float3 margin =
      ROUNDING_OF_CUTS * width_of(whole) + 2 * FLT_EPSILON * fmax(-whole.lower, whole.upper);
   const struct box box = box_intersection(
      whole, box_of(whole.lower + part.lower - margin, whole.lower + part.upper + margin));
   store_leaf(&job->leaves[piece.leaf],
              make_leaf(box, leaf_geometry(names), leaf_primitive(names), leaf_pair(names)));
}
