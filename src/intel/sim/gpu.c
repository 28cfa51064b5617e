/* SPDX-License-Identifier: MIT */

/* Creates the parts of the GPU and joins them. */

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/kernels.h"
#include "eu/listing.h"
#include "eu/programs.h"
#include "eu/scheduler.h"
#include "memory/memory.h"
#include "sim_platform.h"
#include "streamer/streamer.h"
#include "units/units.h"
#include "util/ralloc.h"
#include "util/u_debug.h"

#define DEFAULT_MAX_COMMANDS     (UINT64_C(1) << 26)
#define DEFAULT_MAX_INSTRUCTIONS (UINT64_C(1) << 32)

struct sim_gpu {
   struct sim_options options; /* with the defaults filled in */
   struct memory memory;
   struct kernels *kernels;
   struct scheduler *scheduler;
   struct streamer *streamer;
};

static const struct sim_platform *
first_platform_of(unsigned verx10)
{
   const struct sim_platform *platform;
   for (unsigned i = 0; (platform = sim_get_platform(i)); i++) {
      if (!verx10 || platform->verx10 == verx10)
         return platform;
   }
   fprintf(stderr, "model: the commands of verx10 %u are not implemented\n", verx10);
   return NULL;
}

static enum sim_races
races_from_environment(void)
{
   static const char *const names[] = {
      [SIM_RACES_IGNORE] = "ignore", [SIM_RACES_WARN] = "warn", [SIM_RACES_FAULT] = "fault"};
   const char *name = getenv("GRL_MODEL_RACES");
   for (enum sim_races races = SIM_RACES_IGNORE; races < ARRAY_SIZE(names); races++) {
      if (!name || !*name || strcasecmp(name, names[races]) == 0)
         return races;
   }
   fprintf(stderr, "model: GRL_MODEL_RACES takes ignore, warn or fault, not '%s'\n", name);
   return SIM_RACES_DEFAULT;
}

static struct sim_options
with_defaults(struct sim_options options)
{
   if (options.platform)
      options.incoherent_streamer |= !options.platform->coherent_streamer;
   else
      options.platform = first_platform_of(options.verx10);
   if (!options.races)
      options.races = races_from_environment();
   if (!options.threads)
      options.threads = debug_get_num_option("GRL_MODEL_THREADS", sysconf(_SC_NPROCESSORS_ONLN));
   options.threads = CLAMP(options.threads, 1, MAX_WORKERS);
   if (!options.max_commands)
      options.max_commands = DEFAULT_MAX_COMMANDS;
   if (!options.max_thread_instructions)
      options.max_thread_instructions = DEFAULT_MAX_INSTRUCTIONS;
   return options;
}

static bool
create_parts(struct sim_gpu *gpu)
{
   if (!memory_init(&gpu->memory, gpu, gpu->options.races != SIM_RACES_IGNORE))
      return false;
   gpu->memory.trtt.range_has_mask = gpu->options.platform->verx10 < 200;
   gpu->kernels = kernels_create(gpu);
   gpu->scheduler = scheduler_create(gpu, &gpu->options, &gpu->memory, shared_functions);
   if (gpu->kernels && gpu->scheduler)
      gpu->streamer =
         streamer_create(gpu, &gpu->options, &gpu->memory, gpu->kernels, gpu->scheduler);
   return gpu->streamer;
}

struct sim_gpu *
sim_create(const struct sim_options *options)
{
   struct sim_gpu *gpu = rzalloc(NULL, struct sim_gpu);
   if (!gpu)
      return NULL;

   gpu->options = with_defaults(*options);
   if (gpu->options.platform && gpu->options.races && create_parts(gpu))
      return gpu;

   memory_finish(&gpu->memory);
   ralloc_free(gpu);
   return NULL;
}

void
sim_destroy(struct sim_gpu *gpu)
{
   if (!gpu)
      return;
   scheduler_destroy(gpu->scheduler);
   memory_finish(&gpu->memory);
   ralloc_free(gpu);
}

const struct sim_platform *
sim_platform_of(const struct sim_gpu *gpu)
{
   return gpu->options.platform;
}

bool
sim_map(struct sim_gpu *gpu, const struct sim_buffer *buffer)
{
   return buffers_map(&gpu->memory.buffers, buffer);
}

void
sim_unmap(struct sim_gpu *gpu, uint64_t address)
{
   buffers_unmap(&gpu->memory.buffers, address);
}

const struct sim_buffer *
sim_get_buffer(const struct sim_gpu *gpu, unsigned index)
{
   const struct region *region = buffers_at(&gpu->memory.buffers, index);
   return region ? &region->buffer : NULL;
}

const struct sim_buffer *
sim_find_buffer(const struct sim_gpu *gpu, uint64_t address)
{
   const struct region *region = buffers_find(&gpu->memory.buffers, address & ADDRESS_MASK, 1);
   return region ? &region->buffer : NULL;
}

bool
sim_name_kernel(struct sim_gpu *gpu, uint64_t address, const char *name, void *data)
{
   struct sim_kernel *kernel = kernels_get(gpu->kernels, address);
   const char *copy = kernel ? ralloc_strdup(kernel, name) : NULL;
   if (!copy)
      return false;
   kernel->name = copy;
   kernel->data = data;
   return true;
}

bool
sim_set_kernel_lines(struct sim_gpu *gpu, uint64_t address, const char *lines)
{
   struct sim_kernel *kernel = kernels_get(gpu->kernels, address);
   if (kernel)
      kernel->lines = lines;
   return kernel;
}

const struct sim_kernel *
sim_get_kernel(const struct sim_gpu *gpu, unsigned index)
{
   return kernels_at(gpu->kernels, index);
}

struct sim_counters
sim_total_counters(const struct sim_gpu *gpu)
{
   return kernels_total_counters(gpu->kernels);
}

void
sim_reset_counters(struct sim_gpu *gpu)
{
   kernels_reset_counters(gpu->kernels);
   eu_programs_reset_runs(scheduler_programs(gpu->scheduler));
}

bool
sim_enable_profile(struct sim_gpu *gpu)
{
   eu_programs_count_runs(scheduler_programs(gpu->scheduler));
   return memory_count_traffic(&gpu->memory, gpu);
}

struct sim_line_count *
sim_count_lines(const struct sim_gpu *gpu, const struct sim_kernel *kernel)
{
   return eu_count_lines(eu_programs_find(scheduler_programs(gpu->scheduler), kernel->address),
                         kernel->lines);
}

void
sim_set_engine(struct sim_gpu *gpu, enum sim_engine engine)
{
   gpu->streamer->engine = engine;
}

const struct sim_fault *
sim_execute(struct sim_gpu *gpu, uint64_t batch_address)
{
   return streamer_execute(gpu->streamer, batch_address);
}

struct sim_registers *
sim_registers(struct sim_gpu *gpu)
{
   return &gpu->streamer->registers;
}
