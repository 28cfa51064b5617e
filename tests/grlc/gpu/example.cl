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

KERNEL(EXAMPLE_GROUP_SIZE)
unpack(global ulong *out, uint unused, struct example_mixture mixture)
{
   const uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
   const uint i = local_id();

#ifdef cl_khr_subgroup_ballot
   const uint dword = mixture.dwords[i % 2 * 4];
#else
   /* intel_clc, which lacks that extension, aborts at an argument with a variable index. */
   const uint dword = mixture.dwords[0] + i % 2 * (mixture.dwords[4] - mixture.dwords[0]);
#endif
   out[i] = mixture.qword + mixture.word + mixture.bytes[1] + dword * primes[i % 12];
}
