/* SPDX-License-Identifier: MIT */

/* The first stage of a top-level build. Every instance has a leaf, in its own place. */

#pragma once

#include "instance.h"
#include "job.h"

struct instance_gathering {
   struct atomic_box bounds;
   struct grl_box boxes[GRL_FLAT_GROUP];
};

/* Empty if no ray can hit the instance. One that an update may show keeps its place in the tree. */
INLINE struct box
instance_box(instance_ref instance, bool updatable, local struct grl_box *room)
{
   const float3 place = instance_translation(instance);
   const bool invertible = is_invertible(
      inverse_of(instance->rows[0].xyz, instance->rows[1].xyz, instance->rows[2].xyz), place);
   const bool may_show = updatable && invertible && instance_mask(instance) == 0;
   keep_placed_box(room, instance, can_be_hit(instance, invertible),
                   may_show ? clamped_box(place, place) : empty_box());
   return kept_box(room);
}

/* For all the threads of a group, the first of which has the instance of that number. */
INLINE void
gather_instances_from(job_ref job, local struct instance_gathering *all, uint first)
{
   const struct input input = open_input(job->geometries);
   const uint index = first + local_id();

   /* By atomics, as other groups change the bounds in the same cache line. */
   if (index == 0) {
      atomic_xchg(&job->progress->primitive_count, input.count);
      atomic_xchg(&job->progress->tree.leaf_count, input.count);
   }
   if (local_id() == 0)
      all->bounds = to_atomic_box(empty_box());
   barrier(CLK_LOCAL_MEM_FENCE);

   if (index < input.count) {
      const struct box box =
         instance_box(find_instance(input, index), job->flags & GRL_STRUCTURE_UPDATABLE,
                      &all->boxes[local_id()]);
      store_leaf(&job->leaves[index], make_leaf(box, 0, index, 0));
      grow_box(&all->bounds, to_atomic_box(box));
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   grow_job_bounds(job, &all->bounds);
}
