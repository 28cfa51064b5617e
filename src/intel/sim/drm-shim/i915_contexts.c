/* SPDX-License-Identifier: MIT */

/* Each context has a GPU of its own, which runs a batch inside the ioctl. Only the
 * objects that the submission lists are mapped meanwhile.
 */

#include <errno.h>
#include <stdio.h>

#include "i915.h"

struct context {
   struct sim_gpu *gpu;      /* from the first batch on */
   uint64_t compute_engines; /* a bit for each place in its map of engines */
};

static struct handle_table contexts;

static uint64_t
find_compute_engines(const struct drm_i915_gem_context_param *parameter)
{
   const struct i915_context_param_engines *map = user_pointer(parameter->value);
   const size_t count = (parameter->size - sizeof(*map)) / sizeof(map->engines[0]);
   uint64_t engines = 0;
   for (size_t i = 0; i < MIN2(count, I915_EXEC_RING_MASK + 1); i++)
      engines |= (uint64_t)(map->engines[i].engine_class == I915_ENGINE_CLASS_COMPUTE) << i;
   return engines;
}

/* drm_i915_gem_context_create starts alike, and has no flag set. */
int
context_create(void *argument)
{
   struct drm_i915_gem_context_create_ext *create = argument;
   struct context *context = handle_create(&contexts, sizeof(*context), &create->ctx_id);
   if (!context)
      return ENOMEM;

   uint64_t next =
      create->flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS ? create->extensions : 0;
   while (next) {
      const struct drm_i915_gem_context_create_ext_setparam *set = user_pointer(next);
      if (set->base.name == I915_CONTEXT_CREATE_EXT_SETPARAM &&
          set->param.param == I915_CONTEXT_PARAM_ENGINES && set->param.size)
         context->compute_engines = find_compute_engines(&set->param);
      next = set->base.next_extension;
   }
   return 0;
}

int
context_destroy(void *argument)
{
   const struct drm_i915_gem_context_destroy *destroy = argument;
   const struct context *context = handle_lookup(&contexts, destroy->ctx_id);

   if (context)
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
      context->gpu = shim_create_gpu();
   if (!context->gpu)
      return EIO; /* anv answers ENOMEM by trying again */

   const bool on_compute =
      context->compute_engines >> (submission->flags & I915_EXEC_RING_MASK) & 1;
   sim_set_engine(context->gpu, on_compute ? SIM_ENGINE_COMPUTE : SIM_ENGINE_RENDER);
   const int error = run_batch(context->gpu, submission);
   shim_unmap_all(context->gpu);

   /* As after a reset, the fences of a failed batch are signalled too. */
   const int fence_error = signal_fences(submission);
   return error ? error : fence_error;
}
