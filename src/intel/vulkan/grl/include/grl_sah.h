/* SPDX-License-Identifier: MIT */

/* The SAH builder's queues, shared by its kernels, its metakernel and the host. */

#pragma once

#include "grl_job.h"

/* The most leaves that one group builds a tree of. */
#define GRL_SUBTREE_LEAVES 512

/* Leaves a group, and bins an axis, of the breadth-first phase. */
#define GRL_CHUNK_LEAVES 2048
#define GRL_TOP_BINS     16

/* A box and a count. */
#define GRL_BIN_WORDS 7

/* After this many levels tasks are halved by count, until they are subtrees. */
#define GRL_SAH_LEVELS 40
#define GRL_TOP_LEVELS (GRL_SAH_LEVELS + 33 - GRL_BITS_BELOW(GRL_SUBTREE_LEAVES))

/* So many waiting subtrees are worth a dispatch beside the loop. */
#define GRL_SUBTREES_WORTH_A_DISPATCH 4096

#define GRL_SPAN_IS_LEFT  (1u << 31)
#define GRL_SPAN_IN_SPARE (1u << 30) /* in the job's builder_items, not its leaves */
#define GRL_SPAN_PARENT   GRL_NO_PARENT

/* A run of leaves and its place in the binary tree. */
struct GRL_ALIGNED(16) grl_span {
   uint32_t job;
   uint32_t begin;
   uint32_t count;
   uint32_t parent_and_flags;
};
GRL_ASSERT_SIZE(grl_span, 16);

/* A span of more than GRL_SUBTREE_LEAVES, to be partitioned in the next level.
 * Such spans never overlap, so begin / GRL_SUBTREE_LEAVES gives each its own.
 */
struct GRL_ALIGNED(16) grl_task {
   struct grl_span span;

   /* Left of the split are the leaves whose bin on the axis is below the plane, or
    * without an axis the first left_count.
    */
   uint32_t axis;
   uint32_t plane;
   float bins_start;
   float bins_per_unit;
   uint32_t left_count; /* as the parent's bins have it */

   uint32_t moved[2];
   uint32_t chunks_done;

   struct grl_box centers[2];
   uint32_t bins[2][3][GRL_TOP_BINS][GRL_BIN_WORDS];
};
GRL_ASSERT_SIZE(grl_task, 96 + 24 * GRL_TOP_BINS * GRL_BIN_WORDS);

struct GRL_ALIGNED(16) grl_chunk {
   GRL_POINTER(struct grl_task) task;
   uint32_t job;
   uint32_t index;
};
GRL_ASSERT_SIZE(grl_chunk, 16);

struct grl_sah_counters {
   uint32_t subtrees;
   uint32_t subtrees_taken;
   uint32_t large_builds;
   uint32_t chunks[GRL_TOP_LEVELS];

   /* The next even and odd level. Arguments that changed would cost a flush of L3. */
   uint32_t next_levels[2];
};

/* Subtrees are only ever appended. Levels use the two chunk lists in turn. */
struct grl_sah_queues {
   GRL_POINTER(struct grl_sah_counters) counters;
   GRL_POINTER(struct grl_span) subtrees;
   GRL_POINTER(struct grl_chunk) even_chunks;
   GRL_POINTER(struct grl_chunk) odd_chunks;
};
GRL_ASSERT_SIZE(grl_sah_queues, 32);
