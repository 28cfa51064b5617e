/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/vector.h"
#include "mesh/mesh.h"
#include "render.h"

/* Of the triangles whose corners are all finite. Without any, a unit cube. */
struct centred_box {
   struct vector centre;
   struct vector size;
};

struct centred_box mesh_bounds(const struct mesh *mesh);

#define DEFAULT_FOV_DEGREES 35

/* Y is up. */
struct view {
   bool has_eye, has_target;
   struct vector eye, target;
   double fov_degrees; /* from the bottom of the picture to the top */
};

/* The target is by default the mesh's centre, and the eye as near as shows all
 * of it. False if they are the same point.
 */
bool place_camera(const struct mesh *mesh, const struct view *view, double aspect,
                  struct render_camera *camera);
