/* SPDX-License-Identifier: MIT */

#include "gather_instances.h"

/* A thread for each instance of each job. */
KERNEL(GRL_FLAT_GROUP) gather_instances(call_ref call, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct instance_gathering all;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, share.item);
   gather_instances_from(&loaded, &all, share.group * GRL_FLAT_GROUP);
}
