/* SPDX-License-Identifier: MIT */

/* The CPU's time to record a call, into a batch that never runs. */

#include <time.h>

#include "util/u_math.h"

#include "base/fail.h"
#include "bench.h"

#define POOL_B (32 << 20)

/* The runner maps each allocation apart, to catch overruns. A driver reuses a pool's memory. */
struct recording {
   struct grl_driver driver; /* the runner's, but for its memory */
   struct grl_allocation pool;
   uint64_t used_B;

   struct own_builder own;
   const struct call *call;
   struct runner_batch *batch;
};

static struct recording *
recording_of(const struct grl_batch *batch)
{
   return container_of(batch->driver, struct recording, driver);
}

static struct grl_allocation
take(struct recording *recording, uint64_t size_B, uint64_t alignment_B)
{
   const uint64_t offset_B = align64(recording->used_B, alignment_B);
   recording->used_B = offset_B + size_B;
   if (recording->used_B > POOL_B)
      fail("a recording needs more than %u bytes", POOL_B);
   return (struct grl_allocation){recording->pool.address + offset_B,
                                  (uint8_t *)recording->pool.map + offset_B};
}

static uint32_t *
emit(struct grl_batch *batch, unsigned dwords)
{
   return take(recording_of(batch), dwords * sizeof(uint32_t), sizeof(uint32_t)).map;
}

static uint64_t
address(struct grl_batch *batch, const uint32_t *location)
{
   const struct grl_allocation *pool = &recording_of(batch)->pool;
   return pool->address + ((const uint8_t *)location - (const uint8_t *)pool->map);
}

/* The CPU never touches kernels' memory, so that takes no room. */
static struct grl_allocation
allocate(struct grl_batch *batch, enum grl_memory memory, uint64_t size_B)
{
   return take(recording_of(batch), memory == GRL_MEMORY_KERNEL ? 0 : size_B, 64);
}

static void
use_pool(struct recording *recording)
{
   struct grl_batch *commands = runner_batch_commands(recording->batch);
   recording->pool = commands->driver->allocate(commands, GRL_MEMORY_ARGUMENTS, POOL_B);
   device_check(recording->own.device, recording->pool.map);

   recording->driver = *commands->driver;
   recording->driver.emit = emit;
   recording->driver.address = address;
   recording->driver.allocate = allocate;
   commands->driver = &recording->driver;
}

static double
cpu_ms(void)
{
   struct timespec time;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
   return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double
record_again(void *context)
{
   struct recording *recording = context;
   recording->used_B = 0;

   const double start_ms = cpu_ms();
   own_builder_record_into(&recording->own, recording->call, recording->batch);
   return cpu_ms() - start_ms;
}

double
bench_recording_ms(const struct bench *bench, const struct workload *workload)
{
   struct workload recorded = *workload;
   recorded.is_only_recorded = true;

   /* On the model a batch's memory is the host's. */
   struct device model = device_open(&(struct runner_options){0}, bench->device.subject);
   struct recording recording = {.own = own_builder(&model), .batch = device_batch(&model)};
   recording.call = builder_prepare(&recording.own.base, &recorded, WORK_SAH);
   use_pool(&recording);

   const double ms = bench_median_ms(bench->runs, record_again, &recording);
   runner_batch_destroy(recording.batch);
   builder_release(&recording.own.base);
   device_close(&model);
   return ms;
}
