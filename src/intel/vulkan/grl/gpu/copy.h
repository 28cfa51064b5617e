/* SPDX-License-Identifier: MIT */

/* Copies a structure, with any number of threads. */

#pragma once

#include "grid.h"
#include "job.h"

/* Serialized structures are aligned to no more than 8 bytes. */
INLINE void
copy_structure_bytes(global void *to, const global struct grl_header *from, uint thread,
                     uint threads)
{
   const ulong pairs = from->size_B / sizeof(ulong2);
   for (ulong i = thread; i < pairs; i += threads)
      vstore2(vload2(i, (const global ulong *)from), i, (global ulong *)to);
}

INLINE void
write_empty_structure(global struct grl_header *to, const global struct grl_header *like)
{
   for (uint i = 0; i < (GRL_ROOT_OFFSET_B + GRL_BLOCK_B) / sizeof(uint4); i++)
      ((global uint4 *)to)[i] = 0;
   to->root_offset_B = GRL_ROOT_OFFSET_B;
   to->magic = GRL_MAGIC;
   to->version = GRL_FORMAT_VERSION;
   to->size_B = GRL_ROOT_OFFSET_B + GRL_BLOCK_B;
   to->leaf_type = like->leaf_type;
   to->layout = like->layout;
   to->node_count = to->block_count = 1;
   store_box(&to->bounds, empty_box());

   global struct grl_node *root = block_at(to, 0);
   write_grid(root, grid_over(empty_box()), 0xff);
   root->child_offset_blocks = 1;
   for (uint i = 0; i < 3 * GRL_NODE_WIDTH; i++)
      root->planes[i / GRL_NODE_WIDTH][0][i % GRL_NODE_WIDTH] = GRL_INVALID_LOWER;
}

/* An update that is not in place starts from a copy, or from nothing if that would not fit. */
INLINE void
copy_source(GRL_TABLE(struct grl_update) update, uint thread, uint threads)
{
   const global struct grl_header *source = update->source;
   if (source == update->structure)
      return;

   if (source->size_B <= update->structure_B)
      copy_structure_bytes(update->structure, source, thread, threads);
   else if (thread == 0)
      write_empty_structure(update->structure, source);
}
