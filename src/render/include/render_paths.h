/* SPDX-License-Identifier: MIT */

/* The state of the split-kernel path tracer. docs/render.md describes it. */

#pragma once

#include "render_rays.h"

enum render_mode {
   RENDER_MODE_AO,
   RENDER_MODE_PATH,
   RENDER_MODE_HEAT,
};

enum render_closure_kind {
   RENDER_CLOSURE_DIFFUSE,
   RENDER_CLOSURE_GLOSSY,
   RENDER_CLOSURE_EMISSIVE,
};

#define RENDER_MAX_CLOSURES 3

struct GRL_ALIGNED(16) render_closure {
   float weight[3];
   uint16_t kind;     /* enum render_closure_kind */
   uint16_t exponent; /* of the lobe's cosine: Phong's, or 1 if diffuse */
};
GRL_ASSERT_SIZE(render_closure, 16);

struct GRL_ALIGNED(16) render_material {
   struct render_closure closures[RENDER_MAX_CLOSURES];
   uint32_t closure_count;
};
GRL_ASSERT_SIZE(render_material, 64);

/* An emissive triangle, which is chosen in proportion to its power. */
struct render_lamp {
   uint32_t triangle;
   float share_so_far; /* with its own */
};
GRL_ASSERT_SIZE(render_lamp, 8);

/* The picture's edges are at forward +- right and forward +- up. */
struct render_camera {
   float position[3];
   float forward[3];
   float right[3];
   float up[3];
};
GRL_ASSERT_SIZE(render_camera, 48);

/* Sums are in fixed point, so that the order of the samples does not matter. */
#define RENDER_PIXEL_ONE 65536

struct render_pixel {
   uint32_t sum[3][2]; /* channel, low or high word */
};
GRL_ASSERT_SIZE(render_pixel, 24);

struct GRL_ALIGNED(16) render_path {
   uint32_t pixel;
   uint32_t sample;
   uint32_t bounces;
   float density; /* of the last bounce's direction, by solid angle */
};
GRL_ASSERT_SIZE(render_path, 16);

/* The fixed part of a path's shader data. */
struct GRL_ALIGNED(16) render_surface {
   float position[3]; /* lifted, so that rays from here do not hit the surface itself */
   uint32_t closure_count;
   float normal[3]; /* on the ray's side */
};
GRL_ASSERT_SIZE(render_surface, 32);

struct GRL_ALIGNED(16) render_colour {
   float rgb[3];
};
GRL_ASSERT_SIZE(render_colour, 16);

/* A path is in one of the first four, and may have a ray in one of the others. */
enum render_queue {
   RENDER_QUEUE_FREE,
   RENDER_QUEUE_RAY,
   RENDER_QUEUE_SURFACE,
   RENDER_QUEUE_DONE,
   RENDER_QUEUE_AO_SHADOW,
   RENDER_QUEUE_DIRECT_SHADOW,
   RENDER_QUEUE_COUNT,
};

/* From an instance's space to the world. */
struct GRL_ALIGNED(16) render_transform {
   float rows[3][4];
};
GRL_ASSERT_SIZE(render_transform, 48);

struct render_frame {
   GRL_POINTER(struct render_vertex) vertices;
   GRL_POINTER(struct render_material) materials;
   GRL_POINTER(struct render_lamp) lamps;
   GRL_POINTER(struct render_pixel) pixels;

   /* By instance, and by path. Both are NULL unless the tracer is a scene's. */
   GRL_POINTER(struct render_transform) transforms;
   GRL_POINTER(uint32_t) hit_instances;

   /* By queue; each queue has room for every path. */
   GRL_POINTER(uint32_t) queue_lengths;
   GRL_POINTER(uint32_t) queues;

   /* By path. */
   GRL_POINTER(struct render_path) paths;
   GRL_POINTER(struct render_ray) rays;
   GRL_POINTER(struct render_hit) hits;
   GRL_POINTER(struct render_colour) throughput;
   GRL_POINTER(struct render_colour) radiance;
   GRL_POINTER(struct render_ray) shadow_rays;
   GRL_POINTER(struct render_colour) unshadowed;
   GRL_POINTER(struct render_surface) surfaces;
   /* As many arrays by path as the richest material has closures. */
   GRL_POINTER(struct render_closure) closures;
   uint32_t path_count;

   uint32_t mode; /* enum render_mode */
   uint32_t width;
   uint32_t height;
   uint32_t samples;
   uint32_t max_bounces;
   struct render_camera camera;

   float ao_distance;
   float sky[3];
   float sun[3]; /* irradiance */
   float towards_sun[3];

   /* How likely a light sample goes to the sun; the others go to lamps. */
   float sun_share;
   /* Times the sum of a lamp's colour: the density of light samples over its area. */
   float lamp_density;
   uint32_t lamp_count;
   uint32_t colours_instances; /* in RENDER_MODE_AO */
};
GRL_ASSERT_SIZE(render_frame, 264);
