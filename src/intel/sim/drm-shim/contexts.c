/* SPDX-License-Identifier: MIT */

/* Each context has a GPU of its own, which runs a batch inside the ioctl. Only the
 * objects that the submission lists are mapped meanwhile.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim_error_state.h"

#include "shim.h"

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

static void
unmap_all(struct sim_gpu *gpu)
{
   for (const struct sim_buffer *buffer; (buffer = sim_get_buffer(gpu, 0));)
      sim_unmap(gpu, buffer->address);
}

/* Appends a line of JSON to the file that $GRL_MODEL_COUNTERS names. */
static int
log_counters(struct sim_gpu *gpu)
{
   const char *path = getenv("GRL_MODEL_COUNTERS");
   if (!path)
      return 0;

   FILE *log = fopen(path, "a");
   if (log) {
      const struct sim_counters total = sim_total_counters(gpu);
      const char *separator = "{";
#define LOG(name) fprintf(log, "%s\"" #name "\": %" PRIu64, separator, total.name), separator = ", "
      LOG(commands);
      LOG(walkers);
      LOG(stalls);
      LOG(l3_flushes);
      LOG(semaphore_waits);
      LOG(threads);
      LOG(eu_instructions);
      LOG(eu_lanes);
      LOG(polling_instructions);
      LOG(messages);
      LOG(read_B);
      LOG(written_B);
      LOG(atomics);
      LOG(barriers);
      LOG(rays);
      LOG(ray_blocks);
#undef LOG
      fputs("}\n", log);
      if (fclose(log) == 0)
         return 0;
   }

   fprintf(stderr, "grl: cannot write %s: %s\n", path, strerror(errno));
   return EIO;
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
   sim_reset_counters(gpu);
   const struct sim_fault *fault =
      sim_execute(gpu, objects[batch].offset + submission->batch_start_offset);
   if (fault) {
      fprintf(stderr, "grl: the software GPU stopped: %s\n", fault->message);
      char *path = sim_save_error_state(gpu, fault);
      if (path)
         fprintf(stderr, "grl: see 'grl decode %s'\n", path);
      free(path);
      return EIO;
   }
   return log_counters(gpu);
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

   /* The radix sort of Mesa's common builder waits for groups with lower IDs. */
   if (!context->gpu)
      context->gpu = sim_create(&(struct sim_options){.ordered_groups = true});
   if (!context->gpu)
      return EIO; /* anv answers ENOMEM by trying again */

   const int error = run_batch(context->gpu, submission);
   unmap_all(context->gpu);

   /* As after a reset, the fences of a failed batch are signalled too. */
   const int fence_error = signal_fences(submission);
   return error ? error : fence_error;
}
