/* SPDX-License-Identifier: MIT */

#define GROUP TUNED(64, 512)

#include "collapse.h"

ASSERT_GROUP(GROUP);

/* Any number of groups share the tier's roots. */
KERNEL(GROUP) collapse_tier(call_ref call, uint tier, uint groups)
{
   local struct queue queue;
   local uint next_roots[GROUP / LANES]; /* here, since registers are scarce */

   for (uint i = group_id(); i < call->root_counts[tier]; i = next_roots[sub_group_id()]) {
      next_roots[sub_group_id()] = i + groups;
      collapse_root(call, &queue, call->roots[tier][i], tier);
   }
}
