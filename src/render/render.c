/* SPDX-License-Identifier: MIT */

#include "render.h"

#include <string.h>

#include "util/macros.h"
#include "util/u_math.h"

#include "cwbvh_encode.grl.h"
#include "path_tracer.grl.h"
#include "trace_rays.grl.h"

/* More threads than a large GPU holds at once. A very deep tree gets fewer. */
#define MAX_TRACE_THREADS (1u << 18)
#define MAX_DEEP_STACKS_B (64u << 20)
#define STACK_ENTRY_B     8

/* Measured: see docs/render.md. */
#define FETCH_AFTER_STEPS      16
#define POSTPONE_BELOW_PERCENT 30

static uint64_t
take(uint64_t *next, uint64_t count, uint64_t element_B)
{
   const uint64_t start = *next;
   *next += align64(count * element_B, GRL_BLOCK_B);
   return start;
}

/* 0 if the batch is out of memory. */
static uint64_t
upload_table(struct grl_batch *batch, const void *table, size_t size_B)
{
   const struct grl_allocation memory = batch->driver->allocate(batch, GRL_MEMORY_TABLE, size_B);
   if (memory.address)
      memcpy(memory.map, table, size_B);
   return memory.address;
}

/* Each wide node stands for a binary node of its own, so there are fewer than leaves. */
static struct cwbvh_encoder
place_cwbvh(const struct render_cwbvh *cwbvh, uint64_t scratch, struct render_cwbvh_sizes *sizes)
{
   const uint32_t count = MAX2(GRL_MAX_LEAVES(cwbvh->triangle_count), 1);
   struct cwbvh_encoder encoder = {0};

   uint64_t next = cwbvh->address;
   encoder.counts = take(&next, 1, sizeof(struct cwbvh_counts));
   encoder.nodes = take(&next, count, sizeof(struct cwbvh_node));
   encoder.triangles = take(&next, count, sizeof(struct cwbvh_triangle));
   if (cwbvh->format == RENDER_FORMAT_CWBVH_WOOP)
      encoder.numbers = take(&next, count, sizeof(uint32_t));
   sizes->structure_B = next - cwbvh->address;

   next = scratch;
   encoder.queue = take(&next, count, sizeof(uint32_t));
   encoder.links = take(&next, count, sizeof(struct cwbvh_link));
   encoder.plans = take(&next, count, sizeof(struct cwbvh_plan));
   sizes->scratch_B = next - scratch;
   return encoder;
}

struct render_cwbvh_sizes
render_get_cwbvh_sizes(const struct render_cwbvh *cwbvh)
{
   struct render_cwbvh_sizes sizes;
   place_cwbvh(cwbvh, 0, &sizes);
   return sizes;
}

void
render_cmd_encode_cwbvh(struct grl_batch *batch, const struct render_cwbvh *cwbvh,
                        struct grl_binary_tree tree, uint64_t vertices, uint64_t scratch)
{
   struct cwbvh_encoder encoder = place_cwbvh(cwbvh, scratch, &(struct render_cwbvh_sizes){0});
   encoder.tree = tree;
   encoder.vertices = vertices;
   grl_cwbvh_encode_tree(batch, upload_table(batch, &encoder, sizeof(encoder)), encoder.counts);
}

static uint32_t
max_groups(uint32_t depth)
{
   const uint32_t threads = MIN2(MAX_DEEP_STACKS_B / STACK_ENTRY_B / depth, MAX_TRACE_THREADS);
   return MAX2(threads / RENDER_GROUP, 1);
}

uint64_t
render_get_tracer_scratch_size(uint32_t depth)
{
   return GRL_BLOCK_B + (uint64_t)max_groups(depth) * RENDER_GROUP * depth * STACK_ENTRY_B;
}

