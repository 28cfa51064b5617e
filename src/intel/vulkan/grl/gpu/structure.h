/* SPDX-License-Identifier: MIT */

/* Where the parts of a stored structure lie. */

#pragma once

#include "grl_format.h"
#include "portable.h"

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
