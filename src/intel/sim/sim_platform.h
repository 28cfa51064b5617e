/* SPDX-License-Identifier: MIT */

/* All that differs between the chips that the software GPU can be. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sim_gpu;

/* Every platform has this many Xe-cores, which Mesa calls dual subslices (DSS). It
 * is the largest chip's count, since a work-group here has one to itself.
 */
#define SIM_DSS_COUNT 32
#define SIM_SLICE_DSS 4

/* No platform has more. */
#define SIM_MAX_DSS_THREADS    128
#define SIM_MAX_LOCAL_MEMORY_B (128 << 10)

enum sim_kernel_driver {
   SIM_KERNEL_I915,
   SIM_KERNEL_XE,
};

struct sim_platform {
   const char *name; /* Mesa's */
   uint16_t pci_id;
   struct {
      uint8_t major, minor, revision;
   } ip_version;
   bool has_device_memory;
   bool coherent_streamer;     /* it sees what kernels have left in L3 */
   bool has_indirect_dispatch; /* EXECUTE_INDIRECT_DISPATCH */
   unsigned verx10;            /* the encoding of commands and instructions */
   enum sim_kernel_driver kernel_driver;
   unsigned timestamp_Hz;
   unsigned uncached_mocs; /* what is written with it passes L3 by */

   unsigned dss_eus;
   unsigned eu_threads; /* if their registers allow */
   unsigned register_B;
   unsigned eu_registers;       /* shared by its threads */
   bool has_variable_registers; /* a thread has 32 to 256, and not always 128 */
   bool has_int64, has_float64;
   bool reorders_loads;         /* the streamer's may pass its stores */
   uint32_t max_local_memory_B; /* of a group */
};

/* DG2 first, and NULL past the last. */
const struct sim_platform *sim_get_platform(unsigned index);

/* NULL if none has that name. */
const struct sim_platform *sim_find_platform(const char *name);

const struct sim_platform *sim_platform_of(const struct sim_gpu *gpu);

/* The timestamp register, which follows the host's clock. */
uint64_t sim_timestamp(const struct sim_platform *platform);

static inline unsigned
sim_dss_threads(const struct sim_platform *platform)
{
   return platform->dss_eus * platform->eu_threads;
}
