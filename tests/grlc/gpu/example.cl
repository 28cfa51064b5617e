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

constant uint squares[] = {0, 1, 4, 9, 16, 25, 36, 49};

/* It has constants, local memory and a barrier. */
KERNEL(EXAMPLE_GROUP_SIZE)
look_up(global uint *values)
{
   local uint found[EXAMPLE_GROUP_SIZE];
   found[local_id()] = squares[values[local_id()] % 8];
   barrier(CLK_LOCAL_MEM_FENCE);
   values[local_id()] = found[EXAMPLE_GROUP_SIZE - 1 - local_id()];
}
