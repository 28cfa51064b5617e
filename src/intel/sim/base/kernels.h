/* SPDX-License-Identifier: MIT */

/* The kernels that a GPU has met, and its counters. */

#pragma once

#include "sim.h"
#include "util/u_dynarray.h"

struct kernels {
   struct util_dynarray list; /* of struct sim_kernel * */
   struct hash_table_u64 *by_address;

   /* What is charged to no kernel. */
   struct sim_counters counters;
};

/* A child of the ralloc context. NULL if out of memory. */
struct kernels *kernels_create(void *context);

/* Finds the kernel at an address, or adds it. NULL if out of memory. */
struct sim_kernel *kernels_get(struct kernels *kernels, uint64_t address);

/* NULL past the last. */
const struct sim_kernel *kernels_at(const struct kernels *kernels, unsigned index);

struct sim_counters kernels_total_counters(const struct kernels *kernels);
void kernels_reset_counters(struct kernels *kernels);

void counters_add(struct sim_counters *sum, const struct sim_counters *counters);
