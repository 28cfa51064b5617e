/* SPDX-License-Identifier: MIT */

#include "rework.h"

/* A thread for each draft of each job, the first of which is first_job. */
KERNEL(GRL_FLAT_GROUP)
pair_drafts(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct wishes wishes;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item);
   pair_drafts_from(&loaded, &wishes, share.group * GRL_FLAT_GROUP);
}

KERNEL(GRL_FLAT_GROUP)
list_drafts(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct listing listed;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item);
   list_drafts_from(&loaded, &listed, share.group * GRL_FLAT_GROUP);
}
