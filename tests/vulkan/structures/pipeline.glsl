/* SPDX-License-Identifier: MIT */

/* Every stage of the pipeline in pipelines.c. The build defines one stage's name. */

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_tracing : require
#extension GL_GOOGLE_include_directive : require

#include "rays.glsl"

/* A value of hit.instance that has the miss shader trace the ray itself. */
#define RELAY -2

#if defined(rgen)
layout(location = 0) rayPayloadEXT hit result;

void main()
{
   const uint i = gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x;
   const bool relayed = i % 3 == 0;

   result.instance = relayed ? RELAY : 0;
   traceRayEXT(accelerationStructureEXT(structure), 0, relayed ? 0 : 0xff, 0, 0, 0,
               VEC3(inputs.rays[i].origin), 0, VEC3(inputs.rays[i].direction), 1000, 0);
   outputs.hits[i] = result;
}

#elif defined(rmiss)
layout(location = 0) rayPayloadInEXT hit result;

void main()
{
   const bool relayed = result.instance == RELAY;

   result = hit(0, -1, 0, 0, 0);
   if (relayed) {
      traceRayEXT(accelerationStructureEXT(structure), 0, 0xff, 0, 0, 0, gl_WorldRayOriginEXT,
                  gl_RayTminEXT, gl_WorldRayDirectionEXT, gl_RayTmaxEXT, 0);
   }
}

#elif defined(rchit)
layout(location = 0) rayPayloadInEXT hit result;
layout(location = 1) callableDataEXT int number;

void main()
{
   number = gl_InstanceCustomIndexEXT;
   executeCallableEXT(0, 1);
   result = hit(gl_HitTEXT, gl_InstanceID, number, gl_GeometryIndexEXT, gl_PrimitiveID);
}

#elif defined(rcall)
layout(location = 1) callableDataInEXT int number;
layout(shaderRecordEXT) buffer record { int addend; };

void main()
{
   number += addend;
}

#elif defined(rahit)
layout(shaderRecordEXT) buffer record { int hidden_instance; };

void main()
{
   if (gl_InstanceID == hidden_instance)
      ignoreIntersectionEXT;
}

#elif defined(rint)
void main()
{
   /* Mesa tests a reported distance only against those of other boxes. */
   const float t = enter_box(gl_PrimitiveID, gl_ObjectRayOriginEXT, gl_ObjectRayDirectionEXT);
   if (t > 0 && t < gl_RayTmaxEXT)
      reportIntersectionEXT(t, 0);
}
#endif
