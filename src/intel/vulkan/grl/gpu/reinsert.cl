/* SPDX-License-Identifier: MIT */

#include "grl_best.h"

#define GROUP GRL_CROWN_NODES

#include "reinsert.h"

ASSERT_GROUP(GROUP);

/* A group for each job, the first of which is first_job. */
KERNEL(GROUP) reinsert_crowns(call_ref call, uint first_job)
{
   local struct crown crown;
   local struct claims claims;

   const struct grl_job loaded = load_job(call, first_job + group_id());
   reinsert_crown(&loaded, &crown, &claims);
}
