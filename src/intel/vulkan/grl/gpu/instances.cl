/* SPDX-License-Identifier: MIT */

/* The first stage of a top-level build. Every instance has a leaf, in its own place. */

#include "instance.h"
#include "job.h"

/* A thread for each instance of each geometry. */
KERNEL(GRL_FLAT_GROUP)
gather_instances(call_ref call, geometry_ref geometries, GRL_TABLE(uint) first_groups,
                 uint geometry_count)
{
   local struct atomic_box bounds;

   const struct share share = find_share(first_groups, geometry_count);
   const geometry_ref geometry = &geometries[share.item];
   const struct grl_job loaded = load_job(call, geometry->job), *job = &loaded;
   const struct input input = open_input(geometry);
   const uint index = share.group * GRL_FLAT_GROUP + local_id();

   /* By atomics, as other groups change the bounds in the same cache line. */
   if (index == 0) {
      atomic_xchg(&job->progress->primitive_count, input.count);
      atomic_xchg(&job->progress->tree.leaf_count, input.count);
   }
   if (local_id() == 0)
      bounds = to_atomic_box(empty_box());
   barrier(CLK_LOCAL_MEM_FENCE);

   if (index < input.count) {
      const struct box box =
         instance_box(find_instance(input, index), job->flags & GRL_STRUCTURE_UPDATABLE);
      store_leaf(&job->leaves[index], make_leaf(box, 0, index, 0));

      const struct atomic_box own = to_atomic_box(box);
      for (uint i = 0; i < 6; i++)
         atomic_min(&bounds.sides[i], own.sides[i]);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < 6)
      atomic_min(&atomic_bounds(job)->sides[local_id()], bounds.sides[local_id()]);
}
