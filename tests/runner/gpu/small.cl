/* SPDX-License-Identifier: MIT */

/* Kernels without sub-groups, which PoCL can run. */

#include "small.h"

#define KERNEL(size) kernel __attribute__((reqd_work_group_size(size, 1, 1))) void

#ifndef BIAS
#define BIAS 0
#endif

KERNEL(SMALL_GROUP_SIZE)
echo(uint first, struct small_pair pair, global ulong *out, ulong last)
{
   if (get_local_id(0) == 0) {
      out[0] = first + BIAS;
      out[1] = pair.wide;
      out[2] = pair.narrow;
      out[3] = last;
   }
}

KERNEL(SMALL_GROUP_SIZE)
sum_list(global const struct small_link *link, global ulong *sum)
{
   if (get_local_id(0) != 0)
      return;
   for (*sum = 0; link; link = link->next)
      *sum += link->value;
}

/* Adds the upper half of the values to the lower. */
KERNEL(SMALL_GROUP_SIZE)
fold(global struct small_state *state, global uint *values, uint count)
{
   const uint kept = (count + 1) / 2, i = get_global_id(0);
   if (kept + i < count)
      values[i] += values[kept + i];
   if (i == 0) {
      state->count = kept;
      state->passes++;
   }
}

/* Steps a linear congruential generator, which takes as long as the test likes. */
KERNEL(SMALL_GROUP_SIZE)
advance(global uint *values, uint steps)
{
   const uint i = get_global_id(0);
   uint value = values[i];
   for (uint step = 0; step < steps; step++)
      value = value * 1664525 + 1013904223;
   values[i] = value;
}

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};

/* The table needs relocations, and the array scratch memory. */
KERNEL(SMALL_GROUP_SIZE)
look_up(global uint *values)
{
   const uint i = get_global_id(0);
   volatile uint multiples[256];
   for (uint j = 0; j < 256; j++)
      multiples[j] = j * primes[i % 16];
   values[i] = multiples[values[i]];
}
