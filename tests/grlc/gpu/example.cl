/* SPDX-License-Identifier: MIT */

#include "example.h"
#include "portable.h"

/* Adds the upper half of the values to the lower. */
KERNEL(EXAMPLE_GROUP_SIZE)
fold(struct example_job job, uint count)
{
   global struct example_state *state = (global struct example_state *)job.state;
   global uint *values = (global uint *)job.values;
   const uint kept = (count + 1) / 2, i = group_id() * EXAMPLE_GROUP_SIZE + local_id();
   if (kept + i < count)
      values[i] += values[kept + i];
   if (i == 0)
      state->count = kept;
}

KERNEL(EXAMPLE_GROUP_SIZE)
record(global uint *out, uint small, ulong large)
{
   if (local_id() == 0 && group_id() == 0) {
      out[0] = small;
      out[1] = (uint)large;
      out[2] = (uint)(large >> 32);
      out[3] = (uint)get_num_groups(0);
   }
}
