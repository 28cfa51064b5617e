/* SPDX-License-Identifier: MIT */

/* What lets one header serve both C and OpenCL C. */

#pragma once

#ifdef __OPENCL_C_VERSION__

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

/* A GPU address: a pointer to kernels, a number to the host. */
#define GRL_POINTER(type) global type *

/* The address of what is not written while its reader runs. Intel's compiler loads
 * constant memory once a sub-group; NVIDIA's keeps it apart from buffers.
 */
#ifdef __NV_CL_C_VERSION
#define GRL_TABLE(type) const global type *
#else
#define GRL_TABLE(type) constant type *
#endif

#else

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GRL_POINTER(type) uint64_t
#define GRL_TABLE(type)   uint64_t

#endif

#define GRL_ALIGNED(bytes) __attribute__((aligned(bytes)))

/* How many bits the numbers below a constant of at most 2^16 need. */
#define GRL_BITS_BELOW(n)                                                                  \
   (((n) > 1) + ((n) > 2) + ((n) > 4) + ((n) > 8) + ((n) > 16) + ((n) > 32) + ((n) > 64) + \
    ((n) > 128) + ((n) > 256) + ((n) > 512) + ((n) > 1024) + ((n) > 2048) + ((n) > 4096) + \
    ((n) > 8192) + ((n) > 16384) + ((n) > 32768))

#define GRL_ASSERT_SIZE(name, bytes) \
   typedef char name##_has_its_size[sizeof(struct name) == (bytes) ? 1 : -1]
