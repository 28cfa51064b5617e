/* SPDX-License-Identifier: MIT */

/* Each context has a GPU of its own, which runs a batch inside the ioctl. Only the
 * objects that the submission lists are mapped meanwhile.
 */

#include <errno.h>
#include <stdio.h>

#include "i915.h"

struct context {
   struct sim_gpu *gpu; /* from the first batch on */
};

static struct handle_table contexts;

/* drm_i915_gem_context_create_ext starts alike. */
int
context_create(void *argument)
{
   struct drm_i915_gem_context_create *create = argument;
   return handle_create(&contexts, sizeof(struct context), &create->ctx_id) ? 0 : ENOMEM;
}

int
context_destroy(void *argument)
{
   const struct drm_i915_gem_context_destroy *destroy = argument;
   const struct context *context = handle_lookup(&contexts, destroy->ctx_id);

   if (context && context->gpu)
      sim_destroy(context->gpu);
   return handle_destroy(&contexts, destroy->ctx_id);
}

static int
map_object(struct sim_gpu *gpu, const struct drm_i915_gem_exec_object2 *object)
{
   const struct buffer_object *buffer = buffer_lookup(object->handle);
   if (!buffer)
      return ENOENT;

   char name[32];
   snprintf(name, sizeof(name), "object %u", object->handle);
   const struct sim_buffer mapping = {
      .name = name,
      .address = object->offset,
      .size_B = buffer->size_B,
      .map = buffer->map,
      .capture = object->flags & EXEC_OBJECT_CAPTURE,
   };
   return (object->flags & EXEC_OBJECT_PINNED) && sim_map(gpu, &mapping) ? 0 : EINVAL;
}

static int
run_batch(struct sim_gpu *gpu, const struct drm_i915_gem_execbuffer2 *submission)
{
   const struct drm_i915_gem_exec_object2 *objects = user_pointer(submission->buffers_ptr);
   for (unsigned i = 0; i < submission->buffer_count; i++) {
      const int error = map_object(gpu, &objects[i]);
      if (error)
         return error;
   }

   const unsigned batch =
      submission->flags & I915_EXEC_BATCH_FIRST ? 0 : submission->buffer_count - 1;
   return shim_run_batch(gpu, objects[batch].offset + submission->batch_start_offset);
}

/* Waits need nothing: the driver submits only after those whom it waits for. */
static int
signal_fences(const struct drm_i915_gem_execbuffer2 *submission)
{
   const struct drm_i915_gem_exec_fence *fences = NULL;
   const uint64_t *points = NULL;
   uint64_t count = 0;

   if (submission->flags & I915_EXEC_FENCE_ARRAY) {
      fences = user_pointer(submission->cliprects_ptr);
      count = submission->num_cliprects;
   } else if (submission->flags & I915_EXEC_USE_EXTENSIONS) {
      const struct drm_i915_gem_execbuffer_ext_timeline_fences *timeline =
         user_pointer(submission->cliprects_ptr);
      fences = user_pointer(timeline->handles_ptr);
      points = user_pointer(timeline->values_ptr);
      count = timeline->fence_count;
   }

   int error = 0;
   for (uint64_t i = 0; i < count && !error; i++) {
      if (fences[i].flags & I915_EXEC_FENCE_SIGNAL)
         error = syncobj_signal_point(fences[i].handle, points ? points[i] : 0);
   }
   return error;
}

int
context_execute(void *argument)
{
   const struct drm_i915_gem_execbuffer2 *submission = argument;
   struct context *context = handle_lookup(&contexts, i915_execbuffer2_get_context_id(*submission));
   if (!context)
      return ENOENT;
   if (!submission->buffer_count || (submission->flags & I915_EXEC_FENCE_OUT))
      return EINVAL;

   if (!context->gpu)
      context->gpu = shim_create_gpu(false);
   if (!context->gpu)
      return EIO; /* anv answers ENOMEM by trying again */

   const int error = run_batch(context->gpu, submission);
   shim_unmap_all(context->gpu);

   /* As after a reset, the fences of a failed batch are signalled too. */
   const int fence_error = signal_fences(submission);
   return error ? error : fence_error;
}
