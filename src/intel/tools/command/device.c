/* SPDX-License-Identifier: MIT */

#include "device.h"

#include "fail.h"

struct device
device_open(const struct arguments *arguments, const char *subject)
{
   const struct runner_options options = {
      .device = arguments->options[OPTION_DEVICE],
      .seed = option_number(arguments, OPTION_SEED, 0, UINT64_MAX, 0),
   };
   if (options.device && !runner_is_device(options.device))
      fail_usage(arguments, "--device takes model, opencl or opencl:NAME, not '%s'",
                 options.device);

   const struct device device = {.runner = runner_open(&options), .subject = subject};
   device_check(&device, device.runner);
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

struct runner_batch *
device_batch(const struct device *device)
{
   struct runner_batch *batch = runner_batch_create(device->runner, 0);

   device_check(device, batch);
   return batch;
}

struct runner_result
device_run(const struct device *device, struct runner_batch *batch)
{
   struct runner_result result;

   device_check(device, runner_submit(batch, &result));
   runner_batch_destroy(batch);
   return result;
}
