/* SPDX-License-Identifier: MIT */

#include "eu_functions.h"

KERNEL(GROUP_SIZE) cases16(global uint *in, global uint *out)
{
   compute_cases(in, out);
}

KERNEL(GROUP_SIZE) diverge16(global uint *in, global uint *out)
{
   diverge_and_share(in, out);
}

KERNEL(1024) histogram(global uint *in, global uint *out)
{
   local uint counts[1024];
   counts[local_id()] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);
   atomic_inc(&counts[in[get_global_id(0)] % 1024]);
   barrier(CLK_LOCAL_MEM_FENCE);
   atomic_add(&out[local_id()], counts[local_id()]);
}

/* Each group takes a ticket, and waits for the one before. */
KERNEL(GROUP_SIZE) look_back(global uint *in, global uint *out)
{
   if (local_id() != 0)
      return;
   const uint ticket = atomic_inc(&in[0]);
   uint before = 0;
   while (ticket > 0 && before == 0)
      before = device_load(&out[ticket - 1]);
   atomic_xchg(&out[ticket], before + 1);
}

/* The first group to come works for a while, and the others wait for it with plain loads. */
KERNEL(GROUP_SIZE) wait_for_first(global uint *in, global uint *out)
{
   volatile global uint *words = out;
   if (local_id() != 0)
      return;
   if (atomic_inc(&in[0]) == 0) {
      for (uint i = in[1]; i > 0; i--)
         words[64] = i;
      atomic_xchg(&out[0], 1);
      return;
   }
   do
      device_acquire();
   while (words[0] == 0);
}

/* It reads one word again and again, but gets somewhere. */
KERNEL(GROUP_SIZE) sum_one_word(global uint *in, global uint *out)
{
   uint sum = 0;
   while (sum < 1000)
      sum += *(volatile global uint *)in;
   out[0] = sum;
}

/* No group ends until as many as in[1] have started. */
KERNEL(GROUP_SIZE) meet(global uint *in, global uint *out)
{
   if (local_id() != 0)
      return;
   atomic_inc(&in[0]);
   for (uint i = 0; device_load(&in[0]) < in[1]; i++)
      *(volatile global uint *)out = i;
}

/* The second group to come writes what the first then reads, with the fences that in[1] names. */
KERNEL(GROUP_SIZE) hand_over(global uint *in, global uint *out)
{
   if (local_id() != 0)
      return;
   if (atomic_inc(&in[0]) == 1) {
      *(global uint2 *)out = (uint2)(3, 4);
      if (in[1] & WITH_RELEASE)
         device_release();
      atomic_xchg(&in[16], 1);
      return;
   }

   while (!device_load(&in[16]))
      ;
   if (in[1] & WITH_ACQUIRE)
      device_acquire();
   const uint2 pair = *(global uint2 *)out;
   out[16] = pair.x + pair.y;
}

INLINE void
barrier_if(global uint *in, uint which)
{
   if (in[1] & which)
      barrier(CLK_LOCAL_MEM_FENCE);
}

/* Each lane takes values from one of the next thread, with the barriers that in[1] names. */
KERNEL(GROUP_SIZE) pass_round(global uint *in, global uint *out)
{
   local uint words[GROUP_SIZE];
   local uchar bytes[GROUP_SIZE];
   const uint own = local_id(), other = (own + LANES) % GROUP_SIZE;

   /* Threads share these dwords, but no byte of them. */
   volatile local uchar *byte = &bytes[lane_id() * (GROUP_SIZE / LANES) + sub_group_id()];
   *byte = own;
   words[own] = *byte;
   out[own] = own;
   barrier_if(in, BEFORE_READING);
   const uint taken = words[other];
   barrier_if(in, BEFORE_REWRITING);
   words[own] = taken;
   barrier_if(in, BEFORE_COUNTING);
   atomic_inc(&words[lane_id()]);
   barrier_if(in, AFTER_COUNTING);
   const uint counted = words[other];

   if (in[1] & FENCING_GLOBAL)
      barrier(CLK_GLOBAL_MEM_FENCE);
   out[GROUP_SIZE + own] = counted + out[other];
}

/* Each notes its own line in out. */
INLINE uint
load_far(global uint *in, global uint *out, uint index)
{
   return out[0] = __LINE__, in[index];
}

KERNEL(GROUP_SIZE) stray(global uint *in, global uint *out)
{
   for (uint i = 0; i < in[0]; i++)
      out[1] = __LINE__, out[2] = load_far(in, out, in[1] * i + in[2] * (lane_id() == 0));
}

/* Every thread loads a block of eight dwords, and uses the first and the last. */
KERNEL(GROUP_SIZE) add_ends(GRL_TABLE(uint8) in, global uint *out)
{
   const uint8 block = *in;
   out[local_id()] = block.s0 + block.s7;
}

KERNEL(GROUP_SIZE) store_one(global uint *in, global uint *out)
{
   *out = 1;
}

KERNEL(GROUP_SIZE) record_order(global uint *in, global uint *out)
{
   if (local_id() == 0)
      out[atomic_inc(&in[0])] = group_id();
}

KERNEL(GROUP_SIZE) add_one(global uint *in, global uint *out)
{
   out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

KERNEL(GROUP_SIZE) add_three(global uint *in, global uint *out)
{
   global uint *own = in + 3 * get_global_id(0);
   out[get_global_id(0)] = own[0] + own[1] + own[2];
}

KERNEL(GROUP_SIZE) copy_three(global uint *in, global uint *out)
{
   vstore3(vload3(get_global_id(0), in), get_global_id(0), out);
}

KERNEL(GROUP_SIZE) private_array(global uint *in, global uint *out)
{
   uint values[64];
   for (uint i = 0; i < in[0]; i++)
      values[i] = in[i];
   out[local_id()] = values[in[1]];
}

KERNEL(GROUP_SIZE) run_away(global uint *in, global uint *out)
{
   for (uint i = 0; i != in[0]; i += 2)
      *(volatile global uint *)out = i;
}

KERNEL(GROUP_SIZE) skip_barrier(global uint *in, global uint *out)
{
   if (sub_group_id() == in[0])
      return;
   barrier(CLK_GLOBAL_MEM_FENCE);
   out[local_id()] = in[1];
}

#undef LANES
#define LANES 32

KERNEL(GROUP_SIZE) cases32(global uint *in, global uint *out)
{
   compute_cases(in, out);
}

KERNEL(GROUP_SIZE) diverge32(global uint *in, global uint *out)
{
   diverge_and_share(in, out);
}
