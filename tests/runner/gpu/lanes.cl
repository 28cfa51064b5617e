/* SPDX-License-Identifier: MIT */

#include "lanes.h"
#include "portable.h"

KERNEL(LANES_GROUP_SIZE)
use_lanes(global const uint *values, global struct lanes_result *results)
{
   local uint shared[LANES_GROUP_SIZE];
   global struct lanes_result *result = &results[local_id()];
   const uint value = values[local_id()];

   result->lanes = LANES;
   result->lane = lane_id();
   result->odd_votes = lanes_ballot(value & 1);
   result->odd_rank = lanes_rank(result->odd_votes);
   result->of_next_lane = lanes_read(value, lane_id() + 1);
   result->sum = lanes_sum(value);
   result->sum_below = lanes_sum_below(value);

   shared[local_id()] = value;
   lanes_sync_local();
   result->of_mirrored_lane = shared[local_id() ^ (LANES - 1)];
}

/* Sums the leaves of a binary heap from the bottom up: the second group to
 * arrive at a node reads what the first has written.
 */
KERNEL(LANES_GROUP_SIZE)
pass_on(global uint *arrivals, global uint *values, uint leaves)
{
   if (local_id() != 0)
      return;

   uint node = leaves + group_id();
   values[node] = group_id();
   for (node /= 2; node; node /= 2) {
      device_release();
      if (atomic_inc(&arrivals[node]) == 0)
         return;
      device_acquire();
      values[node] = values[2 * node] + values[2 * node + 1];
   }
}
