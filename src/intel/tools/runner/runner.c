/* SPDX-License-Identifier: MIT */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/os_time.h"

#include "runner_private.h"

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

bool
runner_is_device(const char *device)
{
   return !strcmp(device, "model") || opencl_device_name(device);
}

static bool
start_gpu(struct runner *runner, const struct runner_options *options)
{
   const char *device = options->device ? options->device : "model";
   if (!runner_is_device(device))
      return runner_fail("\"%s\" is no device: use model, opencl or opencl:NAME", device);

   const struct opencl_options opencl = {
      .name = opencl_device_name(device),
      .sources = runner_sources,
   };
   const char *error = opencl.name ? opencl_open(&opencl, &runner->opencl) : NULL;
   if (error)
      return runner_fail("%s", error);

   runner->gpu = sim_create(&(struct sim_options){
      .seed = options->seed,
      .threads = options->threads,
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
   runner->platform = sim_get_platform(0);
   intel_get_device_info_from_pci_id(runner->platform->pci_id, &runner->devinfo);
   isl_device_init(&runner->isl, &runner->devinfo);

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
   return runner->opencl ? opencl_name(runner->opencl) : "model";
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
   const char *error = runner->opencl ? opencl_compile(runner->opencl) : NULL;
   if (error)
      return runner_fail("%s", error);

   sim_reset_counters(runner->gpu);
   const int64_t start_ns = os_time_get_nano();
   result->batch_address = batch->address;
   result->fault = sim_execute(runner->gpu, batch->address);
   result->ms = (double)(os_time_get_nano() - start_ns) / 1e6;
   runner->counters = sim_total_counters(runner->gpu);

   error = runner->opencl ? opencl_take_statistics(runner->opencl, &result->opencl) : NULL;
   if (result->fault)
      return runner_fail("%s", result->fault->message);
   return !error || runner_fail("%s", error);
}
