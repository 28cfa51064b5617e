/* SPDX-License-Identifier: MIT */

/* The kernels that trace a queue's rays. Each reads the queue's length itself. */

#include "path_state.h"
#include "ray_tests.h"

struct ray_list {
   frame_pointer frame;
   enum render_queue queue;
   global const struct render_ray *rays;
};

INLINE uint
ray_id(const struct ray_list *list, uint position)
{
   return queue_entries(list->frame, list->queue)[position];
}

INLINE void
finish_ray(const struct ray_list *list, uint path, const struct ray *ray)
{
   frame_pointer frame = list->frame;
   if (list->queue == RENDER_QUEUE_RAY) {
      frame->hits[path] = ray->hit;
      if (frame->mode == RENDER_MODE_HEAT)
         add_radiance(frame, path, (float)ray->fetched_B / GRL_BLOCK_B);
   } else if (ray->hit.triangle == RENDER_MISS) {
      add_radiance(frame, path, load3(frame->unshadowed[path].rgb));
   }
}

#include "traversal.h"

/* A scene has kernels of its own, so that the others do not carry its registers. */
INLINE void
trace_queue(struct render_tracer tracer, local uint2 *stacks, frame_pointer frame,
            enum render_queue queue, bool is_scene)
{
   /* Paths never use Woop's triangles. */
   tracer.format = tracer.format == RENDER_FORMAT_XE ? RENDER_FORMAT_XE : RENDER_FORMAT_CWBVH;
   if (is_scene)
      tracer.format = RENDER_FORMAT_SCENE;

   const bool shadow = queue != RENDER_QUEUE_RAY;
   if (shadow)
      tracer.hit_instances = 0;

   const struct ray_list list = {frame, queue, shadow ? frame->shadow_rays : frame->rays};
   const bool last = trace_list(&tracer, stacks, &list, frame->queue_lengths[queue],
                                shadow ? RENDER_ANY_HIT : RENDER_CLOSEST_HIT);
   if (last && shadow) {
      device_acquire(); /* the other threads' loads of the length come first */
      frame->queue_lengths[queue] = 0;
   }
}

KERNEL(RENDER_GROUP)
intersect(struct render_tracer tracer, frame_pointer frame)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   trace_queue(tracer, stacks, frame, RENDER_QUEUE_RAY, false);
}

KERNEL(RENDER_GROUP)
shadow_ao(struct render_tracer tracer, frame_pointer frame)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   trace_queue(tracer, stacks, frame, RENDER_QUEUE_AO_SHADOW, false);
}

KERNEL(RENDER_GROUP)
shadow_direct(struct render_tracer tracer, frame_pointer frame)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   trace_queue(tracer, stacks, frame, RENDER_QUEUE_DIRECT_SHADOW, false);
}

KERNEL(RENDER_GROUP)
intersect_scene(struct render_tracer tracer, frame_pointer frame)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   trace_queue(tracer, stacks, frame, RENDER_QUEUE_RAY, true);
}

KERNEL(RENDER_GROUP)
shadow_scene(struct render_tracer tracer, frame_pointer frame)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   trace_queue(tracer, stacks, frame,
               frame->mode == RENDER_MODE_AO ? RENDER_QUEUE_AO_SHADOW : RENDER_QUEUE_DIRECT_SHADOW,
               true);
}
