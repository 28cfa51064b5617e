/* SPDX-License-Identifier: MIT */

/* In a split structure, a ray must find each point of a triangle in one of its leaves. */

#include <stdlib.h>

#include "validator.h"

/* Boxes are parallel to the axes, so what they leave of a triangle has nine sides at most. */
#define MAX_CORNERS 16

/* For each piece, how many parts of a triangle may be looked at. Builds need about three. */
#define PARTS_A_PIECE 64

/* A quad's first triangle, packed as its second is. */
#define FIRST_CORNERS (0 | 1 << 2 | 2 << 4)

struct polygon {
   unsigned count;
   double corners[MAX_CORNERS][3];
};

struct cover {
   const struct piece *pieces[GRL_MAX_PIECES];
   unsigned parts_left;
   double gap[3];
};

/* What lies strictly beyond a plane (side 1 or -1), with its edge; or the rest. */
static struct polygon
part_of(const struct polygon *polygon, unsigned axis, double plane, double side, bool beyond)
{
   struct polygon part = {0};
   bool any_beyond = false;

   for (unsigned i = 0; i < polygon->count && part.count + 2 <= MAX_CORNERS; i++) {
      const double *a = polygon->corners[i], *b = polygon->corners[(i + 1) % polygon->count];
      const double from = side * (a[axis] - plane), to = side * (b[axis] - plane);

      any_beyond |= from > 0;
      if (beyond ? from >= 0 : from <= 0)
         memcpy(part.corners[part.count++], a, sizeof(part.corners[0]));
      if ((from < 0 && to > 0) || (from > 0 && to < 0)) {
         for (unsigned c = 0; c < 3; c++)
            part.corners[part.count][c] =
               c == axis ? plane : a[c] + (b[c] - a[c]) * (from / (from - to));
         part.count++;
      }
   }
   if (beyond && !any_beyond)
      part.count = 0;
   return part;
}

static bool
holds(const struct bounds *box, const double *point)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      if (!(point[axis] >= box->lower[axis] - DENORMAL_SLACK &&
            point[axis] <= box->upper[axis] + DENORMAL_SLACK))
         return false;
   }
   return true;
}

/* Takes away a box that holds the polygon's middle. The other boxes must cover the rest. */
static bool
is_covered(struct cover *cover, struct polygon polygon, unsigned piece_count)
{
   if (polygon.count == 0)
      return true;

   for (unsigned axis = 0; axis < 3; axis++) {
      double sum = 0;
      for (unsigned i = 1; i < polygon.count; i++)
         sum += polygon.corners[i][axis] - polygon.corners[0][axis];
      cover->gap[axis] = polygon.corners[0][axis] + sum / polygon.count;
   }

   unsigned found = 0;
   while (found < piece_count && !holds(&cover->pieces[found]->reach, cover->gap))
      found++;
   if (found == piece_count || cover->parts_left == 0)
      return false;
   cover->parts_left--;

   const struct piece *piece = cover->pieces[found];
   cover->pieces[found] = cover->pieces[piece_count - 1];
   cover->pieces[piece_count - 1] = piece;

   for (unsigned face = 0; face < 6; face++) {
      const unsigned axis = face / 2;
      const double side = face % 2 ? 1 : -1;
      const double plane =
         (face % 2 ? piece->reach.upper : piece->reach.lower)[axis] + side * DENORMAL_SLACK;

      if (!is_covered(cover, part_of(&polygon, axis, plane, side, true), piece_count - 1))
         return false;
      polygon = part_of(&polygon, axis, plane, side, false);
   }
   return true;
}

/* Less what the format lets rays miss. */
static struct polygon
triangle_of(const struct validator *v, const struct grl_quad *quad, uint32_t corners)
{
   struct polygon polygon = {.count = 3};

   for (unsigned i = 0; i < 9; i++)
      polygon.corners[i / 3][i % 3] = quad->vertices[corners >> i / 3 * 2 & 3][i % 3];
   for (unsigned axis = 0; axis < 3; axis++) {
      const struct grl_box *bounds = &v->header->bounds;
      const bool too_wide = (double)bounds->upper[axis] - bounds->lower[axis] > NEARLY_MAX_EXTENT;

      for (int side = -1; side <= 1; side += 2)
         polygon =
            part_of(&polygon, axis, side * NEARLY_MAX_EXTENT / (too_wide ? 2 : 1), side, false);
   }
   return polygon;
}

static bool
holds_quad(const struct bounds *box, const struct grl_quad *quad)
{
   for (unsigned i = 0; i < 4; i++) {
      const float *vertex = quad->vertices[i];
      if (!holds(box, (const double[]){vertex[0], vertex[1], vertex[2]}))
         return false;
   }
   return true;
}

static bool
check_pieces_of_quad(struct validator *v, const struct piece *pieces, uint32_t count)
{
   const struct grl_quad *quad = block_at(v, pieces->block);
   const uint32_t geometry = pieces->name >> 32;
   const uint32_t delta = quad->delta_and_corners & GRL_QUAD_DELTA_BITS;
   struct cover cover;

   if (count == 1 && holds_quad(&pieces->reach, quad))
      return true;

   REQUIRE(v, count <= GRL_MAX_PIECES, "quad at block %u: has %u pieces", pieces->block, count);
   REQUIRE_MATCH(
      v,
      count == 1 || !v->geometries ||
         !(v->geometries[geometry].vk->flags & VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR),
      "quad at block %u: is split, but geometry %u allows no duplicate hits", pieces->block,
      geometry);

   for (uint32_t i = 0; i < count; i++) {
      REQUIRE(v, memcmp(block_at(v, pieces[i].block), (const void *)quad, GRL_BLOCK_B) == 0,
              "quad at block %u: differs from the piece of it at block %u", pieces->block,
              pieces[i].block);
      cover.pieces[i] = &pieces[i];
   }

   for (unsigned second = 0; second <= (delta != 0); second++) {
      const uint32_t corners =
         second ? quad->delta_and_corners >> GRL_QUAD_CORNERS_SHIFT : FIRST_CORNERS;

      cover.parts_left = PARTS_A_PIECE * count;
      REQUIRE(
         v, is_covered(&cover, triangle_of(v, quad, corners), count),
         "quad at block %u: the boxes above its %u leaves do not cover triangle %u of geometry "
         "%u at (%.9g, %.9g, %.9g)",
         pieces->block, count, quad->primitive_index + second * delta, geometry, cover.gap[0],
         cover.gap[1], cover.gap[2]);
   }
   return true;
}

static int
compare_pieces(const void *a, const void *b)
{
   const struct piece *first = a, *second = b;
   return first->name != second->name
             ? (first->name < second->name ? -1 : 1)
             : (first->block > second->block) - (first->block < second->block);
}

bool
check_pieces(struct validator *v)
{
   const uint32_t count = v->leaf_count;

   for (uint32_t i = 0; i < count; i++) {
      const struct grl_quad *quad = block_at(v, v->pieces[i].block);
      const uint64_t geometry = leaf_geometry(&quad->header);
      v->pieces[i].name = geometry << 32 | quad->primitive_index;
   }
   qsort(v->pieces, count, sizeof(*v->pieces), compare_pieces);

   v->leaf_count = 0;
   for (uint32_t first = 0, end = 0; first < count; first = end) {
      while (end < count && v->pieces[end].name == v->pieces[first].name)
         end++;
      if (!check_pieces_of_quad(v, &v->pieces[first], end - first))
         return false;
      v->leaves[v->leaf_count++] = v->pieces[first].block;
   }
   return true;
}
