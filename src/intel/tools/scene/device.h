/* SPDX-License-Identifier: MIT */

/* The runner, for a command: whatever fails here ends the program. */

#pragma once

#include "grl.h"
#include "runner/runner.h"

struct device {
   struct runner *runner;
   const char *subject; /* the file that messages name */

   /* While this is set, batches mark their source lines and are dumped to it. */
   const char *error_state;
};

struct device device_open(const struct runner_options *options, const char *subject);
void device_close(struct device *device);

/* Of a runner_*() call, and of a grl_*() call. */
void device_check(const struct device *device, bool succeeded);
void device_check_result(const struct device *device, enum grl_result result);

/* data may be NULL. */
struct runner_buffer device_buffer(const struct device *device, const char *name, uint64_t size_B,
                                   const void *data);

/* The caller frees it. */
void *device_read(const struct device *device, uint64_t address, uint64_t size_B);

/* As its header says. */
uint64_t device_structure_size(const struct device *device, uint64_t address);

struct runner_batch *device_batch(const struct device *device);

/* A fault or hang leaves an error state. */
struct runner_result device_submit(const struct device *device, struct runner_batch *batch);

/* Submits the batch once, and destroys it. */
struct runner_result device_run(const struct device *device, struct runner_batch *batch);
