/* SPDX-License-Identifier: MIT */

/* Traces rays from random points in a box, in random directions. */

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require

layout(local_size_x = 64) in;

layout(buffer_reference) writeonly buffer Distances { float t[]; };

layout(push_constant) uniform Job {
   uvec2 structure;
   Distances distances;
   float lower[3];
   float upper[3];
};

uint state;

/* PCG's RXS-M-XS generator. */
float
random_fraction()
{
   state = state * 747796405u + 2891336453u;
   const uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
   return float((word ^ (word >> 22)) >> 8) / 16777216.0;
}

void
main()
{
   state = gl_GlobalInvocationID.x * 2654435761u;

   vec3 origin;
   for (int axis = 0; axis < 3; axis++)
      origin[axis] = mix(lower[axis], upper[axis], random_fraction());
   const float z = 2 * random_fraction() - 1, angle = radians(360) * random_fraction();
   const vec3 direction = vec3(sqrt(1 - z * z) * vec2(cos(angle), sin(angle)), z);

   rayQueryEXT query;
   rayQueryInitializeEXT(query, accelerationStructureEXT(structure), gl_RayFlagsOpaqueEXT, 0xff,
                         origin, 0, direction, 1e30);
   while (rayQueryProceedEXT(query)) {}

   const bool hit =
      rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
   distances.t[gl_GlobalInvocationID.x] = hit ? rayQueryGetIntersectionTEXT(query, true) : -1;
}
