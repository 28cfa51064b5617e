/* SPDX-License-Identifier: MIT */

#include "camera.h"

#include "util/macros.h"

/* Of the picture's half width and half height, that the mesh may fill. */
#define FILL 0.92

static struct vector
corner_of(const struct mesh *mesh, uint32_t triangle, unsigned corner)
{
   return vector_load(mesh->vertices[mesh->triangles[triangle][corner]]);
}

struct centred_box
mesh_bounds(const struct mesh *mesh)
{
   struct vector lower = {INFINITY, INFINITY, INFINITY}, upper = vector_scale(lower, -1);

   for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
      if (!mesh_triangle_is_finite(mesh, triangle))
         continue;
      for (unsigned i = 0; i < 3; i++) {
         const struct vector c = corner_of(mesh, triangle, i);
         lower = (struct vector){MIN2(lower.x, c.x), MIN2(lower.y, c.y), MIN2(lower.z, c.z)};
         upper = (struct vector){MAX2(upper.x, c.x), MAX2(upper.y, c.y), MAX2(upper.z, c.z)};
      }
   }

   const struct vector size = vector_between(lower, upper);
   if (lower.x > upper.x || vector_length(size) == 0)
      return (struct centred_box){.size = {1, 1, 1}};
   return (struct centred_box){vector_add(lower, size, 0.5), size};
}

/* Unit vectors, and the picture's half size at distance 1. */
struct lens {
   struct vector forward, right, up;
   double half_width, half_height;
};

static struct lens
make_lens(struct vector forward, double fov_degrees, double aspect)
{
   struct lens lens = {.forward = vector_unit(forward),
                       .half_height = tan(fov_degrees * M_PI / 360)};
   const bool vertical = forward.x == 0 && forward.z == 0;

   lens.right = vertical ? (struct vector){1, 0, 0}
                         : vector_unit(vector_cross(forward, (struct vector){0, 1, 0}));
   lens.up = vector_cross(lens.right, lens.forward);
   lens.half_width = lens.half_height * aspect;
   return lens;
}

static double
framing_distance(const struct mesh *mesh, const struct lens *lens, struct vector target)
{
   double distance = 0;

   for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
      if (!mesh_triangle_is_finite(mesh, triangle))
         continue;
      for (unsigned i = 0; i < 3; i++) {
         const struct vector offset = vector_between(target, corner_of(mesh, triangle, i));
         const double to_fit = MAX2(fabs(vector_dot(offset, lens->right)) / lens->half_width,
                                    fabs(vector_dot(offset, lens->up)) / lens->half_height);
         distance = MAX2(distance, to_fit / FILL - vector_dot(offset, lens->forward));
      }
   }
   return distance;
}

bool
place_camera(const struct mesh *mesh, const struct view *view, double aspect,
             struct render_camera *camera)
{
   /* From the front, a little above and to the right, so that no flat mesh is edge-on. */
   static const struct vector default_forward = {-0.3, -0.25, -1};

   const struct vector target = view->has_target ? view->target : mesh_bounds(mesh).centre;
   const struct vector forward =
      view->has_eye ? vector_between(view->eye, target) : default_forward;
   if (vector_length(forward) == 0)
      return false;

   const struct lens lens = make_lens(forward, view->fov_degrees, aspect);
   vector_store(camera->position,
                view->has_eye
                   ? view->eye
                   : vector_add(target, lens.forward, -framing_distance(mesh, &lens, target)));
   vector_store(camera->forward, lens.forward);
   vector_store(camera->right, vector_scale(lens.right, lens.half_width));
   vector_store(camera->up, vector_scale(lens.up, lens.half_height));
   return true;
}
