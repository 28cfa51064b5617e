// SPDX-License-Identifier: MIT

#version 460
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, buffer_reference_align = 4) buffer Lookup {
   float u, v, lod;
};

layout(push_constant) uniform Constants {
   Lookup lookup;
};

layout(binding = 0) uniform sampler2D image;

// The result takes the place of u.
void main()
{
   lookup.u = textureLod(image, vec2(lookup.u, lookup.v), lookup.lod).r;
}
