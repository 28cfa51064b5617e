/* SPDX-License-Identifier: MIT */

/* A stand-alone driver: records batches as anv would, and runs them on
 * the software GPU. One thread at a time may use a runner.
 *
 * A call that fails returns false or NULL, and runner_error() says why. Closing
 * a runner frees its buffers and batches.
 */

#pragma once

#include "grl_driver.h"
#include "opencl/opencl.h"
#include "sim.h"

struct runner;
struct runner_batch;

struct runner_options {
   /* "model", which is a DG2, or "model:PLATFORM" for one of sim_platform.h; "opencl", or
    * "opencl:NAME" for a device with NAME in its name. NULL is "model".
    */
   const char *device;

   /* As in struct sim_options. */
   uint64_t seed;
   unsigned threads;
   bool incoherent_streamer;
};

/* Whether this is spelled like a device, present or not. */
bool runner_is_device(const char *device);

struct runner *runner_open(const struct runner_options *options);
void runner_close(struct runner *runner);

/* Why this thread's last failed call failed: one message, without a final newline. */
const char *runner_error(void);

const char *runner_device_name(const struct runner *runner);
const struct intel_device_info *runner_device_info(const struct runner *runner);
bool runner_is_model(const struct runner *runner);

/* For its registers, buffers and counters by kernel. */
struct sim_gpu *runner_gpu(struct runner *runner);

/* For profiling. NULL on the model. */
struct opencl_device *runner_opencl(struct runner *runner);

/* A range of GPU memory. Only its runner's kernels and batches may use it. */
struct runner_buffer {
   uint64_t address; /* 64-byte aligned; 0 if there is none */
   uint64_t size_B;
};

/* The content is undefined unless data is given. The name appears in faults. */
bool runner_buffer_create(struct runner *runner, const char *name, uint64_t size_B,
                          const void *data, struct runner_buffer *buffer);

/* Clears the struct, and does nothing to one that is clear. */
void runner_buffer_destroy(struct runner *runner, struct runner_buffer *buffer);

/* Each range must lie in one buffer. */
bool runner_write(struct runner *runner, uint64_t address, const void *data, uint64_t size_B);
bool runner_read(struct runner *runner, uint64_t address, void *data, uint64_t size_B);
bool runner_fill(struct runner *runner, uint64_t address, uint8_t byte, uint64_t size_B);

/* debug is a set of enum grl_debug, to which $GRL_DEBUG adds. */
struct runner_batch *runner_batch_create(struct runner *runner, uint32_t debug);
void runner_batch_destroy(struct runner_batch *batch);

/* What grl_cmd_*() and metakernels record into, until the first submission. */
struct grl_batch *runner_batch_commands(struct runner_batch *batch);

/* An application's barrier: later commands see all that earlier ones wrote. */
void runner_batch_barrier(struct runner_batch *batch);

/* Pointers in it last until the runner's next submission. */
struct runner_result {
   /* From the first command to the last kernel's end, without uploads or compilation. */
   double ms;

   const struct sim_counters *counters;
   uint64_t batch_address;
   const struct sim_fault *fault; /* NULL unless the batch ran and failed */
   struct opencl_statistics opencl;
};

/* Ends the batch, runs it and waits for it, any number of times. Fails if
 * recording ran out of memory, or on a fault or hang. result may be NULL.
 */
bool runner_submit(struct runner_batch *batch, struct runner_result *result);
