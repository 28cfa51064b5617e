/* SPDX-License-Identifier: MIT */

/* Each queue has a GPU of its own, which runs a batch inside the ioctl. All that is
 * bound is mapped meanwhile.
 */

#include "xe.h"

struct queue {
   struct sim_gpu *gpu; /* from the first batch on */
   uint32_t vm_id;
   enum sim_engine engine;
   bool banned;
};

static struct handle_table queues;

int
xe_create_queue(void *argument)
{
   struct drm_xe_exec_queue_create *create = argument;
   if (create->width != 1 || !xe_vm_exists(create->vm_id))
      return EINVAL;

   struct queue *queue = handle_create(&queues, sizeof(*queue), &create->exec_queue_id);
   if (!queue)
      return ENOMEM;

   const struct drm_xe_engine_class_instance *instance = user_pointer(create->instances);
   queue->vm_id = create->vm_id;
   queue->engine = instance->engine_class == DRM_XE_ENGINE_CLASS_COMPUTE ? SIM_ENGINE_COMPUTE
                                                                         : SIM_ENGINE_RENDER;
   return 0;
}

int
xe_destroy_queue(void *argument)
{
   const struct drm_xe_exec_queue_destroy *destroy = argument;
   const struct queue *queue = handle_lookup(&queues, destroy->exec_queue_id);
   if (queue)
      sim_destroy(queue->gpu);
   return handle_destroy(&queues, destroy->exec_queue_id);
}

int
xe_get_queue_property(void *argument)
{
   struct drm_xe_exec_queue_get_property *request = argument;
   const struct queue *queue = handle_lookup(&queues, request->exec_queue_id);
   if (!queue || request->property != DRM_XE_EXEC_QUEUE_GET_PROPERTY_BAN)
      return queue ? EINVAL : ENOENT;

   request->value = queue->banned;
   return 0;
}

/* As after a hang, the submission succeeds, and the driver learns of a fault by the ban. */
int
xe_execute(void *argument)
{
   const struct drm_xe_exec *submission = argument;
   struct queue *queue = handle_lookup(&queues, submission->exec_queue_id);
   if (!queue || submission->num_batch_buffer > 1)
      return queue ? EINVAL : ENOENT;
   if (queue->banned)
      return ECANCELED;

   if (submission->num_batch_buffer) {
      if (!queue->gpu)
         queue->gpu = shim_create_gpu();
      if (!queue->gpu)
         return ECANCELED; /* anv answers ENOMEM by trying again */

      sim_set_engine(queue->gpu, queue->engine);
      queue->banned =
         xe_map_vm(queue->vm_id, queue->gpu) || shim_run_batch(queue->gpu, submission->address);
      shim_unmap_all(queue->gpu);
   }
   return xe_signal_syncs(submission->syncs, submission->num_syncs);
}
