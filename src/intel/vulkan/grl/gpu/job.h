/* SPDX-License-Identifier: MIT */

/* How a group finds its job, and the parts of that job's structure. */

#pragma once

#include "grl_job.h"
#include "leaf.h"

#define ASSERT_RANGE(value, least, most, reason) \
   _Static_assert((value) >= (least), reason);   \
   _Static_assert((value) <= (most), reason)

#define ASSERT_GROUP(size)                                                           \
   ASSERT_RANGE(size, LANES, 1024, "a group has from a sub-group to 1,024 threads"); \
   _Static_assert((size) % LANES == 0, "a group consists of whole sub-groups")

ASSERT_GROUP(GRL_FLAT_GROUP);

/* What NVIDIA's OpenCL gives a group; Intel's GPUs have more. */
#define ASSERT_LOCAL(bytes) \
   _Static_assert((bytes) <= 48 * 1024, "a group has 48 KiB of local memory")

typedef const struct grl_job *job_ref;
typedef GRL_TABLE(struct grl_call) call_ref;

/* Intel's compiler holds a value once for the whole sub-group, in a quarter of
 * the registers, only if it comes from 32-bit loads. These read a field so, from
 * a table entry aligned to 32 bytes; fields that lie together share one load.
 */
#define FIELD_OFFSET(entry, field) __builtin_offsetof(__typeof__(*(entry)), field)
#define UNIFORM_PAIR(entry, field) \
   uniform_pair((GRL_TABLE(uint8))(entry), FIELD_OFFSET(entry, field))
#define UNIFORM_POINTER(entry, field) \
   ((__typeof__((entry)->field))as_ulong(UNIFORM_PAIR(entry, field)))
#define UNIFORM_WORD(entry, field) \
   (FIELD_OFFSET(entry, field) % 8 ? UNIFORM_PAIR(entry, field).y : UNIFORM_PAIR(entry, field).x)

INLINE uint2
uniform_pair(GRL_TABLE(uint8) entry, uint offset_B)
{
   const uint8 words = entry[offset_B / sizeof(uint8)];
   const uint4 half_words = offset_B & 16 ? words.hi : words.lo;
   return offset_B & 8 ? half_words.hi : half_words.lo;
}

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

/* Of what is final once the leaves are gathered: a table, except to the kernel that gathers them.
 */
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

INLINE global uint *
leaf_table(global struct grl_header *structure, uint block_count)
{
   return block_at(structure, block_count);
}

INLINE global struct grl_refit_entry *
refit_table(global struct grl_header *structure, uint block_count, uint leaf_count)
{
   return block_at(structure, block_count + blocks_of_table(leaf_count, sizeof(uint)));
}
