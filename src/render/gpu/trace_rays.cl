/* SPDX-License-Identifier: MIT */

/* An array of rays in, an array of hits out. There is a kernel for each format,
 * so that none carries another's registers.
 */

#include "ray_tests.h"

struct ray_list {
   global const struct render_ray *rays;
   global struct render_hit *hits;
};

INLINE uint
ray_id(const struct ray_list *list, uint position)
{
   return position;
}

INLINE void
finish_ray(const struct ray_list *list, uint id, const struct ray *ray)
{
   const struct render_hit hit = ray->hit;
   *(global float4 *)&list->hits[id] = (float4)(hit.t, hit.u, hit.v, as_float(hit.triangle));
}

#include "traversal.h"

KERNEL(RENDER_GROUP)
trace_xe(struct render_tracer tracer, global const struct render_ray *rays,
         global struct render_hit *hits, uint count, uint goal)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   const struct ray_list list = {rays, hits};
   tracer.format = RENDER_FORMAT_XE;
   trace_list(&tracer, stacks, &list, count, goal);
}

KERNEL(RENDER_GROUP)
trace_cwbvh(struct render_tracer tracer, global const struct render_ray *rays,
            global struct render_hit *hits, uint count, uint goal)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   const struct ray_list list = {rays, hits};
   tracer.format = RENDER_FORMAT_CWBVH;
   trace_list(&tracer, stacks, &list, count, goal);
}

KERNEL(RENDER_GROUP)
trace_woop(struct render_tracer tracer, global const struct render_ray *rays,
           global struct render_hit *hits, uint count, uint goal)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   const struct ray_list list = {rays, hits};
   tracer.format = RENDER_FORMAT_CWBVH_WOOP;
   trace_list(&tracer, stacks, &list, count, goal);
}

KERNEL(RENDER_GROUP)
trace_scene(struct render_tracer tracer, global const struct render_ray *rays,
            global struct render_hit *hits, uint count, uint goal)
{
   local uint2 stacks[LOCAL_STACKS_SIZE];
   const struct ray_list list = {rays, hits};
   tracer.format = RENDER_FORMAT_SCENE;
   trace_list(&tracer, stacks, &list, count, goal);
}
