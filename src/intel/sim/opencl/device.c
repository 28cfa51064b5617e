/* SPDX-License-Identifier: MIT */

/* Finds, opens and closes the device. */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/u_debug.h"

#include "opencl_private.h"

#define MAX_PLATFORMS 16
#define MAX_DEVICES   64
#define MAX_NAME_B    256

const char *
opencl_fail(const char *format, ...)
{
   /* Has room for a compiler's log. */
   static _Thread_local char message[8192];

   va_list arguments;
   va_start(arguments, format);
   vsnprintf(message, sizeof(message), format, arguments);
   va_end(arguments);
   return message;
}

const char *
opencl_check(cl_int status, const char *doing)
{
   switch (status) {
   case CL_SUCCESS:
      return NULL;
   case CL_MEM_OBJECT_ALLOCATION_FAILURE:
   case CL_INVALID_BUFFER_SIZE:
      return opencl_fail("the OpenCL device has too little memory");
   case CL_OUT_OF_HOST_MEMORY:
      return opencl_fail("out of memory while %s", doing);
   default:
      return opencl_fail("OpenCL error %d while %s", status, doing);
   }
}

static const char *
choose_device(struct opencl_device *device)
{
   const char *wanted = device->options.name ? device->options.name : "";
   char *present = ralloc_strdup(device, "");
   bool chose_gpu = false;

   cl_platform_id platforms[MAX_PLATFORMS];
   cl_uint platform_count = 0;
   clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);

   for (unsigned p = 0; p < MIN2(platform_count, MAX_PLATFORMS); p++) {
      char platform_name[MAX_NAME_B] = "";
      clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, MAX_NAME_B, platform_name, NULL);

      cl_device_id ids[MAX_DEVICES];
      cl_uint count = 0;
      clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);

      for (unsigned d = 0; d < MIN2(count, MAX_DEVICES); d++) {
         char name[MAX_NAME_B] = "";
         cl_device_type type = 0;
         clGetDeviceInfo(ids[d], CL_DEVICE_NAME, MAX_NAME_B, name, NULL);
         clGetDeviceInfo(ids[d], CL_DEVICE_TYPE, sizeof(type), &type, NULL);
         ralloc_asprintf_append(&present, "%s%s (%s)", *present ? ", " : "", name, platform_name);

         const bool is_gpu = type & CL_DEVICE_TYPE_GPU;
         const bool matches = strcasestr(name, wanted) || strcasestr(platform_name, wanted);
         if (matches && (!device->id || (is_gpu && !chose_gpu))) {
            device->platform = platforms[p];
            device->id = ids[d];
            device->name = ralloc_strdup(device, name);
            chose_gpu = is_gpu;
         }
      }
   }

   if (device->id)
      return NULL;
   if (!*present)
      return opencl_fail("there is no OpenCL device");
   return opencl_fail("no OpenCL device is named \"%s\"; there is %s", wanted, present);
}

/* OpenCL does not promise that a buffer keeps the address that a kernel has seen. */
static const char *
check_addresses(struct opencl_device *device)
{
   const uint32_t written = 0x600df00d;
   uint32_t found;
   uint64_t address;
   OPENCL_TRY(opencl_allocate(device, sizeof(written), &address));
   OPENCL_TRY(opencl_write(device, address, &written, sizeof(written)));
   OPENCL_TRY(opencl_load_dword(device, address, &found));
   OPENCL_TRY(opencl_hand_over_memory(device));
   opencl_free(device, address);

   device->read_backs = 0;
   return found == written ? NULL
                           : opencl_fail("buffers on %s do not keep their addresses", device->name);
}

static const char *
start_device(struct opencl_device *device)
{
   const int64_t queues = debug_get_num_option("GRL_OPENCL_QUEUES", OPENCL_DEFAULT_QUEUES);
   if (queues < 1 || queues > OPENCL_MAX_QUEUES)
      return opencl_fail("GRL_OPENCL_QUEUES must be from 1 to %u", OPENCL_MAX_QUEUES);
   device->queue_count = queues;

   OPENCL_TRY(choose_device(device));

   /* Only such a device takes an address as a kernel's argument. */
   cl_device_svm_capabilities svm = 0;
   clGetDeviceInfo(device->id, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm, NULL);
   if (!svm)
      return opencl_fail("%s has no shared virtual memory", device->name);

   cl_int status;
   device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
   OPENCL_TRY(opencl_check(status, "opening the device"));

   const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   for (unsigned i = 0; i <= device->queue_count; i++) {
      const cl_queue_properties *properties = i == device->queue_count ? profiling : NULL;
      device->queues[i] =
         clCreateCommandQueueWithProperties(device->context, device->id, properties, &status);
      OPENCL_TRY(opencl_check(status, "creating a queue"));
   }

   opencl_init_executor(device);
   OPENCL_TRY(opencl_init_transfers(device));
   return check_addresses(device);
}

const char *
opencl_open(const struct opencl_options *options, struct opencl_device **result)
{
   struct opencl_device *device = rzalloc(NULL, struct opencl_device);
   if (!device)
      return opencl_fail("out of memory");

   device->options = *options;
   rb_tree_init(&device->allocations);
   list_inithead(&device->programs);
   list_inithead(&device->kernels);
   util_dynarray_init(&device->timed_launches, device);
   util_dynarray_init(&device->kernel_times, device);

   const char *error = start_device(device);
   if (error)
      opencl_close(device);
   else
      *result = device;
   return error;
}

void
opencl_close(struct opencl_device *device)
{
   opencl_finish_transfers(device);
   for (unsigned i = 0; i < ARRAY_SIZE(device->queues) && device->queues[i]; i++)
      clFinish(device->queues[i]);

   rb_tree_foreach_safe(struct opencl_allocation, allocation, &device->allocations, node)
      opencl_free(device, allocation->address);
   list_for_each_entry(struct opencl_kernel, kernel, &device->kernels, link) {
      if (kernel->kernel)
         clReleaseKernel(kernel->kernel);
   }
   list_for_each_entry(struct opencl_program, program, &device->programs, link) {
      if (program->program)
         clReleaseProgram(program->program);
   }
   for (unsigned i = 0; i < ARRAY_SIZE(device->queues) && device->queues[i]; i++)
      clReleaseCommandQueue(device->queues[i]);
   if (device->fork)
      clReleaseEvent(device->fork);
   if (device->context)
      clReleaseContext(device->context);
   ralloc_free(device);
}

const char *
opencl_name(const struct opencl_device *device)
{
   return device->name;
}

cl_uint
opencl_vendor(const struct opencl_device *device)
{
   cl_uint vendor = 0;
   clGetDeviceInfo(device->id, CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, NULL);
   return vendor;
}

bool
opencl_has_known_sub_groups(const struct opencl_device *device)
{
   cl_device_type type = 0;
   const cl_uint vendor = opencl_vendor(device);
   clGetDeviceInfo(device->id, CL_DEVICE_TYPE, sizeof(type), &type, NULL);
   return (type & CL_DEVICE_TYPE_GPU) && (vendor == VENDOR_INTEL || vendor == VENDOR_NVIDIA);
}
