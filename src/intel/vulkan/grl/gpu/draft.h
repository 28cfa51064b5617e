/* SPDX-License-Identifier: MIT */

/* The best builder gathers its quads as drafts, and makes leaves of them after
 * pairing and splitting. Until then it borrows arrays of later stages.
 */

#pragma once

#include "grl_best.h"
#include "job.h"

#define EMPTY_SLOT 0xffffffffu

/* Each draft brings two slots of the hash table in which single triangles meet. */
struct GRL_ALIGNED(16) draft_notes {
   uint slots[2];
   uint is_absorbed; /* by another draft, which has made a pair of both */
   uint wish;        /* how many leaves it would add, in 256ths */
};
GRL_ASSERT_SIZE(draft_notes, sizeof(struct grl_binary_node));

#define NO_EDGE 3

/* What the gathering saw of a draft's vertices. */
struct GRL_ALIGNED(16) draft_shape {
   /* The ends of a single triangle's longest edge: their positions, or else their indices,
    * since an update may part vertices that only their positions join.
    */
   uint from[3];
   uint from_corner; /* the other end is the next corner; NO_EDGE if the draft may not pair */
   uint to[3];
   float least_area; /* what the boxes of ever smaller pieces come to */
};
GRL_ASSERT_SIZE(draft_shape, sizeof(struct grl_leaf));

/* One of the leaves into which a draft is cut. */
struct GRL_ALIGNED(16) piece {
   uint draft;
   uint index;
   uint count;
   uint leaf;
};
_Static_assert(sizeof(struct piece) <= sizeof(struct grl_box), "a piece borrows a node's box");

INLINE uint
next_corner(uint corner)
{
   return corner == 2 ? 0 : corner + 1;
}

INLINE bool
has_drafts(job_ref job)
{
   return job->builder == GRL_BUILDER_BEST && job->leaf_type == GRL_BLOCK_QUAD;
}

INLINE global struct grl_leaf *
drafts(job_ref job)
{
   return (global struct grl_leaf *)job->builder_items;
}

INLINE global struct draft_notes *
draft_notes(job_ref job)
{
   return (global struct draft_notes *)job->nodes;
}

INLINE global struct draft_shape *
draft_shapes(job_ref job)
{
   return (global struct draft_shape *)job->leaves;
}

INLINE global struct piece *
pieces(job_ref job)
{
   return (global struct piece *)job->node_boxes;
}

INLINE global uint *
added_leaves(job_ref job)
{
   return ((global struct grl_split_sums *)job->builder_state)->added_leaves;
}
