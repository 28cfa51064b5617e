/* SPDX-License-Identifier: MIT */

#include "gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "eu/program.h"
#include "eu/scheduler.h"
#include "streamer/streamer.h"
#include "util/hash_table.h"
#include "util/os_time.h"
#include "util/ralloc.h"
#include "util/u_debug.h"

#define DEFAULT_MAX_COMMANDS     (UINT64_C(1) << 26)
#define DEFAULT_MAX_INSTRUCTIONS (UINT64_C(1) << 32)

/* DG2's. */
#define TIMESTAMP_MHZ 19.2

static struct sim_options
with_defaults(struct sim_options options)
{
   if (!options.threads)
      options.threads = debug_get_num_option("GRL_MODEL_THREADS", sysconf(_SC_NPROCESSORS_ONLN));
   options.threads = CLAMP(options.threads, 1, MAX_WORKERS);
   if (!options.verx10)
      options.verx10 = 125;
   if (!options.max_commands)
      options.max_commands = DEFAULT_MAX_COMMANDS;
   if (!options.max_thread_instructions)
      options.max_thread_instructions = DEFAULT_MAX_INSTRUCTIONS;
   return options;
}

struct sim_gpu *
sim_create(const struct sim_options *options)
{
   struct sim_gpu *gpu = rzalloc(NULL, struct sim_gpu);
   if (!gpu)
      return NULL;

   gpu->options = with_defaults(*options);
   util_dynarray_init(&gpu->buffers.regions, gpu);
   util_dynarray_init(&gpu->kernels, gpu);
   caches_init(&gpu->caches);
   gpu->kernels_by_address = _mesa_hash_table_u64_create(gpu);
   gpu->streamer = streamer_create(gpu);
   gpu->programs = eu_programs_create(gpu);
   if (gpu->kernels_by_address && gpu->streamer && gpu->programs)
      gpu->scheduler = scheduler_create(gpu);
   if (gpu->scheduler)
      return gpu;

   ralloc_free(gpu);
   return NULL;
}

void
sim_destroy(struct sim_gpu *gpu)
{
   if (!gpu)
      return;
   scheduler_destroy(gpu->scheduler);
   buffers_unmap_all(&gpu->buffers);
   ralloc_free(gpu);
}

struct sim_kernel *
gpu_kernel(struct sim_gpu *gpu, uint64_t address)
{
   address &= ADDRESS_MASK;
   struct sim_kernel *kernel = _mesa_hash_table_u64_search(gpu->kernels_by_address, address);
   if (kernel)
      return kernel;

   kernel = rzalloc(gpu, struct sim_kernel);
   if (!kernel)
      return NULL;
   kernel->address = address;
   kernel->name = ralloc_asprintf(kernel, "0x%" PRIx64, address);
   struct sim_kernel **entry =
      kernel->name ? util_dynarray_grow(&gpu->kernels, struct sim_kernel *, 1) : NULL;
   if (!entry)
      return NULL;
   *entry = kernel;
   _mesa_hash_table_u64_insert(gpu->kernels_by_address, address, kernel);
   return kernel;
}

bool
sim_name_kernel(struct sim_gpu *gpu, uint64_t address, const char *name, void *data)
{
   struct sim_kernel *kernel = gpu_kernel(gpu, address);
   const char *copy = kernel ? ralloc_strdup(kernel, name) : NULL;
   if (!copy)
      return false;
   kernel->name = copy;
   kernel->data = data;
   return true;
}

const struct sim_kernel *
sim_get_kernel(const struct sim_gpu *gpu, unsigned index)
{
   if (index >= util_dynarray_num_elements(&gpu->kernels, struct sim_kernel *))
      return NULL;
   return *util_dynarray_element(&gpu->kernels, struct sim_kernel *, index);
}

void
counters_add(struct sim_counters *sum, const struct sim_counters *counters)
{
   for (size_t i = 0; i < sizeof(*sum) / sizeof(uint64_t); i++)
      ((uint64_t *)sum)[i] += ((const uint64_t *)counters)[i];
}

struct sim_counters
sim_total_counters(const struct sim_gpu *gpu)
{
   struct sim_counters total = gpu->counters;
   util_dynarray_foreach(&gpu->kernels, struct sim_kernel *, kernel)
      counters_add(&total, &(*kernel)->counters);
   return total;
}

void
sim_reset_counters(struct sim_gpu *gpu)
{
   gpu->counters = (struct sim_counters){0};
   util_dynarray_foreach(&gpu->kernels, struct sim_kernel *, kernel)
      (*kernel)->counters = (struct sim_counters){0};
}

uint64_t
gpu_timestamp(void)
{
   return (uint64_t)((double)os_time_get_nano() * (TIMESTAMP_MHZ / 1000));
}

void
fault_vprint(struct sim_fault *fault, const char *format, va_list arguments)
{
   const size_t length = strlen(fault->message);
   vsnprintf(fault->message + length, sizeof(fault->message) - length, format, arguments);
}

void
fault_print(struct sim_fault *fault, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   fault_vprint(fault, format, arguments);
   va_end(arguments);
}
