/* SPDX-License-Identifier: MIT */

#pragma once

#include "dev/intel_device_info.h"
#include "util/hash_table.h"
#include "util/list.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"
#include "util/u_math.h"
#include "util/vma.h"
#include "isl/isl.h"

#include "opencl/opencl.h"
#include "runner.h"
#include "sim.h"
#include "sim_platform.h"

/* Ranges of GPU addresses, each with the base that STATE_BASE_ADDRESS gives it.
 * They lie far below an OpenCL device's own addresses.
 */
enum runner_heap {
   RUNNER_HEAP_GENERAL,
   RUNNER_HEAP_INSTRUCTIONS,
   RUNNER_HEAP_SURFACES,
   RUNNER_HEAP_DATA,
   RUNNER_HEAP_COUNT,
};

#define RUNNER_HEAP_BASE(heap) ((uint64_t)(heap) << 32)

/* Where the bytes of a block are. On the model, they are always in host memory. */
enum runner_place {
   RUNNER_ON_HOST = 1,
   RUNNER_ON_DEVICE = 2,
   RUNNER_ON_BOTH = RUNNER_ON_HOST | RUNNER_ON_DEVICE, /* read-only once uploaded */
};

struct runner_block {
   struct list_head link;
   enum runner_heap heap;
   bool on_device;
   uint64_t address;
   uint64_t size_B;
   uint8_t *map;
};

struct runner {
   struct sim_gpu *gpu;
   struct opencl_device *opencl; /* NULL on the model */
   const struct sim_platform *platform;
   const struct runner_commands *commands;
   const char *name; /* of the model */
   struct intel_device_info devinfo;
   struct isl_device isl;

   struct util_vma_heap heaps[RUNNER_HEAP_COUNT];
   struct list_head blocks;
   struct list_head batches;

   /* From each grl_kernel to the block with its code. */
   struct hash_table *kernels;

   /* What kernels print into, once one does, and the u_printf_info of all their calls. */
   struct runner_block *printed;
   struct util_dynarray formats;

   struct sim_counters counters;
};

/* Part of a block that is handed out from its start. */
struct runner_stream {
   struct runner_block *block;
   uint64_t used_B;
};

struct runner_batch {
   struct grl_batch base;
   struct list_head link;
   struct runner *runner;

   struct list_head blocks;
   struct runner_stream commands, streamer_memory, arguments;
   uint64_t address;

   /* Packed last, when the largest scratch space is known. */
   uint32_t *cfe_state;
   uint32_t scratch_B;

   bool ended;
};

/* Sets the error and returns false. */
bool runner_fail(const char *format, ...) PRINTFLIKE(1, 2);

/* Of an opencl_*() call: true if it gave no error, and otherwise as runner_fail(). */
bool runner_check(const char *error);

/* Joins the list of its owner, which destroys it. */
struct runner_block *runner_block_create(struct runner *runner, struct list_head *owner,
                                         const char *name, enum runner_heap heap,
                                         enum runner_place place, uint64_t size_B);
void runner_block_destroy(struct runner *runner, struct runner_block *block);

/* Uploads the kernel unless it is there already. */
const struct runner_block *runner_get_kernel(struct runner *runner,
                                             const struct grl_kernel *kernel);

/* Lets the uploaded code of a kernel print, if it does. */
bool runner_connect_printf(struct runner *runner, const struct grl_kernel *kernel, void *code);

/* To standard error. */
void runner_flush_printf(struct runner *runner);

bool runner_batch_end(struct runner_batch *batch);

/* The text of every kernel and its headers, which the build gathers. */
extern const struct opencl_source runner_sources[];
