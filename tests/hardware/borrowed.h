/* SPDX-License-Identifier: MIT */

/* Runs this program's metakernels in a command buffer of anv with GRL. */

#pragma once

#include "bench/peer/peer.h"
#include "grl_driver.h"
#include "grl_format.h"

struct gpu {
   struct peer *peer;
   const char *platform; /* a name of sim_platform.h */
   enum grl_hardware_layout layout;
};

/* Fails if the driver has no GRL. */
struct gpu gpu_open(const char *platform);

/* sync is 8 bytes of the streamer's own. */
typedef void (*metakernel)(struct grl_batch *batch, uint64_t memory, uint64_t sync, uint32_t round);

/* Submits one call for each round, and waits. */
void gpu_run(struct gpu *gpu, metakernel record, uint64_t memory, uint32_t first_round,
             uint32_t rounds);
