/* SPDX-License-Identifier: MIT */

#include "brute_force.h"

#include <math.h>
#include <string.h>

#include "util/macros.h"

/* Closer than this to an edge, or to another hit, single precision may differ. */
#define MARGIN 1e-3

struct vector {
   double x, y, z;
};

static struct vector
vector(const float *p)
{
   return (struct vector){p[0], p[1], p[2]};
}

static struct vector
minus(struct vector a, struct vector b)
{
   return (struct vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* The determinant of three rows. */
static double
volume(struct vector a, struct vector b, struct vector c)
{
   return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
          a.z * (b.x * c.y - b.y * c.x);
}

/* The weights with which three vectors add up to a fourth, by Cramer's rule. */
static struct vector
solve(struct vector a, struct vector b, struct vector c, struct vector sum)
{
   const double whole = volume(a, b, c);
   return (struct vector){volume(sum, b, c) / whole, volume(a, sum, c) / whole,
                          volume(a, b, sum) / whole};
}

static struct vector
column(const VkTransformMatrixKHR *transform, unsigned index)
{
   const float(*m)[4] = transform->matrix;
   return (struct vector){m[0][index], m[1][index], m[2][index]};
}

static struct vector
to_object(const VkTransformMatrixKHR *transform, struct vector v)
{
   return solve(column(transform, 0), column(transform, 1), column(transform, 2), v);
}

/* Each returns how far inside the primitive the ray passes; outside is negative. */
static double
meet_triangle(float corners[3][3], struct vector origin, struct vector direction, double *t)
{
   const struct vector first = vector(corners[0]);
   const struct vector weights =
      solve(minus(first, vector(corners[1])), minus(first, vector(corners[2])), direction,
            minus(first, origin));
   *t = weights.z;
   return fmin(fmin(weights.x, weights.y), 1 - weights.x - weights.y);
}

static double
meet_box(const VkAabbPositionsKHR *box, struct vector o, struct vector d, double *t)
{
   const double low[3] = {(box->minX - o.x) / d.x, (box->minY - o.y) / d.y,
                          (box->minZ - o.z) / d.z};
   const double high[3] = {(box->maxX - o.x) / d.x, (box->maxY - o.y) / d.y,
                           (box->maxZ - o.z) / d.z};
   double leaves = INFINITY;
   *t = -INFINITY;
   for (unsigned axis = 0; axis < 3; axis++) {
      *t = fmax(*t, fmin(low[axis], high[axis]));
      leaves = fmin(leaves, fmax(low[axis], high[axis]));
   }
   return leaves - *t;
}

struct search {
   struct hit hit;
   double nearest, nearest_doubt;
};

static void
search_instance(const struct structure *top, uint32_t index, const struct ray *ray,
                struct search *search)
{
   const VkAccelerationStructureInstanceKHR *instance = &top->instances[index];
   const struct structure *bottom = top->bottoms[index];
   const VkTransformMatrixKHR *transform = &instance->transform;
   const struct vector origin =
      to_object(transform, minus(vector(ray->origin), column(transform, 3)));
   const struct vector direction = to_object(transform, vector(ray->direction));

   for (uint32_t geometry = 0; geometry < bottom->info.geometryCount; geometry++) {
      for (uint32_t primitive = 0; primitive < bottom->ranges[geometry].primitiveCount;
           primitive++) {
         const uint32_t i = geometry * bottom->primitive_count + primitive;
         double t;
         const double inside = bottom->triangles
                                  ? meet_triangle(bottom->triangles[i], origin, direction, &t)
                                  : meet_box(&bottom->boxes[i], origin, direction, &t);
         if (!(inside > -MARGIN && t > -MARGIN))
            continue;

         if (inside < MARGIN || t < MARGIN || fabs(t - search->nearest) < MARGIN) {
            search->nearest_doubt = fmin(search->nearest_doubt, t);
         } else if (t < search->nearest) {
            search->nearest = t;
            search->hit = (struct hit){(float)t, (int32_t)index, instance->instanceCustomIndex,
                                       (int32_t)geometry, (int32_t)primitive};
         }
      }
   }
}

/* A point of a primitive, built or not, in the world. */
static void
find_target(const struct structure *top, uint32_t turn, float target[3])
{
   memset(target, 0, sizeof(float[3]));
   if (!top->primitive_count)
      return;

   const uint32_t index = turn % top->primitive_count;
   const struct structure *bottom = top->bottoms[index];
   const uint32_t count = bottom->info.geometryCount * bottom->primitive_count;
   if (!count)
      return;

   /* A prime, to spread few rays over many primitives. */
   const uint32_t i = (turn / top->primitive_count + index) * 7919 % count;
   float point[4] = {0, 0, 0, 1};
   for (unsigned axis = 0; axis < 3; axis++) {
      if (bottom->triangles) {
         for (unsigned corner = 0; corner < 3; corner++)
            point[axis] += bottom->triangles[i][corner][axis] / 3;
      } else {
         float ends[2][3];
         memcpy(ends, &bottom->boxes[i], sizeof(ends));
         point[axis] = (ends[0][axis] + ends[1][axis]) / 2;
      }
   }
   for (unsigned row = 0; row < 3; row++) {
      for (unsigned k = 0; k < 4; k++)
         target[row] += top->instances[index].transform.matrix[row][k] * point[k];
   }
}

struct ray
choose_ray(const struct structure *top, uint32_t turn, struct hit *expected)
{
   float target[3];
   find_target(top, turn, target);

   for (unsigned attempt = 0;; attempt++) {
      assert_in_range(attempt, 0, 100);

      struct ray ray;
      for (unsigned axis = 0; axis < 3; axis++) {
         ray.direction[axis] = random_float() - 0.5f;
         ray.origin[axis] = target[axis] - ray.direction[axis] + 1e-3f * (float)attempt;
      }

      struct search search = {{.instance = -1}, INFINITY, INFINITY};
      for (uint32_t i = 0; i < top->ranges->primitiveCount; i++) {
         if (top->instances[i].mask && top->instances[i].accelerationStructureReference)
            search_instance(top, i, &ray, &search);
      }
      if (isinf(search.nearest_doubt) || search.nearest_doubt > search.nearest + MARGIN) {
         *expected = search.hit;
         return ray;
      }
   }
}
