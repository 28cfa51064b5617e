/* SPDX-License-Identifier: MIT */

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing : require
#extension GL_GOOGLE_include_directive : require

#include "rays.glsl"

layout(local_size_x = 16) in;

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
      const float t = enter_box(box, origin, direction);

      if (t > 0 &&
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
