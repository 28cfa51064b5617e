/* SPDX-License-Identifier: MIT */

/* A batch ends before its submission returns, so no fence is ever pending: a
 * point is either signalled or not yet submitted.
 */

#include <errno.h>
#include <time.h>

#include "util/timespec.h"

#include "shim.h"

struct syncobj {
   bool signalled;
   uint64_t point;
};

static struct handle_table syncobjs;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

int
syncobj_signal_point(uint32_t handle, uint64_t point)
{
   struct syncobj *syncobj = handle_lookup(&syncobjs, handle);
   if (!syncobj)
      return ENOENT;

   *syncobj = (struct syncobj){.signalled = true, .point = point};
   pthread_cond_broadcast(&changed);
   return 0;
}

int
syncobj_create(void *argument)
{
   struct drm_syncobj_create *create = argument;
   struct syncobj *syncobj = handle_create(&syncobjs, sizeof(*syncobj), &create->handle);
   if (!syncobj)
      return ENOMEM;

   syncobj->signalled = create->flags & DRM_SYNCOBJ_CREATE_SIGNALED;
   return 0;
}

int
syncobj_destroy(void *argument)
{
   const struct drm_syncobj_destroy *destroy = argument;
   return handle_destroy(&syncobjs, destroy->handle);
}

int
syncobj_reset(void *argument)
{
   const struct drm_syncobj_array *array = argument;
   const uint32_t *handles = user_pointer(array->handles);

   for (unsigned i = 0; i < array->count_handles; i++) {
      struct syncobj *syncobj = handle_lookup(&syncobjs, handles[i]);
      if (!syncobj)
         return ENOENT;
      *syncobj = (struct syncobj){0};
   }
   return 0;
}

int
syncobj_timeline_signal(void *argument)
{
   const struct drm_syncobj_timeline_array *array = argument;
   const uint32_t *handles = user_pointer(array->handles);
   const uint64_t *points = user_pointer(array->points);

   int error = 0;
   for (unsigned i = 0; i < array->count_handles && !error; i++)
      error = syncobj_signal_point(handles[i], points ? points[i] : 0);
   return error;
}

int
syncobj_signal(void *argument)
{
   const struct drm_syncobj_array *array = argument;
   return syncobj_timeline_signal(&(struct drm_syncobj_timeline_array){
      .handles = array->handles,
      .count_handles = array->count_handles,
   });
}

int
syncobj_query(void *argument)
{
   const struct drm_syncobj_timeline_array *array = argument;
   const uint32_t *handles = user_pointer(array->handles);
   uint64_t *points = user_pointer(array->points);

   for (unsigned i = 0; i < array->count_handles; i++) {
      const struct syncobj *syncobj = handle_lookup(&syncobjs, handles[i]);
      if (!syncobj)
         return ENOENT;
      points[i] = syncobj->point;
   }
   return 0;
}

static bool
has_reached(const struct syncobj *syncobj, uint64_t point)
{
   return syncobj->signalled && syncobj->point >= point;
}

int
syncobj_transfer(void *argument)
{
   const struct drm_syncobj_transfer *transfer = argument;
   const struct syncobj *source = handle_lookup(&syncobjs, transfer->src_handle);
   if (!source || !has_reached(source, transfer->src_point))
      return EINVAL;
   return syncobj_signal_point(transfer->dst_handle, transfer->dst_point);
}

/* 0 if the wait is over, EAGAIN if it is not. */
static int
poll_points(struct drm_syncobj_timeline_wait *wait)
{
   const uint32_t *handles = user_pointer(wait->handles);
   const uint64_t *points = user_pointer(wait->points);
   const unsigned needed = wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? wait->count_handles : 1;

   unsigned reached = 0;
   for (unsigned i = 0; i < wait->count_handles; i++) {
      const struct syncobj *syncobj = handle_lookup(&syncobjs, handles[i]);
      if (!syncobj)
         return ENOENT;
      if (has_reached(syncobj, points ? points[i] : 0) && !reached++)
         wait->first_signaled = i;
   }
   return reached >= needed ? 0 : EAGAIN;
}

int
syncobj_timeline_wait(void *argument)
{
   struct drm_syncobj_timeline_wait *wait = argument;
   struct timespec deadline;
   timespec_from_nsec(&deadline, MAX2(wait->timeout_nsec, 0));

   int error;
   bool late = false;
   while ((error = poll_points(wait)) == EAGAIN) {
      if (late)
         return ETIME;
      late = pthread_cond_clockwait(&changed, &shim_lock, CLOCK_MONOTONIC, &deadline) != 0;
   }
   return error;
}

int
syncobj_wait(void *argument)
{
   struct drm_syncobj_wait *wait = argument;
   struct drm_syncobj_timeline_wait timeline = {
      .handles = wait->handles,
      .timeout_nsec = wait->timeout_nsec,
      .count_handles = wait->count_handles,
      .flags = wait->flags,
   };

   const int error = syncobj_timeline_wait(&timeline);
   wait->first_signaled = timeline.first_signaled;
   return error;
}
