/* SPDX-License-Identifier: MIT */

/* Times kernels and copies by the device's own clock. */

#include <string.h>

#include "opencl_private.h"

#define COPY_B      (256 << 20)
#define COPY_ROUNDS 5

void
opencl_set_profiling(struct opencl_device *device, bool on)
{
   device->current_queue = on ? device->queue_count : 0;
}

static struct opencl_kernel_time *
get_kernel_time(struct opencl_device *device, const char *name)
{
   util_dynarray_foreach(&device->kernel_times, struct opencl_kernel_time, time) {
      if (!strcmp(time->name, name))
         return time;
   }

   const struct opencl_kernel_time time = {.name = name};
   util_dynarray_append(&device->kernel_times, struct opencl_kernel_time, time);
   return util_dynarray_top_ptr(&device->kernel_times, struct opencl_kernel_time);
}

static cl_int
get_time_ns(cl_event event, cl_profiling_info moment, cl_ulong *ns)
{
   return clGetEventProfilingInfo(event, moment, sizeof(*ns), ns, NULL);
}

const char *
opencl_take_statistics(struct opencl_device *device, struct opencl_statistics *statistics)
{
   *statistics = (struct opencl_statistics){.read_backs = device->read_backs};
   device->read_backs = device->read_backs_before_launch = 0;
   util_dynarray_clear(&device->kernel_times);

   bool timed_all = true;
   cl_ulong last_end_ns = 0;
   util_dynarray_foreach(&device->timed_launches, struct opencl_timed_launch, launch) {
      cl_ulong start_ns = 0, end_ns = 0;
      timed_all &= get_time_ns(launch->event, CL_PROFILING_COMMAND_START, &start_ns) == CL_SUCCESS;
      timed_all &= get_time_ns(launch->event, CL_PROFILING_COMMAND_END, &end_ns) == CL_SUCCESS;
      clReleaseEvent(launch->event);

      struct opencl_kernel_time *time = get_kernel_time(device, launch->name);
      time->launches++;
      time->ms += (double)(end_ns - start_ns) / 1e6;
      if (launch->follows_read_back && last_end_ns)
         statistics->read_back_ms += (double)(start_ns - last_end_ns) / 1e6;
      last_end_ns = end_ns;
   }
   util_dynarray_clear(&device->timed_launches);

   statistics->kernels = util_dynarray_begin(&device->kernel_times);
   statistics->kernel_count =
      util_dynarray_num_elements(&device->kernel_times, struct opencl_kernel_time);
   return timed_all ? NULL : opencl_fail("the OpenCL device did not time a kernel");
}

static cl_int
time_copy(struct opencl_device *device, cl_mem buffer, cl_ulong *ns)
{
   cl_event event;
   cl_int status = clEnqueueCopyBuffer(device->queues[device->queue_count], buffer, buffer, 0,
                                       COPY_B, COPY_B, 0, NULL, &event);
   if (status != CL_SUCCESS)
      return status;

   cl_ulong start_ns = 0;
   status = clWaitForEvents(1, &event);
   get_time_ns(event, CL_PROFILING_COMMAND_START, &start_ns);
   get_time_ns(event, CL_PROFILING_COMMAND_END, ns);
   *ns -= start_ns;
   clReleaseEvent(event);
   return status;
}

const char *
opencl_measure_bandwidth(struct opencl_device *device, double *bytes_per_ms)
{
   const size_t size_B = 2 * (size_t)COPY_B;
   cl_int status;
   cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size_B, NULL, &status);

   *bytes_per_ms = 0;
   for (unsigned i = 0; i < COPY_ROUNDS && status == CL_SUCCESS; i++) {
      cl_ulong ns = 0;
      status = time_copy(device, buffer, &ns);
      if (ns)
         *bytes_per_ms = MAX2(*bytes_per_ms, 1e6 * (double)size_B / (double)ns);
   }

   if (buffer)
      clReleaseMemObject(buffer);
   return opencl_check(status, "timing a copy");
}
