/* SPDX-License-Identifier: MIT */

/* The sources are Mesa's intel_device_info.c, Linux's xe_pci.c and, for threads and
 * registers, gfx_core_helper_xe3_and_later.inl of Intel's compute runtime.
 */

#include "sim_platform.h"

#include <string.h>

#include "util/macros.h"
#include "util/os_time.h"

#define GFX125                                                                               \
   .verx10 = 125, .kernel_driver = SIM_KERNEL_I915, .timestamp_Hz = 19200000, .dss_eus = 16, \
   .eu_threads = 8, .register_B = 32, .eu_registers = 1024, .max_local_memory_B = 64 << 10

#define FROM_XE2                                                                            \
   .kernel_driver = SIM_KERNEL_XE, .timestamp_Hz = 19200000, .has_indirect_dispatch = true, \
   .uncached_mocs = 3 << 1, .dss_eus = 8, .register_B = 64, .eu_registers = 1024,           \
   .has_int64 = true, .has_float64 = true, .reorders_loads = true,                          \
   .max_local_memory_B = SIM_MAX_LOCAL_MEMORY_B

#define XE2 FROM_XE2, .verx10 = 200, .eu_threads = 8
#define XE3 FROM_XE2, .verx10 = 300, .eu_threads = 10, .has_variable_registers = true

static const struct sim_platform platforms[] = {
   {"dg2", 0x56a0, GFX125, .ip_version = {12, 55}, .has_device_memory = true,
    .coherent_streamer = true, .uncached_mocs = 1 << 1},
   {"mtl", 0x7d60, GFX125, .ip_version = {12, 70}, .uncached_mocs = 5 << 1, .has_float64 = true},
   {"lnl", 0x64a0, XE2, .ip_version = {20, 4, 4}},
   {"bmg", 0xe202, XE2, .ip_version = {20, 1, 0}, .has_device_memory = true},
   {"ptl", 0xb080, XE3, .ip_version = {30, 0, 4}},
};

const struct sim_platform *
sim_get_platform(unsigned index)
{
   return index < ARRAY_SIZE(platforms) ? &platforms[index] : NULL;
}

const struct sim_platform *
sim_find_platform(const char *name)
{
   for (unsigned i = 0; i < ARRAY_SIZE(platforms); i++) {
      if (strcmp(platforms[i].name, name) == 0)
         return &platforms[i];
   }
   return NULL;
}

uint64_t
sim_timestamp(const struct sim_platform *platform)
{
   return (uint64_t)((double)os_time_get_nano() * (platform->timestamp_Hz / 1e9));
}
