/* SPDX-License-Identifier: MIT */

/* Runs walkers on an OpenCL device, from the sources of their kernels. GPU
 * addresses are that device's own.
 *
 * A call that can fail returns NULL, or a message that lasts until the thread's
 * next failure.
 */

#pragma once

#include "sim_executor.h"

struct brw_kernel_arg_desc;
struct opencl_device;
struct opencl_kernel;

struct opencl_source {
   const char *name; /* without its folder, which #include ignores too */
   const char *text;
};

struct opencl_options {
   /* Part of the device's or its platform's name, in any case. Of those that
    * match, a GPU is preferred.
    */
   const char *name;

   /* Ends with a null name. The folders of $GRL_OPENCL_SOURCES come first. */
   const struct opencl_source *sources;
};

const char *opencl_open(const struct opencl_options *options, struct opencl_device **result);
void opencl_close(struct opencl_device *device);

const char *opencl_name(const struct opencl_device *device);

/* Whether it has NVIDIA's warps or Intel's sub-groups. */
bool opencl_has_known_sub_groups(const struct opencl_device *device);

struct sim_executor *opencl_executor(struct opencl_device *device);

/* Between batches. A range must lie in one allocation. */
const char *opencl_allocate(struct opencl_device *device, uint64_t size_B, uint64_t *address);
void opencl_free(struct opencl_device *device, uint64_t address);
const char *opencl_write(struct opencl_device *device, uint64_t address, const void *data,
                         uint64_t size_B);
const char *opencl_read(struct opencl_device *device, uint64_t address, void *data,
                        uint64_t size_B);
const char *opencl_fill(struct opencl_device *device, uint64_t address, uint8_t byte,
                        uint64_t size_B);

struct opencl_argument_place {
   uint32_t offset_B; /* in the argument block */
   uint32_t size_B;
};

/* All that the executor knows of a kernel. Its strings must outlive the device. */
struct opencl_kernel_info {
   const char *source;
   const char *entry_point;

   /* Mesa 25.0's form, read if places is NULL. Offsets count from the end of the system values. */
   const struct brw_kernel_arg_desc *arguments;
   unsigned argument_count;
   const struct opencl_argument_place *places;
};

/* The result is the data for sim_name_kernel(), or NULL if out of memory. */
struct opencl_kernel *opencl_add_kernel(struct opencl_device *device,
                                        const struct opencl_kernel_info *info);

/* Compiles the kernels added since the last call, with $GRL_OPENCL_OPTIONS. */
const char *opencl_compile(struct opencl_device *device);

/* Between batches. While it is on, kernels run one at a time and are timed. */
void opencl_set_profiling(struct opencl_device *device, bool on);

/* Bytes read and written in a millisecond, by a copy too large for the caches. */
const char *opencl_measure_bandwidth(struct opencl_device *device, double *bytes_per_ms);

struct opencl_kernel_time {
   const char *name;
   uint64_t launches;
   double ms;
};

struct opencl_statistics {
   uint64_t read_backs;

   /* When profiling. The kernels are in the order of their first launch. */
   const struct opencl_kernel_time *kernels;
   uint32_t kernel_count;
   double read_back_ms; /* from the end of a kernel to the start of the next */
};

/* What happened since the last call, which the result lasts until. */
const char *opencl_take_statistics(struct opencl_device *device,
                                   struct opencl_statistics *statistics);
