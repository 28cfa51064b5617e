/* SPDX-License-Identifier: MIT */

/* The ray unit's box and triangle tests. The hardware's rounding is not
 * published, so these work in double precision.
 */

#pragma once

#include "rt_codec.h"

/* Where the ray enters a child's box. Its t_max plays no part, so that the order
 * of children stays the same while the ray shortens.
 */
bool rt_intersect_child(const struct rt_ray *ray, const struct rt_node *node, unsigned child,
                        float *entry);

struct rt_triangle_hit {
   float t, u, v;
   bool front_face;
};

/* Intersects the ray's whole line. Of triangles that share an edge or a vertex
 * and face the same way, a line through it hits exactly one.
 */
bool rt_intersect_triangle(const struct rt_ray *ray, const float *const corner[3],
                           struct rt_triangle_hit *hit);
