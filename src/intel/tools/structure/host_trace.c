/* SPDX-License-Identifier: MIT */

#include "host_trace.h"

#include <float.h>
#include <math.h>

#include "grl_format.h"
#include "util/macros.h"

struct traversal {
   struct host_tracer *tracer;
   struct host_hit *closest;
   struct host_ray ray; /* in the current space; t_max shrinks with each hit */
   uint32_t instance;
};

static void visit_node(struct traversal *traversal, const struct grl_node *node);

static void
offer(struct traversal *traversal, struct host_hit candidate)
{
   const struct host_tracer *tracer = traversal->tracer;

   candidate.found = true;
   candidate.instance = traversal->instance;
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
   return hit->t >= ray->t_min && hit->t <= ray->t_max;
}

static void
visit_quad(struct traversal *traversal, const struct grl_quad *quad)
{
   const uint32_t j = quad->delta_and_corners >> GRL_QUAD_CORNERS_SHIFT;
   const float *const triangles[2][3] = {
      {quad->vertices[0], quad->vertices[1], quad->vertices[2]},
      {quad->vertices[j & 3], quad->vertices[j >> 2 & 3], quad->vertices[j >> 4 & 3]},
   };

   for (unsigned i = 0; i < 2; i++) {
      struct host_hit hit = {
         .geometry = quad->header.geometry_index_and_flags & GRL_LEAF_INDEX_BITS,
         .primitive = quad->primitive_index + i * (quad->delta_and_corners & GRL_QUAD_DELTA_BITS),
      };
      if (intersect_triangle(&traversal->ray, triangles[i], &hit))
         offer(traversal, hit);
   }
}

static void
visit_procedural(struct traversal *traversal, const struct grl_procedural *leaf)
{
   const struct host_hit hit = {
      .procedural = true,
      .geometry = leaf->header.geometry_index_and_flags & GRL_LEAF_INDEX_BITS,
      .primitive = leaf->primitive_index[0],
   };
   offer(traversal, hit);
}

static void
visit_instance(struct traversal *world, const struct grl_instance *leaf)
{
   struct traversal object = *world;

   object.instance = leaf->instance_index;
   for (unsigned row = 0; row < 3; row++) {
      object.ray.origin[row] = object.ray.direction[row] = 0;
      for (unsigned c = 0; c < 3; c++) {
         const double w = leaf->world_to_object[c][row];
         object.ray.origin[row] +=
            w * (world->ray.origin[c] - leaf->object_to_world_translation[c]);
         object.ray.direction[row] += w * world->ray.direction[c];
      }
   }

   const uint64_t start = leaf->start_node_and_flags & GRL_ADDRESS_BITS;
   visit_node(&object, (const void *)host_memory_at(world->tracer->memory, start).data);
   world->ray.t_max = object.ray.t_max;
}

static bool
meets_child(const struct host_ray *ray, const struct grl_node *node, unsigned child)
{
   double near = ray->t_min, far = ray->t_max;

   for (unsigned axis = 0; axis < 3; axis++) {
      const double step = ldexp(1, node->exponent[axis] - 8), d = ray->direction[axis];
      const double lower = node->origin[axis] + node->planes[axis][0][child] * step;
      const double upper = node->origin[axis] + node->planes[axis][1][child] * step;

      if (d == 0) {
         if (ray->origin[axis] < lower || ray->origin[axis] > upper)
            return false;
         continue;
      }
      const double a = (lower - ray->origin[axis]) / d, b = (upper - ray->origin[axis]) / d;
      near = MAX2(near, MIN2(a, b));
      far = MIN2(far, MAX2(a, b));
   }
   return near <= far + 4 * DBL_EPSILON * fabs(far);
}

static void
visit_child(struct traversal *traversal, const void *block, enum grl_block_type type)
{
   /* Every kind of leaf has its mask in the same place. */
   const struct grl_leaf_header *leaf = block;

   if (type == GRL_BLOCK_NODE) {
      visit_node(traversal, block);
      return;
   }

   traversal->tracer->blocks_fetched++;
   if (!(leaf->shader_index_and_mask >> GRL_LEAF_MASK_SHIFT & traversal->ray.mask))
      return;

   if (type == GRL_BLOCK_QUAD)
      visit_quad(traversal, block);
   else if (type == GRL_BLOCK_PROCEDURAL)
      visit_procedural(traversal, block);
   else
      visit_instance(traversal, block);
}

static void
visit_node(struct traversal *traversal, const struct grl_node *node)
{
   const struct grl_node *block = node + node->child_offset_blocks;

   traversal->tracer->blocks_fetched++;
   if (!(node->mask & traversal->ray.mask))
      return;

   for (unsigned child = 0; child < GRL_NODE_WIDTH; child++) {
      const bool invalid =
         node->planes[0][0][child] & ~node->planes[0][1][child] & GRL_INVALID_LOWER;

      if (!invalid && meets_child(&traversal->ray, node, child))
         visit_child(traversal, block, node->child[child] >> GRL_CHILD_TYPE_SHIFT);
      block += node->child[child] & BITFIELD_MASK(GRL_CHILD_TYPE_SHIFT);
   }
}

struct host_hit
host_trace(struct host_tracer *tracer, uint64_t structure, const struct host_ray *ray)
{
   const uint8_t *bytes = host_memory_at(tracer->memory, structure).data;
   const struct grl_header *header = (const void *)bytes;
   struct host_hit closest = {0};
   struct traversal traversal = {.tracer = tracer, .closest = &closest, .ray = *ray};

   /* As for the ray unit, a null structure is a miss. */
   if (header)
      visit_node(&traversal, (const void *)(bytes + header->root_offset_B));
   return closest;
}
