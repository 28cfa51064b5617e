/* SPDX-License-Identifier: MIT */

#include "host_trace.h"

#include <float.h>
#include <math.h>

#include "base/vector.h"
#include "tree.h"
#include "util/macros.h"

struct traversal {
   struct host_tracer *tracer;
   struct host_hit *closest;
   struct host_ray ray;                  /* in the current space; t_max shrinks with each hit */
   const struct tree_instance *instance; /* NULL in the traced structure itself */
};

static void visit_node(struct traversal *traversal, const struct grl_node *node);

static void
turn_normal_to_world(const struct tree_instance *instance, double normal[3])
{
   struct vector world = {0};
   for (unsigned row = 0; row < 3; row++)
      world = vector_add(world, vector_load(instance->to_object[row]), normal[row]);
   vector_store_doubles(normal, world);
}

static void
offer(struct traversal *traversal, struct host_hit candidate)
{
   const struct host_tracer *tracer = traversal->tracer;

   candidate.found = true;
   if (traversal->instance) {
      candidate.instance = traversal->instance->index;
      turn_normal_to_world(traversal->instance, candidate.normal);
   }
   if (tracer->accept ? !tracer->accept(tracer->context, &traversal->ray, &candidate)
                      : candidate.procedural)
      return;

   if (candidate.t >= traversal->ray.t_min && candidate.t <= traversal->ray.t_max) {
      *traversal->closest = candidate;
      traversal->ray.t_max = candidate.t;
   }
}

/* Kahan's way, whose sign is exact: plain products would cancel to 0, and so hit,
 * for a triangle that is tiny beside its distance from the ray.
 */
static double
determinant(double a, double b, double c, double d)
{
   const double bc = b * c;
   return fma(a, d, -bc) + fma(-b, c, bc);
}

/* Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013): with
 * the ray sheared onto an axis, two triangles compute their shared edge alike.
 */
static bool
intersect_triangle(const struct host_ray *ray, const float *const corners[3], struct host_hit *hit)
{
   const double *d = ray->direction;
   double x[3], y[3], z[3], weight[3];
   unsigned k = fabs(d[1]) > fabs(d[0]);

   k = fabs(d[2]) > fabs(d[k]) ? 2 : k;
   const unsigned i = (k + 1) % 3, j = (k + 2) % 3;

   for (unsigned c = 0; c < 3; c++) {
      z[c] = (corners[c][k] - ray->origin[k]) / d[k];
      x[c] = corners[c][i] - ray->origin[i] - d[i] * z[c];
      y[c] = corners[c][j] - ray->origin[j] - d[j] * z[c];
   }
   for (unsigned c = 0; c < 3; c++) {
      const unsigned next = (c + 1) % 3, last = (c + 2) % 3;
      weight[c] = determinant(x[next], y[next], x[last], y[last]);
   }

   const double sum = weight[0] + weight[1] + weight[2];
   if (sum == 0 ||
       (MIN3(weight[0], weight[1], weight[2]) < 0 && MAX3(weight[0], weight[1], weight[2]) > 0))
      return false;

   hit->t = (weight[0] * z[0] + weight[1] * z[1] + weight[2] * z[2]) / sum;
   hit->u = weight[1] / sum;
   hit->v = weight[2] / sum;

   const struct vector a = vector_load(corners[0]);
   vector_store_doubles(hit->normal, vector_cross(vector_between(a, vector_load(corners[1])),
                                                  vector_between(a, vector_load(corners[2]))));
   return hit->t >= ray->t_min && hit->t <= ray->t_max;
}

static void
visit_quad(struct traversal *traversal, const struct grl_quad *quad)
{
   struct tree_triangle triangles[2];
   const unsigned count = tree_triangles(quad, triangles);

   for (unsigned i = 0; i < count; i++) {
      const uint8_t *at = triangles[i].corners;
      const float *const corners[3] = {quad->vertices[at[0]], quad->vertices[at[1]],
                                       quad->vertices[at[2]]};
      struct host_hit hit = {.geometry = tree_geometry(quad), .primitive = triangles[i].primitive};
      if (intersect_triangle(&traversal->ray, corners, &hit))
         offer(traversal, hit);
   }
}

