/* SPDX-License-Identifier: MIT */

/* As in brute_force.h. */
struct ray {
   float origin[3], direction[3];
};

struct hit {
   float t;
   int instance, custom_index, geometry, primitive;
};

layout(buffer_reference, std430, buffer_reference_align = 4) buffer ray_array { ray rays[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer hit_array { hit hits[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer box_array { float boxes[][2][3]; };

layout(push_constant) uniform constants {
   uvec2 structure;
   ray_array inputs;
   hit_array outputs;
   box_array procedural;
};

#define VEC3(array) vec3(array[0], array[1], array[2])

/* Where a ray in object space enters a box; 0 or less if it does not. */
float enter_box(int box, vec3 origin, vec3 direction)
{
   const vec3 a = (VEC3(procedural.boxes[box][0]) - origin) / direction;
   const vec3 b = (VEC3(procedural.boxes[box][1]) - origin) / direction;
   const vec3 near = min(a, b), far = max(a, b);
   const float t = max(near.x, max(near.y, near.z));
   return t < min(far.x, min(far.y, far.z)) ? t : 0;
}
