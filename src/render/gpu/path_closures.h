/* SPDX-License-Identifier: MIT */

/* How a surface reflects. Each closure is a lobe of cos^n: about the normal if
 * diffuse, and about the mirror direction if glossy (Lafortune's Phong model).
 */

#pragma once

#include "path_state.h"

INLINE global struct render_closure *
path_closure(frame_pointer frame, uint path, uint index)
{
   return &frame->closures[index * frame->path_count + path];
}

struct surface {
   float3 position;
   float3 normal;
   float3 mirror;
   uint closure_count;
};

INLINE struct surface
load_surface(frame_pointer frame, uint path)
{
   global const struct render_surface *surface = &frame->surfaces[path];
   const float3 normal = load3(surface->normal), incoming = load3(frame->rays[path].direction);
   return (struct surface){load3(surface->position), normal,
                           incoming - 2 * dot(incoming, normal) * normal, surface->closure_count};
}

/* A closure is sampled in proportion to this. */
INLINE float
reflectance(global const struct render_closure *closure)
{
   return closure->kind == RENDER_CLOSURE_EMISSIVE ? 0 : sum3(load3(closure->weight));
}

INLINE float3
lobe_axis(global const struct render_closure *closure, struct surface surface)
{
   return closure->kind == RENDER_CLOSURE_GLOSSY ? surface.mirror : surface.normal;
}

INLINE float3
sample_lobe(float3 axis, float exponent, float2 random)
{
   const float cosine = native_powr(1 - random.x, 1 / (exponent + 1));
   const float sine = native_sqrt(fmax(1 - cosine * cosine, 0));
   const float angle = (2 * random.y - 1) * M_PI_F;

   const float3 side =
      unit(cross(axis, fabs(axis.x) < 0.7f ? (float3)(1, 0, 0) : (float3)(0, 1, 0)));
   return cosine * axis + sine * (native_cos(angle) * side + native_sin(angle) * cross(axis, side));
}

/* The zero vector if the surface reflects nothing. */
INLINE float3
sample_reflection(frame_pointer frame, uint path, struct surface surface, float choice,
                  float2 random)
{
   float total = 0;
   for (uint i = 0; i < surface.closure_count; i++)
      total += reflectance(path_closure(frame, path, i));

   float so_far = 0;
   for (uint i = 0; i < surface.closure_count; i++) {
      global const struct render_closure *closure = path_closure(frame, path, i);
      so_far += reflectance(closure);
      if (so_far > choice * total)
         return sample_lobe(lobe_axis(closure, surface), closure->exponent, random);
   }
   return 0;
}

struct reflection {
   float3 value;  /* the BRDF times the cosine */
   float density; /* with which sample_reflection() gives this direction */
};

INLINE struct reflection
evaluate_reflection(frame_pointer frame, uint path, struct surface surface, float3 direction)
{
   /* Field by field, since Mesa 25.0 cannot read what LLVM 19 makes of {0}. */
   struct reflection sum;
   sum.value = 0;
   sum.density = 0;

   const float rise = dot(direction, surface.normal);
   if (!(rise > 0))
      return sum;

   float total = 0;
   for (uint i = 0; i < surface.closure_count; i++) {
      global const struct render_closure *closure = path_closure(frame, path, i);
      const float cosine = fmin(dot(direction, lobe_axis(closure, surface)), 1);
      total += reflectance(closure);
      if (closure->kind == RENDER_CLOSURE_EMISSIVE || cosine <= 0)
         continue;

      const float n = closure->exponent;
      const float lobe = native_powr(cosine, n) * (0.5f * M_1_PI_F);
      const float scale = closure->kind == RENDER_CLOSURE_GLOSSY ? (n + 2) * rise : n + 1;
      sum.value += load3(closure->weight) * (lobe * scale);
      sum.density += reflectance(closure) * lobe * (n + 1);
   }
   sum.density /= fmax(total, FLT_MIN);
   return sum;
}

/* Of a list of closures, each stride from the last. */
INLINE float3
emission(global const struct render_closure *closures, uint count, uint stride)
{
   float3 sum = 0;
   for (uint i = 0; i < count; i++) {
      if (closures[i * stride].kind == RENDER_CLOSURE_EMISSIVE)
         sum += load3(closures[i * stride].weight);
   }
   return sum;
}

INLINE float3
triangle_normal(struct triangle triangle)
{
   return unit(accurate_cross(triangle.b - triangle.a, triangle.c - triangle.a));
}

/* On each axis, more than rounding moves the triangle's plane in a test. */
INLINE float3
rounding_margins(struct triangle triangle)
{
   return fmax(fmax(fabs(triangle.a), fabs(triangle.b)), fabs(triangle.c)) * 0x1p-19f;
}

INLINE float3
triangle_point(struct triangle triangle, float u, float v)
{
   return triangle.a + u * (triangle.b - triangle.a) + v * (triangle.c - triangle.a);
}

/* Where rays leave from. A level floor needs next to no lift, however wide it is. */
INLINE float3
lifted_point(struct triangle triangle, float3 margins, float u, float v, float3 normal)
{
   const float lift = fmax(dot(margins, fabs(normal)), max3(margins) * 0x1p-10f);
   return triangle_point(triangle, u, v) + normal * lift;
}

INLINE global const struct render_material *
triangle_material(frame_pointer frame, uint triangle)
{
   return &frame->materials[frame->vertices[3 * (ulong)triangle].material];
}
