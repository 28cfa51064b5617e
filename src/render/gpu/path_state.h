/* SPDX-License-Identifier: MIT */

/* Queues, random numbers and access to a path's state. */

#pragma once

#include "render_math.h"
#include "render_paths.h"

typedef global const struct render_frame *frame_pointer;

#define NO_PATH 0xffffffffu

INLINE global uint *
queue_entries(frame_pointer frame, enum render_queue queue)
{
   return frame->queues + queue * frame->path_count;
}

/* This thread's path, or NO_PATH. The command streamer has read the length. */
INLINE uint
queued_path(frame_pointer frame, enum render_queue queue, uint length)
{
   return thread_id() < length ? queue_entries(frame, queue)[thread_id()] : NO_PATH;
}

/* The same, for the last kernel to read a queue. */
INLINE uint
dequeue(frame_pointer frame, enum render_queue queue, uint length)
{
   if (thread_id() == 0)
      frame->queue_lengths[queue] = 0;
   return queued_path(frame, queue, length);
}

/* All lanes call this together. */
INLINE void
enqueue_if(frame_pointer frame, enum render_queue queue, uint path, bool wanted)
{
   wanted = wanted && path != NO_PATH;
   const uint place = lanes_append(&frame->queue_lengths[queue], wanted);
   if (wanted)
      queue_entries(frame, queue)[place] = path;
}

INLINE float3
load3(global const float *values)
{
   return vload3(0, values);
}

INLINE void
add_radiance(frame_pointer frame, uint path, float3 radiance)
{
   vstore3(load3(frame->radiance[path].rgb) + radiance, 0, frame->radiance[path].rgb);
}

INLINE void
store_ray(global struct render_ray *ray, float3 origin, float3 direction, float t_max)
{
   ((global float4 *)ray)[0] = (float4)(origin, 0);
   ((global float4 *)ray)[1] = (float4)(direction, t_max);
}

/* What a path draws at each bounce. */
enum draw {
   DRAW_DIRECTION,
   DRAW_PIXEL,
   DRAW_LOBE_AND_SURVIVAL,
   DRAW_LIGHT,
   DRAW_LAMP_POINT,
   DRAW_COUNT,
};

INLINE uint
scramble(uint bits)
{
   bits = (bits ^ bits >> 16) * 0x7feb352d;
   bits = (bits ^ bits >> 15) * 0x846ca68b;
   return bits ^ bits >> 16;
}

/* Two numbers in [0, 1) that depend on the pixel and sample, never on the path's
 * place. The draws that show most step through a pixel's samples by irrational
 * strides, which spreads them evenly.
 */
INLINE float2
draw(struct render_path path, enum draw what)
{
   const bool strided = path.bounces == 0 && what <= DRAW_PIXEL;
   const uint seed = scramble(scramble(path.pixel) + path.bounces * DRAW_COUNT + what);
   const uint first = scramble(seed + (strided ? 0 : path.sample));
   uint2 bits = (uint2)(first, scramble(first ^ seed));

   /* The plastic number's inverse powers; the fractions of sqrt(2) and sqrt(3). */
   if (strided)
      bits += path.sample * (what == DRAW_DIRECTION ? (uint2)(0xc13fa9a9, 0x91e10da6)
                                                    : (uint2)(0x6a09e667, 0xbb67ae85));
   return convert_float2(bits >> 8) * 0x1p-24f;
}
