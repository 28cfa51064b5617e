/* SPDX-License-Identifier: MIT */

/* The operations that differ between the compilers of our kernels: intel_clc, and
 * NVIDIA's OpenCL. Kernels are OpenCL C 1.2, with one-dimensional groups.
 *
 * Every lane of a sub-group must reach a lanes_*() call together.
 */

#pragma once

#include "grl_shared.h"

#define INLINE static inline __attribute__((always_inline))

#ifdef __NV_CL_C_VERSION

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

#else

#ifndef LANES
#define LANES 16
#endif
#define TUNED(intel, nvidia) (intel)
#define KERNEL(size)                                        \
   kernel __attribute__((reqd_work_group_size(size, 1, 1))) \
   __attribute__((intel_reqd_sub_group_size(LANES))) void

uint intel_sub_group_ballot(bool vote);

INLINE uint
lane_id(void)
{
   return get_sub_group_local_id();
}

INLINE uint
sub_group_id(void)
{
   return get_sub_group_id();
}

INLINE uint
lanes_ballot(bool vote)
{
   return intel_sub_group_ballot(vote);
}

INLINE uint
lanes_read(uint value, uint lane)
{
   return intel_sub_group_shuffle(value, lane % LANES);
}

INLINE uint
lanes_sum(uint value)
{
   return sub_group_reduce_add(value);
}

INLINE uint
lanes_sum_below(uint value)
{
   return sub_group_scan_exclusive_add(value);
}

/* Lets lanes read what other lanes of the sub-group wrote to local memory. */
INLINE void
lanes_sync_local(void)
{
   sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}

/* Before the atomic that tells another group of our writes. */
INLINE void
device_release(void)
{
   atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
}

/* After the atomic that told us of another group's writes. */
INLINE void
device_acquire(void)
{
   atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
}

/* Reads past the caches that groups do not share. */
INLINE uint
device_load(global uint *address)
{
   return atomic_or(address, 0);
}

#define BYTE_BIAS  0

/* One of a word's bytes, plus BYTE_BIAS. */
INLINE float
biased_byte(uint word, uint index)
{
   return (uchar)(word >> 8 * index);
}

/* A hint, for any address. intel_clc has no way to give it. */
INLINE void
fetch_ahead(const global void *address)
{
}

/* A float in the form that atomic_min() takes. */
typedef float ordered;
#define as_ordered as_float

float __attribute__((overloadable)) atomic_min(volatile global float *address, float value);
float __attribute__((overloadable)) atomic_min(volatile local float *address, float value);

INLINE ordered
to_ordered(float value)
{
   return value;
}

INLINE float
from_ordered(ordered value)
{
   return value;
}

#endif

INLINE uint
local_id(void)
{
   return sub_group_id() * LANES + lane_id();
}

INLINE uint
group_id(void)
{
   return (uint)get_group_id(0);
}

INLINE float
lanes_read_float(float value, uint lane)
{
   return as_float(lanes_read(as_uint(value), lane));
}

/* How many lower lanes voted. */
INLINE uint
lanes_rank(uint votes)
{
   return popcount(votes & ((1u << lane_id()) - 1));
}

INLINE uint
lowest_bit_index(uint bits)
{
   return 31 - clz(bits & -bits);
}
