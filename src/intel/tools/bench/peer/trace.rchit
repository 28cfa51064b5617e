/* SPDX-License-Identifier: MIT */

#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_GOOGLE_include_directive : require

#include "hit_key.h"

layout(location = 0) rayPayloadInEXT uvec4 hit;
hitAttributeEXT vec2 weights;

void
main()
{
   hit = uvec4(floatBitsToUint(vec3(gl_HitTEXT, weights)),
               HIT_KEY(gl_InstanceID, gl_GeometryIndexEXT, gl_PrimitiveID));
}
