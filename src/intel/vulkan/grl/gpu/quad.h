/* SPDX-License-Identifier: MIT */

/* The four vertices of a pair of triangles. */

#pragma once

#include "input.h"
#include "leaf.h"

struct quad {
   float3 vertices[4];
};

INLINE float3
quad_vertex(struct quad quad, uint corner)
{
   return corner == 0   ? quad.vertices[0]
          : corner == 1 ? quad.vertices[1]
          : corner == 2 ? quad.vertices[2]
                        : quad.vertices[3];
}

/* A single triangle has its third vertex twice. A second that an update leaves out has no area. */
INLINE uint4
quad_indices(struct input input, uint primitive, uint delta_and_corners)
{
   const uint corners = delta_and_corners >> GRL_QUAD_CORNERS_SHIFT;
   const uint3 first = triangle_indices(input, primitive);
   const uint partner = primitive + (delta_and_corners & GRL_QUAD_DELTA_BITS);
   const bool given = partner < input.count;
   const uint3 second = triangle_indices(input, given ? partner : primitive);
   const uint a = corners & 3, b = corners >> 2 & 3;
   const uint corner = !given ? min(a, b) : a == FOURTH_VERTEX ? 0 : b == FOURTH_VERTEX ? 1 : 2;
   const uint fourth = corner == 0 ? second.x : corner == 1 ? second.y : second.z;
   return (uint4)(first, fourth);
}

INLINE struct quad
plain_quad(struct input input, uint4 indices)
{
   struct quad quad;
   quad.vertices[0] = plain_vertex(input, indices.x);
   quad.vertices[1] = plain_vertex(input, indices.y);
   quad.vertices[2] = plain_vertex(input, indices.z);
   quad.vertices[3] = plain_vertex(input, indices.w);
   return quad;
}

INLINE struct quad
read_quad(struct input input, uint4 indices)
{
   struct quad quad;
   if (has_plain_vertices(input)) {
      quad = plain_quad(input, indices);
   } else {
      /* Shifted along, so that one decoder serves all four. */
      quad.vertices[1] = quad.vertices[2] = quad.vertices[3] = 0.0f;
      for (uint i = 0; i < 4; i++, indices = indices.yzwx) {
         for (uint j = 0; j < 3; j++)
            quad.vertices[j] = quad.vertices[j + 1];
         quad.vertices[3] = decode_vertex(input, indices.x);
      }
   }
   return quad;
}