static struct render_tracer
make_tracer(enum render_format format, uint32_t depth, uint64_t scratch)
{
   return (struct render_tracer){
      .progress = scratch,
      .deep_stacks = scratch + GRL_BLOCK_B,
      .max_groups = max_groups(depth),
      .format = format,
      .fetch_after_steps = FETCH_AFTER_STEPS,
      .postpone_below_percent = POSTPONE_BELOW_PERCENT,
   };
}

struct render_tracer
render_cwbvh_tracer(const struct render_cwbvh *cwbvh, uint32_t depth, uint64_t scratch)
{
   const struct cwbvh_encoder places = place_cwbvh(cwbvh, 0, &(struct render_cwbvh_sizes){0});
   struct render_tracer tracer = make_tracer(cwbvh->format, depth, scratch);
   tracer.nodes = places.nodes;
   tracer.triangles = places.triangles;
   tracer.numbers = places.numbers;
   return tracer;
}

struct render_tracer
render_xe_tracer(uint64_t structure, uint64_t first_triangles, uint32_t depth, uint64_t scratch)
{
   struct render_tracer tracer = make_tracer(RENDER_FORMAT_XE, depth, scratch);
   tracer.nodes = structure + GRL_ROOT_OFFSET_B;
   tracer.numbers = first_triangles;
   return tracer;
}

struct render_tracer
render_scene_tracer(uint64_t blocks, uint32_t top_blocks, uint64_t first_triangles, uint32_t depth,
                    uint64_t scratch)
{
   struct render_tracer tracer = make_tracer(RENDER_FORMAT_SCENE, depth, scratch);
   tracer.nodes = blocks;
   tracer.top_blocks = top_blocks;
   tracer.numbers = first_triangles;
   return tracer;
}

void
render_cmd_trace(struct grl_batch *batch, const struct render_tracer *tracer, enum render_goal goal,
                 uint64_t rays, uint64_t hits, uint32_t count)
{
   grl_trace_rays(batch, *tracer, rays, hits, count, goal);
}

uint64_t
render_place_paths(struct render_frame *frame, uint32_t closure_count, uint64_t address)
{
   const uint64_t count = frame->path_count;
   uint64_t next = address;

   frame->queue_lengths = take(&next, RENDER_QUEUE_COUNT, sizeof(uint32_t));
   frame->queues = take(&next, RENDER_QUEUE_COUNT * count, sizeof(uint32_t));
   frame->paths = take(&next, count, sizeof(struct render_path));
   frame->rays = take(&next, count, sizeof(struct render_ray));
   frame->hits = take(&next, count, sizeof(struct render_hit));
   frame->throughput = take(&next, count, sizeof(struct render_colour));
   frame->radiance = take(&next, count, sizeof(struct render_colour));
   frame->shadow_rays = take(&next, count, sizeof(struct render_ray));
   frame->unshadowed = take(&next, count, sizeof(struct render_colour));
   frame->surfaces = take(&next, count, sizeof(struct render_surface));
   frame->closures = take(&next, closure_count * count, sizeof(struct render_closure));
   return next - address;
}

uint32_t
render_bytes_per_path(uint32_t closure_count)
{
   /* Over this many paths, the division drops the queues' lengths and all padding. */
   struct render_frame frame = {.path_count = RENDER_MAX_PATHS};
   return render_place_paths(&frame, closure_count, 0) / RENDER_MAX_PATHS;
}

void
render_cmd_samples(struct grl_batch *batch, const struct render_frame *frame,
                   const struct render_tracer *tracer, uint64_t first, uint32_t count)
{
   /* Postponing would make a ray's cost depend on its neighbours. */
   struct render_tracer tuned = *tracer;
   tuned.hit_instances = frame->hit_instances;
   if (frame->mode == RENDER_MODE_HEAT)
      tuned.postpone_below_percent = 0;

   const uint32_t first_sample = first % frame->samples;
   grl_path_tracer_samples(batch, tuned, upload_table(batch, frame, sizeof(*frame)),
                           frame->queue_lengths, frame->mode, frame->path_count,
                           first / frame->samples, first_sample, first_sample + count);
}
