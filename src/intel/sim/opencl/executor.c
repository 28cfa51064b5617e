/* SPDX-License-Identifier: MIT */

/* The hooks of sim_executor.h. */

#include <string.h>

#include "opencl_private.h"

static struct opencl_device *
executor_device(struct sim_executor *executor)
{
   return container_of(executor, struct opencl_device, executor);
}

static cl_int
set_arguments(struct opencl_kernel *kernel, const uint8_t *block)
{
   for (unsigned i = 0; i < kernel->info.argument_count; i++) {
      const struct opencl_argument *argument = &kernel->arguments[i];
      const size_t size_B = MIN2(argument->size_B, kernel->block_B - argument->offset_B);
      uint8_t *value = kernel->block + argument->offset_B;
      if (!memcmp(value, block + argument->offset_B, size_B))
         continue;
      memcpy(value, block + argument->offset_B, size_B);

      const cl_int status = argument->is_pointer
                               ? clSetKernelArgSVMPointer(kernel->kernel, i, *(void **)value)
                               : clSetKernelArg(kernel->kernel, i, argument->size_B, value);
      if (status != CL_SUCCESS)
         return status;
   }
   return CL_SUCCESS;
}

/* Where a launch leaves its event, or NULL if it is not timed. */
static cl_event *
time_launch(struct opencl_device *device, const struct opencl_kernel *kernel)
{
   if (!opencl_is_profiling(device))
      return NULL;

   const struct opencl_timed_launch launch = {
      .name = kernel->info.entry_point,
      .follows_read_back = device->read_backs != device->read_backs_before_launch,
   };
   device->read_backs_before_launch = device->read_backs;
   util_dynarray_append(&device->timed_launches, struct opencl_timed_launch, launch);
   return &util_dynarray_top_ptr(&device->timed_launches, struct opencl_timed_launch)->event;
}

static const char *
launch(struct sim_executor *executor, const struct sim_walker *walker, const void *arguments)
{
   struct opencl_device *device = executor_device(executor);
   struct opencl_kernel *kernel = walker->kernel->data;
   if (!kernel || !kernel->kernel)
      return opencl_fail("kernel %s has no compiled source", walker->kernel->name);
   if (walker->arguments_B < kernel->block_B)
      return opencl_fail("the argument block of %s is too short", walker->kernel->name);
   if (walker->first_group[0] || walker->first_group[1] || walker->first_group[2])
      return opencl_fail("OpenCL cannot start %s at a group other than 0", walker->kernel->name);

   OPENCL_TRY(opencl_hand_over_memory(device));
   OPENCL_TRY(opencl_place_walker(device, walker));

   size_t size[3];
   for (unsigned i = 0; i < 3; i++)
      size[i] = walker->groups[i] * kernel->group_size[i];

   cl_int status = set_arguments(kernel, arguments);
   if (status == CL_SUCCESS) {
      status = clEnqueueNDRangeKernel(opencl_queue(device), kernel->kernel, 3, NULL, size,
                                      kernel->group_size, 0, NULL, time_launch(device, kernel));
   }
   if (status != CL_SUCCESS)
      return opencl_fail("OpenCL error %d while launching %s", status, walker->kernel->name);
   return NULL;
}

static const char *
finish(struct sim_executor *executor)
{
   struct opencl_device *device = executor_device(executor);
   OPENCL_TRY(opencl_hand_over_memory(device));
   return opencl_finish_queues(device);
}

static const char *
stall(struct sim_executor *executor)
{
   return opencl_join_queues(executor_device(executor));
}

static const char *
load(struct sim_executor *executor, uint64_t address, void *data, unsigned size_B)
{
   for (unsigned offset = 0; offset < size_B; offset += sizeof(uint32_t)) {
      uint32_t value;
      OPENCL_TRY(opencl_load_dword(executor_device(executor), address + offset, &value));
      memcpy((char *)data + offset, &value, sizeof(value));
   }
   return NULL;
}

static const char *
store(struct sim_executor *executor, uint64_t address, const void *data, unsigned size_B)
{
   for (unsigned offset = 0; offset < size_B; offset += sizeof(uint32_t)) {
      uint32_t value;
      memcpy(&value, (const char *)data + offset, sizeof(value));
      OPENCL_TRY(opencl_store_dword(executor_device(executor), address + offset, value));
   }
   return NULL;
}

static const char *
copy(struct sim_executor *executor, uint64_t to, uint64_t from)
{
   return opencl_copy_dword(executor_device(executor), to, from);
}

void
opencl_init_executor(struct opencl_device *device)
{
   device->executor = (struct sim_executor){
      .launch = launch,
      .stall = stall,
      .finish = finish,
      .load = load,
      .store = store,
      .copy = copy,
   };
}

struct sim_executor *
opencl_executor(struct opencl_device *device)
{
   return &device->executor;
}
