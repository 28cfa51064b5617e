/* SPDX-License-Identifier: MIT */

/* The parts of the GPU, and what they share. */

#pragma once

#include <stdarg.h>

#include "memory/buffers.h"
#include "memory/caches.h"
#include "sim_executor.h"
#include "util/u_dynarray.h"

struct sim_gpu {
   struct sim_options options; /* with the defaults filled in */

   struct buffers buffers;
   struct caches caches;
   struct streamer *streamer;
   struct scheduler *scheduler;
   struct eu_programs *programs;

   struct util_dynarray kernels; /* of struct sim_kernel * */
   struct hash_table_u64 *kernels_by_address;

   /* What is charged to no kernel. */
   struct sim_counters counters;

   struct sim_fault fault;
};

/* Finds the kernel at an address, or adds it. NULL if out of memory. */
struct sim_kernel *gpu_kernel(struct sim_gpu *gpu, uint64_t address);

/* In ticks of the timestamp register. It follows the host's clock. */
uint64_t gpu_timestamp(void);

void counters_add(struct sim_counters *sum, const struct sim_counters *counters);

/* Appends to the fault's message, as far as that has room. */
void fault_print(struct sim_fault *fault, const char *format, ...) PRINTFLIKE(2, 3);
void fault_vprint(struct sim_fault *fault, const char *format, va_list arguments);
