/* SPDX-License-Identifier: MIT */

/* A GPU with three buffers, and a batch that Mesa's genxml and mi_builder fill. */

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "gpu/eu_cases.h"
#include "grl_driver.h"
#include "sim.h"
#include "sim_platform.h"
#include "util/macros.h"

#define BUFFER_DWORDS 65536

#define BATCH_ADDRESS UINT64_C(0x100000)
#define IN            UINT64_C(0x100000000)
#define OUT           UINT64_C(0x200000000)
#define SPARE         UINT64_C(0x300000000)

struct rig {
   struct sim_gpu *gpu;
   uint32_t batch[4096];
   unsigned batch_length;
   uint32_t in[BUFFER_DWORDS], out[BUFFER_DWORDS], spare[BUFFER_DWORDS];

   uint64_t arguments[16][16];
   unsigned walker_count;
};

extern struct rig rig;

/* The program's argument. Its generation is GFX_VERx10. */
extern const struct sim_platform *rig_platform;

#define __gen_address_type                                    uint64_t
#define __gen_user_data                                       void
#define __gen_combine_address(data, location, address, delta) ((void)(data), (address) + (delta))
#include "genxml/gen_macros.h"

#include "genxml/genX_pack.h"

uint32_t *rig_emit(unsigned dwords);

#define EMIT(command, ...)                           \
   CONCAT2(GENX(command), _pack)                     \
   (NULL, rig_emit(CONCAT2(GENX(command), _length)), \
    &(struct GENX(command)){CONCAT2(GENX(command), _header), __VA_ARGS__})

/* Replaces the last GPU, and clears the buffers. One host thread unless more are asked for. */
void rig_reset(struct sim_options options);

/* With a post-sync that writes 1 to SPARE. */
enum rig_post_sync {
   NO_POST_SYNC,
   BARE_POST_SYNC,
   FLUSHING_POST_SYNC
};

void rig_dispatch(const char *name, unsigned groups, uint64_t in, uint64_t out,
                  enum rig_post_sync post_sync);

/* The same in steps, for a test that changes the kernel or the walker. */
const struct grl_kernel *rig_kernel(const char *name);
struct GENX(COMPUTE_WALKER) rig_walker(const struct grl_kernel *kernel, unsigned groups,
                                       uint64_t in, uint64_t out, enum rig_post_sync post_sync);
void rig_emit_walker(const struct GENX(COMPUTE_WALKER) * walker);

void rig_wait_until(uint64_t address, enum sim_comparison comparison, uint32_t value);

/* Both end the batch and run it. */
void rig_run(void);
const struct sim_fault *rig_expect_fault(enum sim_fault_kind kind, const char *in_message);

int run_eu_tests(void);
int run_ordering_tests(void);
int run_platform_tests(void);
int run_profile_tests(void);
int run_race_tests(void);
int run_sparse_tests(void);
int run_spliced_tests(void);
int run_streamer_tests(void);
