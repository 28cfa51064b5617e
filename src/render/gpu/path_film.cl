/* SPDX-License-Identifier: MIT */

/* Where paths begin and end. */

#include "path_state.h"

KERNEL(RENDER_GROUP)
free_all_paths(frame_pointer frame)
{
   if (thread_id() < frame->path_count)
      queue_entries(frame, RENDER_QUEUE_FREE)[thread_id()] = thread_id();
   if (thread_id() < RENDER_QUEUE_COUNT)
      frame->queue_lengths[thread_id()] = thread_id() == RENDER_QUEUE_FREE ? frame->path_count : 0;
}

INLINE float3
camera_direction(frame_pointer frame, struct render_path path)
{
   /* The heat map has one sample, in the middle of the pixel. */
   const float2 within = frame->mode == RENDER_MODE_HEAT ? (float2)(0.5f) : draw(path, DRAW_PIXEL);
   const float2 corner = (float2)(path.pixel % frame->width, path.pixel / frame->width);
   const float2 film = 2 * (corner + within) / (float2)(frame->width, frame->height) - 1;

   global const struct render_camera *camera = &frame->camera;
   return unit(load3(camera->forward) + film.x * load3(camera->right) - film.y * load3(camera->up));
}

/* Gives the free queue's last paths the next samples, counted from a pixel's first. */
KERNEL(RENDER_GROUP)
start_paths(frame_pointer frame, uint count, uint free_paths, uint first_pixel, uint first_sample)
{
   const uint stay_free = free_paths - count;
   if (thread_id() == 0)
      frame->queue_lengths[RENDER_QUEUE_FREE] = stay_free;

   uint path = NO_PATH;
   if (thread_id() < count) {
      const uint sample = first_sample + thread_id();
      const struct render_path start = {
         .pixel = first_pixel + sample / frame->samples,
         .sample = sample % frame->samples,
      };
      path = queue_entries(frame, RENDER_QUEUE_FREE)[stay_free + thread_id()];
      frame->paths[path] = start;
      vstore3((float3)(1), 0, frame->throughput[path].rgb);
      vstore3((float3)(0), 0, frame->radiance[path].rgb);
      store_ray(&frame->rays[path], load3(frame->camera.position), camera_direction(frame, start),
                FLT_MAX);
   }
   enqueue_if(frame, RENDER_QUEUE_RAY, path, true);
}

/* Xe has no 64-bit atomic add. A NaN counts as 0. */
INLINE void
accumulate(global uint sum[2], float value)
{
   const uint fixed = fmin(fmax(value, 0), 0xffff) * RENDER_PIXEL_ONE + 0.5f;
   if (fixed && atomic_add(&sum[0], fixed) > ~fixed)
      atomic_inc(&sum[1]);
}

KERNEL(RENDER_GROUP)
write_pixels(frame_pointer frame, uint length)
{
   const uint path = dequeue(frame, RENDER_QUEUE_DONE, length);
   if (path != NO_PATH) {
      global struct render_pixel *pixel = &frame->pixels[frame->paths[path].pixel];
      const float3 radiance = load3(frame->radiance[path].rgb);
      accumulate(pixel->sum[0], radiance.x);
      accumulate(pixel->sum[1], radiance.y);
      accumulate(pixel->sum[2], radiance.z);
   }
   enqueue_if(frame, RENDER_QUEUE_FREE, path, true);
}
