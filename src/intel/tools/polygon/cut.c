/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "base/fail.h"
#include "polygon.h"

/* Seen along the axis that shows the face largest, wound anticlockwise. */
struct corner {
   double x, y;
   uint32_t vertex;
   bool no_ear; /* is known of the triangle that starts here */
};

/* Twice the signed area. */
static double
turn(const struct corner *p, const struct corner *q, const struct corner *r)
{
   return (q->x - p->x) * (r->y - p->y) - (q->y - p->y) * (r->x - p->x);
}

/* Returns twice the signed area. */
static double
project(const struct polygon *polygon, struct corner *corners, unsigned x, unsigned y)
{
   double area = 0;

   for (uint32_t i = 0; i < polygon->count; i++) {
      const uint32_t vertex = polygon->corners[i];
      corners[i] =
         (struct corner){polygon->vertices[vertex][x], polygon->vertices[vertex][y], vertex};
      area += i >= 2 ? turn(corners, &corners[i - 1], &corners[i]) : 0;
   }
   return area;
}

static bool
is_ear(const struct corner *corners, uint32_t count, const struct corner *a, const struct corner *b,
       const struct corner *c)
{
   bool ear = !(turn(a, b, c) < 0);

   for (const struct corner *p = corners; ear && p < corners + count; p++)
      ear = !(turn(c, a, p) >= 0 && turn(a, b, p) > 0 && turn(b, c, p) > 0);
   return ear;
}

/* A cut can make ears only of its neighbours, so the time is quadratic. Stops at a triangle, or
 * where an outline that crosses itself has no ear, and returns how many corners are left.
 */
static uint32_t
cut_ears(struct corner *corners, uint32_t count, uint32_t (*triangles)[3])
{
   for (uint32_t at = 0, tried = 0; count > 3 && tried++ < count;) {
      const uint32_t tip = (at + 1) % count;
      struct corner *a = &corners[at], *b = &corners[tip], *c = &corners[(at + 2) % count];

      a->no_ear = a->no_ear || !is_ear(corners, count, a, b, c);
      if (!a->no_ear) {
         memcpy(triangles++, (uint32_t[]){a->vertex, b->vertex, c->vertex}, sizeof(*triangles));
         corners[(at + count - 1) % count].no_ear = false;
         memmove(b, b + 1, (--count - tip) * sizeof(*b));
         tried = 0;
      }
      at = tip % count;
   }
   return count;
}

bool
polygon_cut(const struct polygon *polygon, uint32_t (*triangles)[3])
{
   const uint32_t count = polygon->count;
   struct corner *corners = ALLOCATE(struct corner, count);
   unsigned x = 0, y = 0;
   double largest = 0;
   bool folds = false;

   for (unsigned axis = 0; axis < 3; axis++) {
      const double area = project(polygon, corners, axis, (axis + 1) % 3);
      if (fabs(area) > largest) {
         largest = fabs(area);
         x = (axis + (area < 0)) % 3;
         y = (axis + (area > 0)) % 3;
      }
   }
   project(polygon, corners, x, y);

   for (uint32_t i = 2; i < count; i++)
      folds |= turn(corners, &corners[i - 1], &corners[i]) < 0;
   if (folds && count > POLYGON_MAX_CONCAVE_CORNERS) {
      free(corners);
      return false;
   }

   const uint32_t left = folds ? cut_ears(corners, count, triangles) : count;
   for (uint32_t i = 2; i < left; i++) {
      const uint32_t fan[] = {corners[0].vertex, corners[i - 1].vertex, corners[i].vertex};
      memcpy(triangles[count - left + i - 2], fan, sizeof(fan));
   }
   free(corners);
   return true;
}
