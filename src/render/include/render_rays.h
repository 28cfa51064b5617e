/* SPDX-License-Identifier: MIT */

/* Rays, hits, and what a kernel needs to get from one to the other. */

#pragma once

#include "cwbvh.h"

/* Threads in a work-group. */
#define RENDER_GROUP 64

struct GRL_ALIGNED(16) render_ray {
   float origin[3];
   float t_min;
   float direction[3];
   float t_max;
};
GRL_ASSERT_SIZE(render_ray, 32);

#define RENDER_MISS 0xffffffffu

/* Triangles are numbered through all geometries. u and v weigh vertices 1 and 2. */
struct GRL_ALIGNED(16) render_hit {
   float t;
   float u;
   float v;
   uint32_t triangle; /* or RENDER_MISS */
};
GRL_ASSERT_SIZE(render_hit, 16);

struct GRL_ALIGNED(16) render_vertex {
   float position[3];
   uint32_t material; /* of the triangle, in its first vertex */
};
GRL_ASSERT_SIZE(render_vertex, 16);

enum render_format {
   RENDER_FORMAT_XE,
   RENDER_FORMAT_CWBVH,
   /* Woop's unit-space triangles: rays can slip between neighbours. */
   RENDER_FORMAT_CWBVH_WOOP,
   RENDER_FORMAT_COUNT,
};

/* Not a choice of format: a top level of Xe nodes and struct render_instance, over Xe structures.
 */
#define RENDER_FORMAT_SCENE RENDER_FORMAT_COUNT

#define RENDER_NO_INSTANCE 0xffffffffu

/* It takes one block, so a node lists it as it does a node, and rays reach both nearest first. */
struct GRL_ALIGNED(16) render_instance {
   float translation[3]; /* to the world */
   uint32_t root;        /* the block of its structure's */
   uint32_t type;        /* GRL_BLOCK_INSTANCE, where a node has its type */
   float to_x[3];        /* a row of the matrix from the world, after the translation is undone */
   uint32_t index;
   float to_y[3];
   uint32_t first_geometry; /* of its structure, among those of the scene */
   float to_z[3];
};
GRL_ASSERT_SIZE(render_instance, 64);

enum render_goal {
   RENDER_CLOSEST_HIT,
   RENDER_ANY_HIT,
};

/* How persistent threads share the rays. Zero between kernels. */
struct render_progress {
   uint32_t rays_taken;
   uint32_t sub_groups_done;
};
GRL_ASSERT_SIZE(render_progress, 8);

/* A kernel argument, in which OpenCL C allows addresses only as numbers. */
struct render_tracer {
   /* The root, then the other CWBVH nodes or Xe blocks. */
   uint64_t nodes;
   /* CWBVH only. */
   uint64_t triangles;
   /* The number of each Woop triangle, or of each Xe geometry's first. */
   uint64_t numbers;

   /* A scene only: the instance of each ray's hit, and where its bottom levels start. */
   uint64_t hit_instances;
   uint32_t top_blocks;
   uint32_t padding;

   uint64_t progress;
   /* What local memory does not hold of the stacks: 8 bytes a thread and level. */
   uint64_t deep_stacks;
   uint32_t max_groups;

   uint32_t format; /* enum render_format */

   /* A sub-group takes new rays once its lanes have idled for this many steps in all. */
   uint32_t fetch_after_steps;
   /* Triangles wait while under this percentage of the busy lanes have one to test. */
   uint32_t postpone_below_percent;
};
GRL_ASSERT_SIZE(render_tracer, 72);