static void
visit_procedural(struct traversal *traversal, const struct grl_procedural *leaf)
{
   const struct host_hit hit = {
      .procedural = true,
      .geometry = tree_geometry(leaf),
      .primitive = leaf->primitive_index[0],
   };
   offer(traversal, hit);
}

static void
visit_instance(struct traversal *world, const struct grl_instance *leaf)
{
   const struct tree_instance instance = tree_instance(leaf);
   struct traversal object = *world;

   object.instance = &instance;
   for (unsigned row = 0; row < 3; row++) {
      object.ray.origin[row] = object.ray.direction[row] = 0;
      for (unsigned c = 0; c < 3; c++) {
         const double w = instance.to_object[row][c];
         object.ray.origin[row] += w * (world->ray.origin[c] - instance.to_world[c][3]);
         object.ray.direction[row] += w * world->ray.direction[c];
      }
   }

   visit_node(&object, tree_root(host_memory_at(world->tracer->memory, instance.structure).data));
   world->ray.t_max = object.ray.t_max;
}

static bool
is_within(double near, double far)
{
   return near <= far + 4 * DBL_EPSILON * fabs(far);
}

/* Sets where the ray enters the box. */
static bool
meets_box(const struct host_ray *ray, const struct tree_box *box, double *near)
{
   double far = ray->t_max;

   *near = ray->t_min;
   for (unsigned axis = 0; axis < 3; axis++) {
      const double lower = box->lower[axis], upper = box->upper[axis], d = ray->direction[axis];

      if (d == 0) {
         if (ray->origin[axis] < lower || ray->origin[axis] > upper)
            return false;
         continue;
      }
      const double a = (lower - ray->origin[axis]) / d, b = (upper - ray->origin[axis]) / d;
      *near = MAX2(*near, MIN2(a, b));
      far = MIN2(far, MAX2(a, b));
   }
   return is_within(*near, far);
}

static void
visit_child(struct traversal *traversal, const struct tree_child *child)
{
   if (child->type == GRL_BLOCK_NODE) {
      visit_node(traversal, child->block);
      return;
   }

   traversal->tracer->blocks_fetched++;
   if (!(child->mask & traversal->ray.mask))
      return;

   if (child->type == GRL_BLOCK_QUAD)
      visit_quad(traversal, child->block);
   else if (child->type == GRL_BLOCK_PROCEDURAL)
      visit_procedural(traversal, child->block);
   else
      visit_instance(traversal, child->block);
}

static void
visit_node(struct traversal *traversal, const struct grl_node *node)
{
   traversal->tracer->blocks_fetched++;
   if (!(node->mask & traversal->ray.mask))
      return;

   struct tree_child children[GRL_NODE_WIDTH];
   const unsigned count = tree_children(node, children);
   struct {
      double near;
      const struct tree_child *child;
   } met[GRL_NODE_WIDTH];
   unsigned met_count = 0;

   for (unsigned i = 0; i < count; i++) {
      double near;
      if (!meets_box(&traversal->ray, &children[i].box, &near))
         continue;

      unsigned place = met_count++;
      for (; place > 0 && met[place - 1].near > near; place--)
         met[place] = met[place - 1];
      met[place].near = near;
      met[place].child = &children[i];
   }

   for (unsigned i = 0; i < met_count && is_within(met[i].near, traversal->ray.t_max); i++)
      visit_child(traversal, met[i].child);
}

struct host_hit
host_trace(struct host_tracer *tracer, uint64_t structure, const struct host_ray *ray)
{
   const uint8_t *bytes = host_memory_at(tracer->memory, structure).data;
   struct host_hit closest = {0};
   struct traversal traversal = {.tracer = tracer, .closest = &closest, .ray = *ray};

   /* As for the ray unit, a null structure is a miss. */
   if (bytes)
      visit_node(&traversal, tree_root(bytes));
   return closest;
}
