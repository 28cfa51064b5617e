/* SPDX-License-Identifier: MIT */

/* What the host knows of the passes around the SAH builder that make the best trees. */

#pragma once

#include "grl_job.h"

/* Splits add at most one leaf to this many. */
#define GRL_LEAVES_A_SPLIT 10

/* Pieces a group. */
#define GRL_PIECE_GROUP 64

/* The budget decides on one of these levels, each of which splits less than the one before. */
#define GRL_SPLIT_LEVELS 16

/* A job's builder_state, until the SAH builder starts. */
struct grl_split_sums {
   uint32_t added_leaves[GRL_SPLIT_LEVELS];
};

/* Reinsertion works among so many of the largest binary nodes. */
#define GRL_CROWN_NODES 512
