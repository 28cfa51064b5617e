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

/* For each gap between sorted leaves, the far end of the first range to reach it. */
INLINE global uint *
waiting_bounds(job_ref job)
{
   return (global uint *)(other_pairs(job) + job->max_leaves);
}
