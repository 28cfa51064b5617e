/* SPDX-License-Identifier: MIT */

/* Walkers go to one in-order queue, so that stalls and post-syncs cost nothing.
 * The exception is a walker without a post-sync that starts on an idle queue, or
 * in a long row of such: until the next stall, what follows it takes another
 * queue and overlaps it.
 */

#include <string.h>

#include "util/bitscan.h"

#include "opencl_private.h"

/* Forking a busy queue and joining it again costs more than so many walkers gain by it. */
#define WALKERS_BEFORE_FORK 2

static struct opencl_device *
executor_device(struct sim_executor *executor)
{
   return container_of(executor, struct opencl_device, executor);
}

const char *
opencl_choose_queue(struct opencl_device *device)
{
   if (device->backlog != OPENCL_BACKLOG_LOOSE || opencl_is_profiling(device))
      return NULL;

   cl_int status = clFlush(opencl_queue(device));
   device->loose_queues |= BITFIELD_BIT(device->current_queue);

   /* Alternating between few queues would leave the streamer behind a loose kernel. */
   const uint32_t idle_queues = ~device->loose_queues & BITFIELD_MASK(device->queue_count);
   device->current_queue = idle_queues ? (unsigned)ffs((int)idle_queues) - 1
                                       : (device->current_queue + 1) % device->queue_count;
   device->loose_queues &= ~BITFIELD_BIT(device->current_queue);
   device->backlog = OPENCL_BACKLOG_NONE;

   if (!status && device->fork && !(device->forked_queues & BITFIELD_BIT(device->current_queue))) {
      device->forked_queues |= BITFIELD_BIT(device->current_queue);
      status = clEnqueueBarrierWithWaitList(opencl_queue(device), 1, &device->fork, NULL);
   }
   return opencl_check(status, "starting a kernel");
}

void
opencl_note_idle(struct opencl_device *device)
{
   if (device->fork)
      clReleaseEvent(device->fork);
   device->fork = NULL;
   device->backlog = OPENCL_BACKLOG_NONE;
}

/* Marks the end of the current queue's work. A queue that waits for that is as good as idle. */
static const char *
fork_queue(struct opencl_device *device)
{
   opencl_note_idle(device);
   device->forked_queues = BITFIELD_BIT(device->current_queue);
   return opencl_check(clEnqueueMarkerWithWaitList(opencl_queue(device), 0, NULL, &device->fork),
                       "starting a kernel");
}

static const char *
place_walker(struct opencl_device *device, const struct sim_walker *walker)
{
   OPENCL_TRY(opencl_choose_queue(device));
   if (walker->has_post_sync) {
      opencl_note_ordered(device);
      return NULL;
   }

   if (device->backlog == OPENCL_BACKLOG_ORDERED && !opencl_is_profiling(device) &&
       device->unordered_walkers++ == WALKERS_BEFORE_FORK)
      OPENCL_TRY(fork_queue(device));
   if (device->backlog == OPENCL_BACKLOG_NONE)
      device->backlog = OPENCL_BACKLOG_LOOSE;
   return NULL;
}

static const char *
stall(struct sim_executor *executor)
{
   struct opencl_device *device = executor_device(executor);
   if (device->backlog != OPENCL_BACKLOG_NONE || device->loose_queues)
      opencl_note_ordered(device);
   if (!device->loose_queues)
      return NULL;

   cl_event ends[OPENCL_QUEUES] = {0};
   unsigned count = 0;
   u_foreach_bit(i, device->loose_queues) {
      const cl_int status = clEnqueueMarkerWithWaitList(device->queues[i], 0, NULL, &ends[count++]);
      OPENCL_TRY(opencl_check(status, "waiting for kernels"));
      clFlush(device->queues[i]);
   }
   const cl_int status = clEnqueueBarrierWithWaitList(opencl_queue(device), count, ends, NULL);
   while (count)
      clReleaseEvent(ends[--count]);

   device->loose_queues = 0;
   device->transfers.window_count = 0;
   return opencl_check(status, "waiting for kernels");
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
   OPENCL_TRY(place_walker(device, walker));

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

   const uint32_t busy_queues = device->loose_queues | BITFIELD_BIT(device->current_queue);
   device->loose_queues = 0;
   opencl_note_idle(device);
   u_foreach_bit(i, busy_queues)
      OPENCL_TRY(opencl_check(clFinish(device->queues[i]), "waiting for kernels"));
   return NULL;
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
