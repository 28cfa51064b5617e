/* SPDX-License-Identifier: MIT */

/* The operations of portable.h, which has their contracts, for NVIDIA's OpenCL
 * from Ampere on.
 */

#pragma once

#define LANES                32
#define TUNED(intel, nvidia) (nvidia)
#define KERNEL(size)         kernel __attribute__((reqd_work_group_size(size, 1, 1))) void

INLINE uint
lane_id(void)
{
   return (uint)get_local_id(0) % LANES;
}

INLINE uint
sub_group_id(void)
{
   return (uint)get_local_id(0) / LANES;
}

INLINE uint
lanes_ballot(bool vote)
{
   uint votes;
   __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                    : "=r"(votes)
                    : "r"((uint)vote));
   return votes;
}

INLINE uint
lanes_read(uint value, uint lane)
{
   __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
   return value;
}

INLINE uint
lanes_sum(uint value)
{
   __asm__ volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(value));
   return value;
}

INLINE uint
lanes_sum_below(uint value)
{
   uint sum = value;
#pragma unroll
   for (uint step = 1; step < LANES; step *= 2) {
      const uint below = lanes_read(sum, lane_id() - step);
      sum += lane_id() >= step ? below : 0;
   }
   return sum - value;
}

INLINE void
lanes_sync_local(void)
{
   __asm__ volatile("bar.warp.sync -1;" : : : "memory");
}

/* mem_fence() orders only within a work-group here. */
INLINE void
device_release(void)
{
   __asm__ volatile("fence.acq_rel.gpu;" : : : "memory");
}

INLINE void
device_acquire(void)
{
   device_release();
}

INLINE uint
device_load(global uint *address)
{
   return *(volatile global uint *)address;
}

/* Converting to float is slow here. A dot product drops the byte into a mantissa. */
#define BYTE_BIAS 65536

INLINE float
biased_byte(uint word, uint index)
{
   uint bits;
   __asm__("dp4a.u32.u32 %0, %1, %2, 0x47800000;" : "=r"(bits) : "r"(word), "r"(128u << 8 * index));
   return as_float(bits);
}

/* A hint, for any address. */
INLINE void
fetch_ahead(const global void *address)
{
   __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* A float in the form that atomic_min() takes. */
typedef int ordered;
#define as_ordered as_int

INLINE ordered
to_ordered(float value)
{
   return as_int(value) ^ ((as_int(value) >> 31) & INT_MAX);
}

INLINE float
from_ordered(ordered value)
{
   return as_float(to_ordered(as_float(value)));
}
