/* SPDX-License-Identifier: MIT */

/* Compiles kernels' sources, and learns how each takes its arguments. */

#include <string.h>

#include "compiler/brw_kernel.h"
#include "util/u_cpu_detect.h"
#include "util/u_debug.h"
#include "util/u_queue.h"

#include "opencl_private.h"

/* The strictest alignment of a type in OpenCL C. */
#define MAX_ALIGNMENT_B 128

static struct opencl_program *
get_program(struct opencl_device *device, const char *source)
{
   list_for_each_entry(struct opencl_program, program, &device->programs, link) {
      if (!strcmp(program->source, source))
         return program;
   }

   struct opencl_program *program = rzalloc(device, struct opencl_program);
   if (program) {
      program->source = source;
      program->device = device->id;
      list_addtail(&program->link, &device->programs);
   }
   return program;
}

static struct opencl_argument_place
place_of(const struct opencl_kernel_info *info, unsigned index)
{
   if (info->places)
      return info->places[index];

   const struct brw_kernel_arg_desc argument = info->arguments[index];
   return (struct opencl_argument_place){sizeof(struct brw_kernel_sysvals) + argument.offset,
                                         argument.size};
}

struct opencl_kernel *
opencl_add_kernel(struct opencl_device *device, const struct opencl_kernel_info *info)
{
   struct opencl_kernel *kernel = rzalloc(device, struct opencl_kernel);
   if (!kernel)
      return NULL;

   kernel->info = *info;
   kernel->block_B = sizeof(struct brw_kernel_sysvals);
   kernel->arguments = rzalloc_array(kernel, struct opencl_argument, info->argument_count);
   if (!kernel->arguments)
      return NULL;

   for (unsigned i = 0; i < info->argument_count; i++) {
      struct opencl_argument *argument = &kernel->arguments[i];
      argument->offset_B = place_of(info, i).offset_B;
      argument->size_B = place_of(info, i).size_B;
      kernel->block_B = MAX2(kernel->block_B, argument->offset_B + argument->size_B);
   }

   kernel->block = rzalloc_size(kernel, kernel->block_B + MAX_ALIGNMENT_B);
   kernel->program = get_program(device, info->source);
   if (!kernel->block || !kernel->program)
      return NULL;

   list_addtail(&kernel->link, &device->kernels);
   return kernel;
}

static void
build_program(void *job, UNUSED void *global, UNUSED int thread)
{
   struct opencl_program *program = job;
   program->status =
      clBuildProgram(program->program, 1, &program->device, program->options, NULL, NULL);
}

static const char *
start_building(struct opencl_device *device, struct opencl_program *program,
               struct util_queue *builders)
{
   char *text;
   OPENCL_TRY(opencl_expand_source(device->options.sources, program->source, program, &text));

   cl_int status;
   program->program =
      clCreateProgramWithSource(device->context, 1, (const char **)&text, NULL, &status);
   OPENCL_TRY(opencl_check(status, "creating a program"));

   /* Intel's half of portable.h fences in a way that OpenCL C 1.2 lacks. */
   program->options = ralloc_asprintf(program, "-cl-std=%s -cl-kernel-arg-info %s",
                                      opencl_vendor(device) == VENDOR_INTEL ? "CL3.0" : "CL1.2",
                                      debug_get_option("GRL_OPENCL_OPTIONS", ""));
   util_queue_add_job(builders, program, NULL, build_program, NULL, 0);
   return NULL;
}

static const char *
build_programs(struct opencl_device *device)
{
   struct util_queue builders;
   const unsigned count = list_length(&device->programs);
   if (!util_queue_init(&builders, "opencl", count,
                        MIN2(count, (unsigned)util_get_cpu_caps()->nr_cpus),
                        UTIL_QUEUE_INIT_RESIZE_IF_FULL, NULL))
      return opencl_fail("cannot start a thread");

   const char *error = NULL;
   list_for_each_entry(struct opencl_program, program, &device->programs, link) {
      if (!error && !program->program)
         error = start_building(device, program, &builders);
   }
   util_queue_finish(&builders);
   util_queue_destroy(&builders);
   return error;
}

static const char *
check_build(const struct opencl_device *device, struct opencl_program *program)
{
   if (program->status == CL_SUCCESS)
      return NULL;

   size_t log_B = 0;
   clGetProgramBuildInfo(program->program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &log_B);
   char *log = rzalloc_size(program, log_B + 1);
   clGetProgramBuildInfo(program->program, device->id, CL_PROGRAM_BUILD_LOG, log_B, log, NULL);
   for (size_t end = strlen(log); end > 0 && log[end - 1] == '\n'; end--)
      log[end - 1] = '\0';

   return opencl_fail("%s does not compile for %s (OpenCL error %d):\n%s", program->source,
                      device->name, program->status, log);
}

/* Also sets the argument to zero, as the kernel's block starts out. */
static cl_int
learn_argument(struct opencl_kernel *kernel, cl_kernel object, unsigned index)
{
   struct opencl_argument *argument = &kernel->arguments[index];

   cl_kernel_arg_address_qualifier space;
   cl_int status = clGetKernelArgInfo(object, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space),
                                      &space, NULL);
   if (status != CL_SUCCESS)
      return status;

   argument->is_pointer = space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
   if (argument->is_pointer)
      return clSetKernelArgSVMPointer(object, index, NULL);

   /* intel_clc leaves a struct's tail padding out of its size, and OpenCL does not. */
   for (unsigned alignment = 1; alignment <= MAX_ALIGNMENT_B; alignment *= 2) {
      argument->size_B = align(argument->size_B, alignment);
      status = clSetKernelArg(object, index, argument->size_B, kernel->block);
      if (status != CL_INVALID_ARG_SIZE)
         break;
   }
   return status;
}

static const char *
create_kernel(struct opencl_device *device, struct opencl_kernel *kernel)
{
   OPENCL_TRY(check_build(device, kernel->program));

   cl_int status;
   cl_kernel object = clCreateKernel(kernel->program->program, kernel->info.entry_point, &status);
   if (status != CL_SUCCESS) {
      return opencl_fail("%s has no kernel %s (OpenCL error %d)", kernel->info.source,
                         kernel->info.entry_point, status);
   }

   cl_uint argument_count = 0;
   clGetKernelInfo(object, CL_KERNEL_NUM_ARGS, sizeof(argument_count), &argument_count, NULL);
   bool matches = argument_count == kernel->info.argument_count;
   for (unsigned i = 0; matches && i < argument_count; i++)
      matches = learn_argument(kernel, object, i) == CL_SUCCESS;

   clGetKernelWorkGroupInfo(object, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                            sizeof(kernel->group_size), kernel->group_size, NULL);
   if (!matches || !kernel->group_size[0]) {
      clReleaseKernel(object);
      return opencl_fail("%s: kernel %s %s", kernel->info.source, kernel->info.entry_point,
                         matches ? "has no reqd_work_group_size"
                                 : "takes other arguments than its Gen binary");
   }

   kernel->kernel = object;
   return NULL;
}

const char *
opencl_compile(struct opencl_device *device)
{
   bool built = false;
   list_for_each_entry(struct opencl_kernel, kernel, &device->kernels, link) {
      if (kernel->kernel)
         continue;
      if (!built)
         OPENCL_TRY(build_programs(device));
      built = true;
      OPENCL_TRY(create_kernel(device, kernel));
   }
   return NULL;
}
