/* SPDX-License-Identifier: MIT */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/os_time.h"

#include "commands.h"
#include "runner_private.h"

#define MODEL_PREFIX  "model:"
#define OPENCL_PREFIX "opencl:"

static _Thread_local char error_message[8192];

bool
runner_fail(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(error_message, sizeof(error_message), format, arguments);
   va_end(arguments);
   return false;
}

bool
runner_check(const char *error)
{
   return !error || runner_fail("%s", error);
}

const char *
runner_error(void)
{
   return error_message;
}

/* What follows "opencl:", or NULL for any other kind of device. */
static const char *
opencl_device_name(const char *device)
{
   if (!strcmp(device, "opencl"))
      return "";
   return strncmp(device, OPENCL_PREFIX, strlen(OPENCL_PREFIX)) ? NULL
                                                                : device + strlen(OPENCL_PREFIX);
}

/* What batches are recorded for, or NULL if that is no device. */
static const struct sim_platform *
device_platform(const char *device)
{
   if (!strncmp(device, MODEL_PREFIX, strlen(MODEL_PREFIX)))
      return sim_find_platform(device + strlen(MODEL_PREFIX));
   return !strcmp(device, "model") || opencl_device_name(device) ? sim_get_platform(0) : NULL;
}

bool
runner_is_device(const char *device)
{
   return device_platform(device);
}

static bool
choose_platform(struct runner *runner, const char *device)
{
   const struct sim_platform *platform = runner->platform = device_platform(device);
   if (!platform) {
      return runner_fail(
         "\"%s\" is no device: use model, model:dg2|mtl|lnl|bmg|ptl, opencl or opencl:NAME",
         device);
   }

   runner->name = ralloc_strdup(runner, device);
   runner->commands = platform->verx10 >= 300   ? &gfx30_runner_commands
                      : platform->verx10 >= 200 ? &gfx20_runner_commands
                                                : &gfx125_runner_commands;
   intel_get_device_info_for_build(platform->pci_id, &runner->devinfo);
   isl_device_init(&runner->isl, &runner->devinfo);
   return runner->name || runner_fail("out of memory");
}

static bool
start_gpu(struct runner *runner, const struct runner_options *options)
{
   const char *device = options->device ? options->device : "model";
   if (!choose_platform(runner, device))
      return false;

   const struct opencl_options opencl = {
      .name = opencl_device_name(device),
      .sources = runner_sources,
   };
   if (opencl.name && !runner_check(opencl_open(&opencl, &runner->opencl)))
      return false;

   runner->gpu = sim_create(&(struct sim_options){
      .seed = options->seed,
      .threads = options->threads,
      .platform = runner->platform,
      .incoherent_streamer = options->incoherent_streamer,
      .executor = runner->opencl ? opencl_executor(runner->opencl) : NULL,
   });
   runner->kernels = _mesa_pointer_hash_table_create(runner);
   return (runner->gpu && runner->kernels) || runner_fail("out of memory");
}

struct runner *
runner_open(const struct runner_options *options)
{
   struct runner *runner = rzalloc(NULL, struct runner);
   if (!runner) {
      runner_fail("out of memory");
      return NULL;
   }

   list_inithead(&runner->blocks);
   list_inithead(&runner->batches);
   util_dynarray_init(&runner->formats, runner);

   /* No block starts at its base, so that an offset of 0 is a fault. */
   const uint64_t margin_B = 1 << 16;
   static const uint64_t heap_sizes_B[] = {
      [RUNNER_HEAP_GENERAL] = 1ull << 31,
      [RUNNER_HEAP_INSTRUCTIONS] = 1ull << 31,
      [RUNNER_HEAP_SURFACES] = 1ull << 25,
      [RUNNER_HEAP_DATA] = 1ull << 40,
   };
   for (unsigned i = 0; i < RUNNER_HEAP_COUNT; i++) {
      util_vma_heap_init(&runner->heaps[i], RUNNER_HEAP_BASE(i) + margin_B, heap_sizes_B[i]);
      runner->heaps[i].alloc_high = false;
   }

   if (!start_gpu(runner, options)) {
      runner_close(runner);
      return NULL;
   }
   return runner;
}

void
runner_close(struct runner *runner)
{
   list_for_each_entry_safe(struct runner_batch, batch, &runner->batches, link)
      runner_batch_destroy(batch);
   list_for_each_entry_safe(struct runner_block, block, &runner->blocks, link)
      runner_block_destroy(runner, block);
   for (unsigned i = 0; i < RUNNER_HEAP_COUNT; i++)
      util_vma_heap_finish(&runner->heaps[i]);

   if (runner->gpu)
      sim_destroy(runner->gpu);
   if (runner->opencl)
      opencl_close(runner->opencl);
   ralloc_free(runner);
}

const char *
runner_device_name(const struct runner *runner)
{
   return runner->opencl ? opencl_name(runner->opencl) : runner->name;
}

const struct intel_device_info *
runner_device_info(const struct runner *runner)
{
   return &runner->devinfo;
}

bool
runner_is_model(const struct runner *runner)
{
   return !runner->opencl;
}

struct sim_gpu *
runner_gpu(struct runner *runner)
{
   return runner->gpu;
}

struct opencl_device *
runner_opencl(struct runner *runner)
{
   return runner->opencl;
}

bool
runner_submit(struct runner_batch *batch, struct runner_result *result)
{
   struct runner *runner = batch->runner;
   struct runner_result unwanted;
   result = result ? result : &unwanted;
   *result = (struct runner_result){.counters = &runner->counters};

   if (!runner_batch_end(batch))
      return false;
   if (runner->opencl && !runner_check(opencl_compile(runner->opencl)))
      return false;

   sim_reset_counters(runner->gpu);
   const int64_t start_ns = os_time_get_nano();
   result->batch_address = batch->address;
   result->fault = sim_execute(runner->gpu, batch->address);
   result->ms = (double)(os_time_get_nano() - start_ns) / 1e6;
   runner->counters = sim_total_counters(runner->gpu);
   runner_flush_printf(runner);

   const char *error =
      runner->opencl ? opencl_take_statistics(runner->opencl, &result->opencl) : NULL;
   if (result->fault)
      return runner_fail("%s", result->fault->message);
   return runner_check(error);
}
