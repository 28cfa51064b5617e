/* SPDX-License-Identifier: MIT */

/* A device for one test, whose buffers have guard bytes and a copy on the host. */

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "grl.h"
#include "runner/runner.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"
#include "util/u_math.h"
#include "validate/host_memory.h"

/* cmocka's fail_msg() does not tell the compiler that it never returns. */
#define expect(condition, ...)  \
   do {                         \
      if (!(condition)) {       \
         fail_msg(__VA_ARGS__); \
         abort();               \
      }                         \
   } while (0)

enum builder {
   SAH,
   FAST,
   BEST,
   BUILDERS,
};

/* It is also the ralloc context of all that the test makes. */
struct gpu {
   struct runner *runner;
   uint32_t debug; /* enum grl_debug */
   enum grl_hardware_layout layout;
   enum builder builder;
   unsigned seed;
   unsigned short random_state[3];

   struct util_dynarray buffers; /* struct buffer * */
   struct util_dynarray ranges;  /* struct host_range, one for each */

   struct runner_batch *batch;
   struct sim_counters counters; /* of the last batch */
};

struct buffer {
   const char *name;
   uint64_t address; /* aligned to 64 and no more */
   uint64_t size_B;
   uint8_t *data; /* as of the last batch */
   bool writable;
   struct runner_buffer allocation;
};

/* A batch that changes one fails the test. */
struct buffer *gpu_input(struct gpu *gpu, const char *name, const void *data, uint64_t size_B);

/* Full of 0xff. */
struct buffer *gpu_output(struct gpu *gpu, const char *name, uint64_t size_B);

/* Makes the device's bytes those of buffer->data. */
void gpu_write(struct gpu *gpu, const struct buffer *buffer);

/* Later use of its address is a fault. */
void gpu_free(struct gpu *gpu, struct buffer *buffer);

/* Frees all buffers. */
void gpu_reset(struct gpu *gpu);

struct host_memory gpu_memory(const struct gpu *gpu);

/* Starts a batch unless one is open. */
struct grl_batch *gpu_commands(struct gpu *gpu);

/* Runs the open batch, which stays open, and checks all guards and inputs.
 * Returns NULL, or what went wrong.
 */
const char *gpu_try(struct gpu *gpu);

/* Likewise, but fails the test, and closes the batch. */
void gpu_run(struct gpu *gpu);

void gpu_skip_unless_model(const struct gpu *gpu, const char *reason);

uint32_t random_below(struct gpu *gpu, uint32_t limit);
float random_between(struct gpu *gpu, float low, float high);
