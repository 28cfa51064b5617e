/* SPDX-License-Identifier: MIT */

/* The operations that differ between GPUs, as Intel's have them. Whatever runs the
 * kernels on another GPU supplies its own. Kernels are OpenCL C 1.2, with
 * one-dimensional groups.
 *
 * Every lane of a sub-group must reach a lanes_*() call together.
 */

#pragma once

#include "grl_shared.h"

#define INLINE static inline __attribute__((always_inline))

#ifdef __NV_CL_C_VERSION
#include <portable_nvidia.h>
#else

#ifndef LANES
#define LANES 16
#endif
#define TUNED(intel, nvidia) (intel)
#define KERNEL(size)                                        \
   kernel __attribute__((reqd_work_group_size(size, 1, 1))) \
   __attribute__((intel_reqd_sub_group_size(LANES))) void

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

/* mesa_clc refuses Intel's forms of these two, and intel_clc has no others. */
#ifdef cl_khr_subgroup_ballot
#define GRL_BALLOT(vote) sub_group_ballot(vote).x
#define GRL_SHUFFLE      sub_group_shuffle
#else
uint intel_sub_group_ballot(bool vote);
#define GRL_BALLOT  intel_sub_group_ballot
#define GRL_SHUFFLE intel_sub_group_shuffle
#endif

INLINE uint
lanes_ballot(bool vote)
{
   return GRL_BALLOT(vote);
}

INLINE uint
lanes_read(uint value, uint lane)
{
   return GRL_SHUFFLE(value, lane % LANES);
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

/* A hint, for any address. Mesa has no way to give it. */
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
