/* SPDX-License-Identifier: MIT */

/* One word that tells the triangles of a scene apart, all but surely. This is C and GLSL. */

#define HIT_KEY(instance, geometry, primitive) \
   (0x9e3779b1u * (instance) + 0x85ebca6bu * (geometry) + (primitive))
