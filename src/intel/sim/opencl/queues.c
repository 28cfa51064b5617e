/* SPDX-License-Identifier: MIT */

/* Walkers go to one in-order queue, so that stalls and post-syncs cost nothing.
 * The exception is a walker without a post-sync that starts on an idle queue, or
 * in a long row of such: until the next stall, what follows it takes another
 * queue and overlaps it.
 */

#include "util/bitscan.h"

#include "opencl_private.h"

/* Forking a busy queue and joining it again costs more than so many walkers gain by it. */
#define WALKERS_BEFORE_FORK 2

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

const char *
opencl_place_walker(struct opencl_device *device, const struct sim_walker *walker)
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

const char *
opencl_join_queues(struct opencl_device *device)
{
   if (device->backlog != OPENCL_BACKLOG_NONE || device->loose_queues)
      opencl_note_ordered(device);
   if (!device->loose_queues)
      return NULL;

   cl_event ends[OPENCL_MAX_QUEUES] = {0};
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

const char *
opencl_finish_queues(struct opencl_device *device)
{
   const uint32_t busy_queues = device->loose_queues | BITFIELD_BIT(device->current_queue);
   device->loose_queues = 0;
   opencl_note_idle(device);
   u_foreach_bit(i, busy_queues)
      OPENCL_TRY(opencl_check(clFinish(device->queues[i]), "waiting for kernels"));
   return NULL;
}
