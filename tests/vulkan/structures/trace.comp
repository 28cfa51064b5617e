/* SPDX-License-Identifier: MIT */

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing : require

layout(local_size_x = 16) in;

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

void main()
{
   const uint i = gl_GlobalInvocationID.x;
   rayQueryEXT query;
   rayQueryInitializeEXT(query, accelerationStructureEXT(structure), 0, 0xff,
                         VEC3(inputs.rays[i].origin), 0, VEC3(inputs.rays[i].direction), 1000);

   /* Triangles are opaque, so every candidate is a box. */
   while (rayQueryProceedEXT(query)) {
      const int box = rayQueryGetIntersectionPrimitiveIndexEXT(query, false);

      /* Asked for the object's ray, Mesa 25.0.7 gives the world's. */
      const mat4x3 to_object = rayQueryGetIntersectionWorldToObjectEXT(query, false);
      const vec3 origin = to_object * vec4(VEC3(inputs.rays[i].origin), 1);
      const vec3 direction = to_object * vec4(VEC3(inputs.rays[i].direction), 0);
      const vec3 a = (VEC3(procedural.boxes[box][0]) - origin) / direction;
      const vec3 b = (VEC3(procedural.boxes[box][1]) - origin) / direction;
      const vec3 near = min(a, b), far = max(a, b);
      const float t = max(near.x, max(near.y, near.z));

      if (t > 0 && t < min(far.x, min(far.y, far.z)) &&
          (rayQueryGetIntersectionTypeEXT(query, true) == 0 ||
           t < rayQueryGetIntersectionTEXT(query, true)))
         rayQueryGenerateIntersectionEXT(query, t);
   }

   outputs.hits[i] = hit(0, -1, 0, 0, 0);
   if (rayQueryGetIntersectionTypeEXT(query, true) != 0) {
      outputs.hits[i] = hit(rayQueryGetIntersectionTEXT(query, true),
                            rayQueryGetIntersectionInstanceIdEXT(query, true),
                            rayQueryGetIntersectionInstanceCustomIndexEXT(query, true),
                            rayQueryGetIntersectionGeometryIndexEXT(query, true),
                            rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
   }
}
