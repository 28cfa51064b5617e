/* SPDX-License-Identifier: MIT */

/* A convex face becomes a fan, whose triangles do not depend on where its
 * vertices are. A concave one has its ears cut off.
 */

#include <math.h>

#include "mesh_reader.h"

/* A face, seen along the axis that shows it largest, wound anticlockwise. */
struct outline {
   const struct mesh_vertex *vertices;
   uint32_t *corners;
   uint32_t count;
   unsigned x, y;
};

/* Twice the signed area. */
static double
turn(const struct outline *outline, uint32_t a, uint32_t b, uint32_t c)
{
   const float *p = outline->vertices[outline->corners[a % outline->count]].position;
   const float *q = outline->vertices[outline->corners[b % outline->count]].position;
   const float *r = outline->vertices[outline->corners[c % outline->count]].position;
   const unsigned x = outline->x, y = outline->y;

   return ((double)q[x] - p[x]) * ((double)r[y] - p[y]) -
          ((double)q[y] - p[y]) * ((double)r[x] - p[x]);
}

static void
choose_axes(struct outline *outline)
{
   struct outline view = *outline;
   double largest = 0;

   for (view.x = 0; view.x < 3; view.x++) {
      double area = 0;
      view.y = (view.x + 1) % 3;
      for (uint32_t i = 1; i + 1 < view.count; i++)
         area += turn(&view, 0, i, i + 1);

      if (fabs(area) > largest) {
         largest = fabs(area);
         outline->x = area > 0 ? view.x : view.y;
         outline->y = area > 0 ? view.y : view.x;
      }
   }
}

static bool
fan_folds_over(const struct outline *outline)
{
   for (uint32_t i = 1; i + 1 < outline->count; i++) {
      if (turn(outline, 0, i, i + 1) < 0)
         return true;
   }
   return false;
}

/* Of the triangle that starts at corner a. */
static bool
is_ear(const struct outline *outline, uint32_t a)
{
   if (turn(outline, a, a + 1, a + 2) < 0)
      return false;

   for (uint32_t p = a + 3; p < a + outline->count; p++) {
      if (turn(outline, a, a + 1, p) > 0 && turn(outline, a + 1, a + 2, p) > 0 &&
          turn(outline, a + 2, a, p) >= 0)
         return false;
   }
   return true;
}

/* Stops at a triangle, or where an outline that crosses itself has no ear. */
static struct mesh_triangle *
cut_ears(struct outline *outline, struct mesh_triangle *triangles)
{
   uint32_t *corners = outline->corners;

   for (uint32_t a = 0, tried = 0; outline->count > 3 && tried < outline->count;) {
      const uint32_t b = (a + 1) % outline->count, c = (a + 2) % outline->count;

      if (is_ear(outline, a)) {
         *triangles++ = (struct mesh_triangle){{corners[a], corners[b], corners[c]}};
         outline->count--;
         memmove(&corners[b], &corners[b + 1], (outline->count - b) * sizeof(*corners));
         tried = 0;
      } else {
         tried++;
      }
      a = b % outline->count;
   }
   return triangles;
}

bool
triangulate(const struct mesh_vertex *vertices, uint32_t *corners, uint32_t count,
            struct mesh_triangle *triangles)
{
   struct outline outline = {.vertices = vertices, .corners = corners, .count = count};

   if (count > 3) {
      choose_axes(&outline);
      if (fan_folds_over(&outline)) {
         if (count > MESH_MAX_CONCAVE_CORNERS)
            return false;
         triangles = cut_ears(&outline, triangles);
      }
   }

   for (uint32_t i = 1; i + 1 < outline.count; i++)
      *triangles++ = (struct mesh_triangle){{corners[0], corners[i], corners[i + 1]}};
   return true;
}
