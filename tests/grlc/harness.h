/* SPDX-License-Identifier: MIT */

/* A driver for any generation, whose batches run on the software GPU's command
 * streamer. Kernels do not run: their launches are logged. grlc_harness.py loads it.
 */

#pragma once

#include "dev/intel_device_info.h"
#include "grl_registry.h"
#include "sim_executor.h"
#include "util/u_dynarray.h"

#define HARNESS_ARGUMENTS_ADDRESS 0x100000
#define HARNESS_BATCH_ADDRESS     0x7f0000200000

struct harness {
   struct grl_batch batch;
   struct intel_device_info devinfo;
   struct grl_driver driver;
   struct sim_executor executor;
   struct sim_gpu *gpu;

   uint32_t dwords[1 << 16];
   unsigned dword_count, dword_limit;
   uint8_t arguments[1 << 14];
   unsigned arguments_B;

   /* For each launch, its group counts and its argument block. */
   struct util_dynarray launches;
};

void gfx125_set_hooks(struct grl_driver *driver);
void gfx20_set_hooks(struct grl_driver *driver);
void gfx30_set_hooks(struct grl_driver *driver);

struct harness *harness_create(const char *platform, uint32_t debug, unsigned dword_limit);
void harness_destroy(struct harness *harness);

/* As a driver does that leaves post_sync_mocs at 0. */
void harness_cache_post_syncs(struct harness *harness);

/* Fills in a kernel that has no code, for every platform. It is never freed. */
void harness_make_kernel(struct grl_kernel *kernel, const uint16_t *sizes_B, unsigned count);

/* Returns NULL or why it failed. The memory and the 16 GPRs are read and written. */
const char *harness_run(struct harness *harness, uint64_t address, void *memory, unsigned size_B,
                        uint64_t *gprs);

unsigned harness_get_launches(struct harness *harness, const void **data);

/* Writes each command as Mesa's decoder prints it. False if it does not know one. */
bool harness_decode(struct harness *harness, const char *path);
