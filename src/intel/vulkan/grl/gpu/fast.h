/* SPDX-License-Identifier: MIT */

/* How the fast builder's kernels divide a job's builder_items. */

#pragma once

#include "grl_sort.h"
#include "job.h"

#define NOBODY 0xffffffffu

/* A Morton code and a leaf; in order after the last pass. */
INLINE global uint2 *
sorted_leaves(job_ref job)
{
   return (global uint2 *)job->builder_items;
}

/* The sort's second buffer, and then the clusters that each range has left. */
INLINE global uint2 *
other_pairs(job_ref job)
{
   return sorted_leaves(job) + job->max_leaves;
}

/* What is known of the gap before a sorted leaf. */
struct GRL_ALIGNED(8) gap {
   uint waiting_bound; /* the far end of the first range to reach it */
   uint tie_height;    /* between equal codes; 0 if only their places part them */
};

/* Heights of gaps: by place, then from ties.cl, then by code. */
#define LEAST_TIE_HEIGHT  33
#define LEAST_CODE_HEIGHT 256

INLINE global struct gap *
gaps(job_ref job)
{
   return (global struct gap *)(other_pairs(job) + job->max_leaves);
}

/* Eight bytes a leaf. */
INLINE global void *
after_gaps(job_ref job)
{
   return gaps(job) + job->max_leaves;
}

INLINE global struct grl_sort_state *
sort_state(job_ref job)
{
   return (global struct grl_sort_state *)job->builder_state;
}
