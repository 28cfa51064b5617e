/* SPDX-License-Identifier: MIT */

/* How a group finds its job, and the parts of that job's structure. */

#pragma once

#include "box.h"
#include "grl_job.h"

typedef GRL_TABLE(struct grl_job) job_ref;
typedef GRL_TABLE(struct grl_call) call_ref;

struct share {
   uint item;
   uint group; /* counted from the item's first */
};

/* A dispatch's groups are shared among items, such as jobs or geometries. */
INLINE struct share
find_share(GRL_TABLE(uint) first_groups, uint items)
{
   /* Of items that start at one group, all but the last are empty. */
   uint low = 0, high = items, first_group = 0;
   while (high - low > 1) {
      const uint middle = (low + high) / 2;
      const uint start = first_groups[middle];
      const bool started = start <= group_id();
      first_group = started ? start : first_group;
      low = started ? middle : low;
      high = started ? high : middle;
   }

   struct share share;
   share.item = low;
   share.group = group_id() - first_group;
   return share;
}

INLINE global struct atomic_box *
atomic_bounds(job_ref job)
{
   return (global struct atomic_box *)job->progress->bounds;
}

INLINE struct box
job_bounds(job_ref job)
{
   return from_atomic_box(*atomic_bounds(job));
}

INLINE global void *
block_at(global struct grl_header *structure, uint block)
{
   return (global uchar *)structure + GRL_ROOT_OFFSET_B + (ulong)block * GRL_BLOCK_B;
}

INLINE uint
blocks_of_leaf(uint leaf_type)
{
   return leaf_type == GRL_BLOCK_INSTANCE ? sizeof(struct grl_instance) / GRL_BLOCK_B : 1;
}

INLINE uint
blocks_of_table(uint entries, uint entry_B)
{
   const uint per_block = GRL_BLOCK_B / entry_B;
   return (entries + per_block - 1) / per_block;
}

INLINE global struct grl_refit_entry *
refit_table(global struct grl_header *structure, uint block_count, uint instance_count)
{
   return block_at(structure, block_count + blocks_of_table(instance_count, sizeof(uint)));
}
