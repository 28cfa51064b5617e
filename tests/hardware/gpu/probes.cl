/* SPDX-License-Identifier: MIT */

#include "portable.h"
#include "probe_memory.h"

typedef global struct probe_memory *memory_ref;

INLINE uint
value_index(void)
{
   return group_id() * PROBE_GROUP + local_id();
}

INLINE void
tally(memory_ref memory, bool is_right)
{
   if (is_right)
      atomic_inc(memory->right);
}

KERNEL(PROBE_GROUP)
fill(memory_ref memory, uint pass)
{
   memory->values[value_index()] = PROBE_FILLING(value_index(), pass);
}

/* Reads what a distant group wrote: by a plain load, and as the builders read their tables. */
KERNEL(PROBE_GROUP)
check(memory_ref memory, GRL_TABLE(struct probe_memory) table, uint pass)
{
   const uint own = PROBE_VALUES - 1 - value_index();
   const uint shared = (group_id() + PROBE_GROUPS / 2) % PROBE_GROUPS * PROBE_GROUP;
   tally(memory, memory->values[own] == PROBE_FILLING(own, pass) &&
                    table->values[shared] == PROBE_FILLING(shared, pass));
}

KERNEL(PROBE_GROUP)
add(memory_ref memory, uint index, uint amount)
{
   if (local_id() == 0)
      atomic_add(&memory->values[index], amount);
}

KERNEL(PROBE_GROUP)
dawdle(memory_ref memory, uint steps)
{
   uint random = local_id();
   for (uint i = 0; i < steps; i++)
      random = PROBE_NEXT_RANDOM(random);
   memory->values[local_id()] = random;
}

INLINE bool
swap_locally(local uint *words, uint count, uint group_size, uint pass)
{
   const uint tag = (pass * PROBE_GROUPS + group_id()) << 16;
   for (uint i = local_id(); i < count; i += group_size)
      words[i] = tag + i;
   barrier(CLK_LOCAL_MEM_FENCE);

   bool is_right = true;
   for (uint i = local_id(); i < count; i += group_size)
      is_right &= words[count - 1 - i] == tag + count - 1 - i;
   return is_right;
}

KERNEL(PROBE_SMALL_GROUP)
swap_few(memory_ref memory, uint pass)
{
   local uint words[PROBE_SMALL_GROUP];
   tally(memory, swap_locally(words, PROBE_SMALL_GROUP, PROBE_SMALL_GROUP, pass));
}

KERNEL(PROBE_LARGE_GROUP)
swap_many(memory_ref memory, uint pass)
{
   local uint words[16 * PROBE_LARGE_GROUP];
   tally(memory, swap_locally(words, 16 * PROBE_LARGE_GROUP, PROBE_LARGE_GROUP, pass));
}

/* Each group waits for the one that started before it, and may take a count from it. */
KERNEL(LANES)
relay(memory_ref memory, uint hands_over)
{
   if (local_id() != 0)
      return;

   global uint *done = memory->values, *counts = memory->values + PROBE_LINKS;
   const uint ticket = atomic_inc(memory->tickets);

   /* A zero, which brings the line of the neighbour's count into this core's cache too early. */
   uint count = counts[ticket];

   while (ticket && !device_load(&done[ticket - 1]))
      continue;

   if (hands_over) {
      device_acquire();
      count += ticket ? counts[ticket - 1] : 0;
      counts[ticket] = count + 1;
      device_release();
   }
   atomic_or(&done[ticket], 1);
   tally(memory, !hands_over || count == ticket);
}

KERNEL(PROBE_GROUP)
widen_halves(memory_ref memory)
{
   global uint *value = &memory->values[value_index()];
   *value = as_uint(vload_half(0, (const global half *)value));
}

KERNEL(PROBE_GROUP)
invert(memory_ref memory)
{
   global uint *value = &memory->values[value_index()];
   *value = as_uint(1.0f / as_float(*value));
}

/* Every load, division and shuffle needs the result of the one before. */
KERNEL(PROBE_GROUP)
chase(memory_ref memory)
{
   uint own = value_index();
   for (uint i = 0; i < PROBE_CHASE_STEPS; i++) {
      const uint neighbours = lanes_read(own, lane_id() ^ 1);
      own = PROBE_CHASE(memory->values, own, neighbours);
   }
   memory->values[PROBE_LINKS + value_index()] = own;
}
