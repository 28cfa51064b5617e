/* SPDX-License-Identifier: MIT */

#include "finish.h"

/* A thread for each leaf, and at least a group for each job. */
KERNEL(GRL_FLAT_GROUP) finish_builds(call_ref call, GRL_TABLE(uint) first_groups, uint job_count)
{
   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, share.item);
   finish_from(&loaded, share.group * GRL_FLAT_GROUP);
}
