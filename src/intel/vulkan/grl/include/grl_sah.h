/* SPDX-License-Identifier: MIT */

/* The SAH builder's queues, shared by its kernels, its metakernel and the host. */

#pragma once

#include "grl_job.h"

/* The most leaves that one group builds a tree of. */
#define GRL_SUBTREE_LEAVES 512

/* Leaves a group, in the breadth-first phase. */
#define GRL_CHUNK_LEAVES 2048

/* A level of that phase cuts a task in two, and its parts again, up to so many times. */
#define GRL_LEVEL_CUTS  5
#define GRL_LEVEL_PARTS (1 << GRL_LEVEL_CUTS)

/* After this many levels tasks are cut into 16 by count, until they are subtrees. */
#define GRL_SAH_LEVELS 8
#define GRL_TOP_LEVELS (GRL_SAH_LEVELS + 32 / 4)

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

/* A group's share of a task, which is a span of more than GRL_SUBTREE_LEAVES. */
struct GRL_ALIGNED(32) grl_chunk {
   struct grl_span task;
   uint32_t index;
   uint32_t grid; /* see gpu/sah_cells.h */
   struct grl_box centers;
   uint32_t pad[4];
};
GRL_ASSERT_SIZE(grl_chunk, 64);

struct grl_sah_counters {
   uint32_t subtrees;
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
