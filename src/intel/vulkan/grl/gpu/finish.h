/* SPDX-License-Identifier: MIT */

/* The last stage of every build: the leaves' blocks, the tables and the header. */

#pragma once

#include "job.h"
#include "leaf_block.h"

_Static_assert(GRL_FLAT_GROUP * sizeof(uint) >= GRL_ROOT_OFFSET_B,
               "each word of padding has a thread");

INLINE uint
leaf_table_entries(job_ref job)
{
   const bool has_table =
      job->flags & GRL_STRUCTURE_UPDATABLE || job->leaf_type == GRL_BLOCK_INSTANCE;
   return has_table ? job_leaf_count(job) : 0;
}

INLINE struct grl_header
make_header(job_ref job)
{
   const global struct grl_progress *progress = job->progress;
   const uint leaf_count = job_leaf_count(job);

   struct grl_header header;
   header.root_offset_B = GRL_ROOT_OFFSET_B;
   header.magic = GRL_MAGIC;
   header.version = GRL_FORMAT_VERSION;
   header.leaf_type = job->leaf_type;
   header.flags = job->flags | (progress->piece_count ? GRL_STRUCTURE_SPLIT : 0);
   header.layout = job->layout;
   header.pad = 0;
   header.geometry_count = job->geometry_count;
   header.primitive_count = progress->primitive_count;
   header.instance_count = job->leaf_type == GRL_BLOCK_INSTANCE ? leaf_count : 0;
   header.leaf_count = leaf_count;
   header.block_count = progress->block_count;
   header.node_count = header.block_count - leaf_count * blocks_of_leaf(job->leaf_type);

   const uint refit_entries = job->flags & GRL_STRUCTURE_UPDATABLE ? header.node_count : 0;
   const uint blocks = header.block_count + blocks_of_table(leaf_table_entries(job), sizeof(uint)) +
                       blocks_of_table(refit_entries, sizeof(struct grl_refit_entry));
   header.size_B = GRL_ROOT_OFFSET_B + (ulong)blocks * GRL_BLOCK_B;
   return header;
}

/* Each thread writes its share of the zeros that pad the header and the tables. */
INLINE void
write_header(job_ref job)
{
   const struct grl_header header = make_header(job);
   if (local_id() == 0) {
      *job->structure = header;
      store_box(&job->structure->bounds, job_bounds(job));
   }

   const uint word = sizeof(header) / sizeof(uint) + local_id();
   if (word < GRL_ROOT_OFFSET_B / sizeof(uint))
      ((global uint *)job->structure)[word] = 0;

   const uint entry = leaf_table_entries(job) + local_id();
   if (entry < blocks_of_table(leaf_table_entries(job), sizeof(uint)) * GRL_BLOCK_B / sizeof(uint))
      leaf_table(job->structure, header.block_count)[entry] = 0;
}

INLINE void
write_refit_entry(job_ref job, uint entry)
{
   const struct grl_header header = make_header(job);
   const uint entry_B = sizeof(struct grl_refit_entry);
   if (entry < blocks_of_table(header.node_count, entry_B) * (GRL_BLOCK_B / entry_B)) {
      ((global uint4 *)refit_table(job->structure, header.block_count, header.leaf_count))[entry] =
         entry < header.node_count ? ((global uint4 *)job->refit_entries)[entry] : 0;
   }
}

/* Whoever first sets a bit in a node's mask takes it on to the parent. */
INLINE void
carry_mask(job_ref job, uint block)
{
   for (uint mask = leaf_mask(block_at(job->structure, block)); mask != 0 && block != 0;) {
      block = job->parents[block];
      global struct grl_node *node = block_at(job->structure, block);
      mask &= ~(atomic_or((global uint *)&node->exponent[2], mask << 8) >> 8);
   }
}

INLINE void
write_leaf(job_ref job, uint index)
{
   const uint2 names = *(global uint2 *)&job->leaves[index].primitive;
   const uint primitive = leaf_primitive(names), block = job->leaf_blocks[index];
   global uint *table = leaf_table(job->structure, job->progress->block_count);
   global void *leaf = block_at(job->structure, block);

   if (job->leaf_type == GRL_BLOCK_INSTANCE) {
      table[primitive] = block;
      write_instance(leaf, find_instance(open_input(job->geometries), primitive), primitive,
                     job->layout);
      carry_mask(job, block);
      return;
   }

   if (job->flags & GRL_STRUCTURE_UPDATABLE)
      table[index] = block;
   const struct input input =
      open_geometry(job->geometries, job->geometry_count, leaf_geometry(names));
   if (job->leaf_type == GRL_BLOCK_QUAD)
      write_quad(leaf, input, primitive, delta_and_corners(job, names));
   else
      write_procedural(leaf, input, primitive);
}

/* For all the threads of a group, the first of which has the leaf of that number. */
INLINE void
finish_from(job_ref job, uint first)
{
   const uint index = first + local_id();
   if (first == 0)
      write_header(job);
   if (job->flags & GRL_STRUCTURE_UPDATABLE)
      write_refit_entry(job, index);
   if (index < job_leaf_count(job))
      write_leaf(job, index);
}
