/* SPDX-License-Identifier: MIT */

/* A build's description, as a group holds it, and what the gathering has found. */

#pragma once

#include "group.h"
#include "leaf.h"
#include "structure.h"
#include "uniform.h"

typedef const struct grl_job *job_ref;
typedef GRL_TABLE(struct grl_call) call_ref;

INLINE struct grl_job
load_job(call_ref call, uint index)
{
   GRL_TABLE(struct grl_job) from = UNIFORM_POINTER(call, jobs) + index;
   struct grl_job job;
   job.structure = UNIFORM_POINTER(from, structure);
   job.progress = UNIFORM_POINTER(from, progress);
   job.gathered = UNIFORM_POINTER(from, gathered);
   job.leaves = UNIFORM_POINTER(from, leaves);
   job.nodes = UNIFORM_POINTER(from, nodes);
   job.node_boxes = UNIFORM_POINTER(from, node_boxes);
   job.costs = UNIFORM_POINTER(from, costs);
   job.leaf_blocks = UNIFORM_POINTER(from, leaf_blocks);
   job.refit_entries = UNIFORM_POINTER(from, refit_entries);
   job.builder_items = UNIFORM_POINTER(from, builder_items);
   job.builder_state = UNIFORM_POINTER(from, builder_state);
   job.geometries = UNIFORM_POINTER(from, geometries);
   job.geometry_count = UNIFORM_WORD(from, geometry_count);
   job.max_leaves = UNIFORM_WORD(from, max_leaves);
   job.leaf_type = UNIFORM_WORD(from, leaf_type);
   job.flags = UNIFORM_WORD(from, flags);
   job.builder = UNIFORM_WORD(from, builder);
   job.layout = UNIFORM_WORD(from, layout);
   job.far_deltas = UNIFORM_POINTER(from, far_deltas);
   job.parents = UNIFORM_POINTER(from, parents);
   job.gather_threads = UNIFORM_WORD(from, gather_threads);
   return job;
}

INLINE global ushort *
far_delta(job_ref job, uint2 names)
{
   const uint first = job->geometries[leaf_geometry(names)].place & ~GRL_MAY_SPLIT;
   return &job->far_deltas[first + leaf_primitive(names)];
}

/* As a struct grl_quad has them. */
INLINE uint
delta_and_corners(job_ref job, uint2 names)
{
   const uint corners = leaf_pair(names) >> PAIR_CORNERS_SHIFT;
   uint delta = leaf_pair(names) & GRL_MAX_PAIR_DELTA;
   if (delta == 0 && corners != 0)
      delta = *far_delta(job, names);
   return delta | corners << GRL_QUAD_CORNERS_SHIFT | GRL_QUAD_LAST;
}

INLINE global struct atomic_box *
atomic_bounds(job_ref job)
{
   return (global struct atomic_box *)job->progress->bounds;
}

/* For all the threads of a group, with the box that they have grown together. */
INLINE void
grow_job_bounds(job_ref job, local struct atomic_box *box)
{
   if (local_id() < 6)
      atomic_min(&atomic_bounds(job)->sides[local_id()], box->sides[local_id()]);
}

/* What is final once the leaves are gathered. It is a table to all but the kernel that gathers. */
#ifdef ALL_STAGES
#define GATHERED_WORD(job, field) (*(const global uint *)&(job)->progress->field)
#else
#define GATHERED_WORD(job, field) UNIFORM_WORD((job)->gathered, field)
#endif

INLINE uint
job_leaf_count(job_ref job)
{
   return GATHERED_WORD(job, tree.leaf_count);
}

INLINE struct box
job_bounds(job_ref job)
{
   const uint words[6] = {GATHERED_WORD(job, bounds[0]), GATHERED_WORD(job, bounds[1]),
                          GATHERED_WORD(job, bounds[2]), GATHERED_WORD(job, bounds[3]),
                          GATHERED_WORD(job, bounds[4]), GATHERED_WORD(job, bounds[5])};
   struct atomic_box box;
   for (uint i = 0; i < 6; i++)
      box.sides[i] = as_ordered(words[i]);
   return from_atomic_box(box);
}
