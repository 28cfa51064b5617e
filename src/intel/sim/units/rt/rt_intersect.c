/* SPDX-License-Identifier: MIT */

#include "rt_intersect.h"

#include <math.h>

/* Covers the rounding of a distance to a plane. */
#define SLAB_SLACK 0x1p-48

bool
rt_intersect_child(const struct rt_ray *ray, const struct rt_node *node, unsigned child,
                   float *entry)
{
   double near = ray->t_min, far = INFINITY;

   for (unsigned a = 0; a < 3; a++) {
      const double step = ldexp(1, node->exponent[a] - 8);
      const double origin = (double)node->origin[a] - ray->origin[a];
      const double lower = origin + step * node->axis[a].lower[child];
      const double upper = origin + step * node->axis[a].upper[child];
      const double direction = ray->direction[a];

      if (direction == 0) {
         if (!(lower <= 0 && upper >= 0))
            return false;
      } else {
         near = MAX2(near, (direction > 0 ? lower : upper) / direction);
         far = MIN2(far, (direction > 0 ? upper : lower) / direction);
      }
   }

   /* Rounded as a triangle's t is, which keeps the two in order. */
   *entry = (float)(near - fabs(near) * SLAB_SLACK);
   return *entry <= (float)far;
}

/* In a frame where the ray starts at the origin and runs along z. */
struct point {
   double x, y, z;
};

/* Twice the area that an edge spans with the ray. Exchanging the ends negates it
 * exactly, which is what leaves no gap between two triangles.
 */
static double
edge_area(struct point a, struct point b)
{
   return a.x * b.y - a.y * b.x;
}

/* A ray on the edge counts as moved a little along x, and far less along y. */
static bool
is_left_of(struct point a, struct point b, double area)
{
   if (area != 0)
      return area > 0;
   return a.y != b.y ? a.y > b.y : a.x < b.x;
}

/* Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. */
bool
rt_intersect_triangle(const struct rt_ray *ray, const float *const corner[3],
                      struct rt_triangle_hit *hit)
{
   const float *d = ray->direction;
   unsigned z = fabsf(d[1]) > fabsf(d[0]);
   if (fabsf(d[2]) > fabsf(d[z]))
      z = 2;
   const unsigned x = (z + 1) % 3, y = (z + 2) % 3;

   struct point p[3];
   for (unsigned i = 0; i < 3; i++) {
      p[i].z = ((double)corner[i][z] - ray->origin[z]) / d[z];
      p[i].x = ((double)corner[i][x] - ray->origin[x]) - p[i].z * d[x];
      p[i].y = ((double)corner[i][y] - ray->origin[y]) - p[i].z * d[y];
   }

   double weight[3];
   unsigned left = 0;
   for (unsigned i = 0; i < 3; i++) {
      const struct point a = p[(i + 1) % 3], b = p[(i + 2) % 3];
      weight[i] = edge_area(a, b);
      left += is_left_of(a, b, weight[i]);
   }

   const double area = weight[0] + weight[1] + weight[2];
   if ((left != 0 && left != 3) || area == 0 || !isfinite(area))
      return false;

   hit->t = (float)((weight[0] * p[0].z + weight[1] * p[1].z + weight[2] * p[2].z) / area);
   hit->u = (float)(weight[1] / area);
   hit->v = (float)(weight[2] / area);
   hit->front_face = (area < 0) == (d[z] > 0);
   return true;
}
