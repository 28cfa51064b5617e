/* SPDX-License-Identifier: MIT */

#include "pieces.h"

/* A thread for each piece of each job, the first of which is first_job. */
KERNEL(GRL_PIECE_GROUP)
cut_pieces(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct polygons all;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item), *job = &loaded;
   const uint index = share.group * GRL_PIECE_GROUP + local_id();
   if (index < job->progress->piece_count)
      cut_piece(job, &all, index);
}
