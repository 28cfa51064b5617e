/* SPDX-License-Identifier: MIT */

#include "device.h"

#include "base/fail.h"
#include "base/files.h"
#include "sim_error_state.h"

struct device
device_open(const struct runner_options *options, const char *subject)
{
   const struct device device = {.runner = runner_open(options), .subject = subject};
   device_check(&device, device.runner);

   if (!grl_supports_device(runner_device_info(device.runner))) {
      fail("%s: this program has no kernels for %s: add its platform to Meson's option 'platforms'",
           subject, runner_device_name(device.runner));
   }

   const struct opencl_device *opencl = runner_opencl(device.runner);
   if (opencl && !opencl_has_known_sub_groups(opencl)) {
      fail("%s: the OpenCL device %s has no sub-groups that the kernels know (NVIDIA's or "
           "Intel's): use --device model",
           subject, opencl_name(opencl));
   }
   return device;
}

void
device_close(struct device *device)
{
   runner_close(device->runner);
}

void
device_check(const struct device *device, bool succeeded)
{
   if (!succeeded)
      fail("%s: %s", device->subject, runner_error());
}

void
device_check_result(const struct device *device, enum grl_result result)
{
   if (result != GRL_SUCCESS)
      fail("%s: %s", device->subject, grl_result_string(result));
}

struct runner_buffer
device_buffer(const struct device *device, const char *name, uint64_t size_B, const void *data)
{
   struct runner_buffer buffer;

   device_check(device, runner_buffer_create(device->runner, name, size_B, data, &buffer));
   return buffer;
}

void *
device_read(const struct device *device, uint64_t address, uint64_t size_B)
{
   void *data = malloc(size_B);

   if (!data)
      fail("%s: out of memory", device->subject);
   device_check(device, runner_read(device->runner, address, data, size_B));
   return data;
}

uint64_t
device_structure_size(const struct device *device, uint64_t address)
{
   struct grl_header header;

   device_check(device, runner_read(device->runner, address, &header, sizeof(header)));
   return header.size_B;
}

struct runner_batch *
device_batch(const struct device *device)
{
   struct runner_batch *batch =
      runner_batch_create(device->runner, device->error_state ? GRL_DEBUG_SOURCE_LINES : 0);

   device_check(device, batch);
   return batch;
}

static void
write_error_state(const struct device *device, const struct runner_result *result)
{
   char *text;
   size_t size_B;
   FILE *stream = allocated(open_memstream(&text, &size_B));

   if (!sim_write_error_state(stream, runner_gpu(device->runner), result->batch_address,
                              result->fault) ||
       fclose(stream) != 0)
      fail("%s: out of memory", device->error_state);
   write_file(device->error_state, text, size_B);
   free(text);
}

struct runner_result
device_submit(const struct device *device, struct runner_batch *batch)
{
   struct runner_result result;
   const bool succeeded = runner_submit(batch, &result);
   if (device->error_state && (succeeded || result.fault))
      write_error_state(device, &result);

   if (result.fault) {
      const char *path = device->error_state
                            ? device->error_state
                            : sim_save_error_state(runner_gpu(device->runner), result.fault);
      const char *listing = result.fault->listing;
      if (path) {
         fail("%s: %s (see 'grl decode %s')%s%.*s", device->subject, runner_error(), path,
              *listing ? "\n" : "", *listing ? (int)strlen(listing) - 1 : 0, listing);
      }
   }
   device_check(device, succeeded);
   return result;
}

struct runner_result
device_run(const struct device *device, struct runner_batch *batch)
{
   const struct runner_result result = device_submit(device, batch);

   runner_batch_destroy(batch);
   return result;
}
