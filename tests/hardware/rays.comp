/* SPDX-License-Identifier: MIT */

/* Ray i runs along z, through x = i + 1/4 and y = 1/4. It takes any procedural leaf for a hit. */

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require

layout(local_size_x = 32) in;

layout(buffer_reference) writeonly buffer Hits { ivec2 instance_and_primitive[]; };

layout(push_constant) uniform Job {
   uvec2 structure;
   Hits hits;
   uint mask;
};

void
main()
{
   const uint i = gl_GlobalInvocationID.x;
   rayQueryEXT query;
   rayQueryInitializeEXT(query, accelerationStructureEXT(structure), 0, mask,
                         vec3(i + 0.25, 0.25, -1), 0, vec3(0, 0, 1), 1000);
   while (rayQueryProceedEXT(query))
      rayQueryGenerateIntersectionEXT(query, 101);

   ivec2 hit = ivec2(-1);
   if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT) {
      hit = ivec2(rayQueryGetIntersectionInstanceIdEXT(query, true),
                  rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
   }
   hits.instance_and_primitive[i] = hit;
}
