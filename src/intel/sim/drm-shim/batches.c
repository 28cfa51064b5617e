/* SPDX-License-Identifier: MIT */

/* Runs a batch on the model, for either kernel driver. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim_error_state.h"
#include "util/u_debug.h"

#include "shim.h"

const struct sim_platform *
shim_platform(void)
{
   static const struct sim_platform *platform;
   if (platform)
      return platform;

   const char *name = debug_get_option("INTEL_STUB_GPU_PLATFORM", sim_get_platform(0)->name);
   platform = sim_find_platform(name);
   if (!platform) {
      fprintf(stderr, "grl: INTEL_STUB_GPU_PLATFORM: the software GPU cannot be a '%s'\n", name);
      _Exit(EXIT_FAILURE);
   }
   return platform;
}

struct sim_gpu *
shim_create_gpu(void)
{
   /* In Mesa's common builder the sort waits for earlier groups, and anv's encoder for later ones.
    */
   struct sim_gpu *gpu =
      sim_create(&(struct sim_options){.ordered_groups = true, .platform = shim_platform()});
   if (gpu && getenv("GRL_MODEL_COUNTERS") && !sim_enable_profile(gpu)) {
      sim_destroy(gpu);
      return NULL;
   }
   return gpu;
}

void
shim_unmap_all(struct sim_gpu *gpu)
{
   for (const struct sim_buffer *buffer; (buffer = sim_get_buffer(gpu, 0));)
      sim_unmap(gpu, buffer->address);
}

/* Appends a line of JSON to the file that $GRL_MODEL_COUNTERS names. */
static int
log_counters(struct sim_gpu *gpu)
{
   const char *path = getenv("GRL_MODEL_COUNTERS");
   if (!path)
      return 0;

   FILE *log = fopen(path, "a");
   if (log) {
      const struct sim_counters total = sim_total_counters(gpu);
      const char *separator = "{";
#define LOG(name) fprintf(log, "%s\"" #name "\": %" PRIu64, separator, total.name), separator = ", "
      LOG(commands);
      LOG(walkers);
      LOG(stalls);
      LOG(l3_flushes);
      LOG(read_backs);
      LOG(semaphore_waits);
      LOG(threads);
      LOG(eu_instructions);
      LOG(eu_lanes);
      LOG(polling_instructions);
      LOG(messages);
      LOG(read_B);
      LOG(written_B);
      LOG(atomics);
      LOG(barriers);
      LOG(l1_evictions);
      LOG(l1_evicted_lines);
      LOG(l1_misses);
      LOG(l3_B);
      LOG(rays);
      LOG(ray_blocks);
#undef LOG
      fputs("}\n", log);
      if (fclose(log) == 0)
         return 0;
   }

   fprintf(stderr, "grl: cannot write %s: %s\n", path, strerror(errno));
   return EIO;
}

int
shim_run_batch(struct sim_gpu *gpu, uint64_t address)
{
   if (debug_get_bool_option("GRL_MODEL_DROP_BATCHES", false))
      return 0;

   sim_reset_counters(gpu);
   const struct sim_fault *fault = sim_execute(gpu, address);
   if (!fault)
      return log_counters(gpu);

   fprintf(stderr, "grl: the software GPU stopped: %s\n%s", fault->message, fault->listing);
   const char *shader = shim_describe_shader(fault->shader_address);
   if (shader)
      fprintf(stderr, "grl: that is in the application's %s\n", shader);

   char *path = sim_save_error_state(gpu, fault);
   if (path)
      fprintf(stderr, "grl: see 'grl decode %s'\n", path);
   free(path);
   return EIO;
}
