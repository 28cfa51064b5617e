/* SPDX-License-Identifier: MIT */

/* The first stage of every build: from primitives to a list of leaves. */

#pragma once

#include "draft_shape.h"
#include "input.h"
#include "job.h"

struct gathering {
   struct pairing pairing;
   struct atomic_box bounds;
   uint leaf_count;
   uint first_leaf;
};
ASSERT_LOCAL(sizeof(struct gathering));

/* For a group of at least GRL_SPLIT_LEVELS threads. */
INLINE void
start_job(job_ref job)
{
   if (has_drafts(job) && local_id() < GRL_SPLIT_LEVELS)
      added_leaves(job)[local_id()] = 0;

   if (local_id() == 0) {
      global struct grl_progress *progress = job->progress;
      progress->tree.leaf_count = 0;
      progress->primitive_count = 0;
      progress->block_count = 1;
      progress->refit_entry_count = 1;
      progress->draft_count = 0;
      progress->piece_count = 0;
      progress->has_fine_detail = false;
      *atomic_bounds(job) = to_atomic_box(empty_box());
   }
}

/* Of geometries that start at one thread, all but the last are empty. */
INLINE uint
find_geometry(job_ref job, uint thread)
{
   uint low = 0, high = job->geometry_count;
   while (high - low > 1) {
      const uint middle = (low + high) / 2;
      const bool started = job->geometries[middle].first_thread <= thread;
      low = started ? middle : low;
      high = started ? high : middle;
   }
   return low;
}

/* Returns whether all three are finite. */
INLINE bool
store_vertices(local struct pairing *pairing, struct input input, uint triangle)
{
   uint3 names = triangle_indices(input, triangle);
   float3 a, b, c;
   if (has_plain_vertices(input)) {
      a = plain_vertex(input, names.x);
      b = plain_vertex(input, names.y);
      c = plain_vertex(input, names.z);
   } else {
      /* Shifted along, so that one decoder serves all three. */
      a = b = c = 0.0f;
      for (uint i = 0; i < 3; i++, names = names.yzx) {
         a = b;
         b = c;
         c = decode_vertex(input, names.x);
      }
   }

   if (input.index_B == 0)
      names = (uint3)(name_of_position(a), name_of_position(b), name_of_position(c));
   pairing->names[local_id()] = (uint4)(names, 0);
   pairing->positions[0][local_id()] = (float4)(a, 0.0f);
   pairing->positions[1][local_id()] = (float4)(b, 0.0f);
   pairing->positions[2][local_id()] = (float4)(c, 0.0f);
   return is_finite(0.25f * a + 0.25f * b + 0.25f * c);
}

/* An update may part vertices that only their positions join. */
INLINE bool
may_pair(struct input input, uint structure_flags)
{
   return !(structure_flags & GRL_STRUCTURE_UNPAIRED) &
          ((input.index_B != 0) | !(structure_flags & GRL_STRUCTURE_UPDATABLE));
}

/* Of a thread's triangle. */
struct role {
   uint choice; /* of pair_triangles() */
   uint is_active;
   uint may_pair;
};

INLINE struct role
find_role(job_ref job, local struct pairing *pairing, struct input input, uint triangle,
          uint threads)
{
   /* Vulkan's inactive triangle has a NaN x; no ray can hit the others either. */
   struct role role;
   role.choice = role.is_active = role.may_pair = 0;
   if (triangle < input.count)
      role.is_active = store_vertices(pairing, input, triangle);
   role.may_pair = role.is_active & may_pair(input, job->flags);

   if (!(job->flags & GRL_STRUCTURE_UNPAIRED)) {
      const uint reach = min(input.count - triangle, GRL_MAX_PAIR_DELTA + 1u);
      role.choice = pair_triangles(pairing, threads, role.may_pair ? reach : 0, input.index_B == 0);
   }
   return role;
}

/* For all the threads of a group, the first of which is the job's thread of that number. */
INLINE void
gather_primitives(job_ref job, local struct gathering *all, uint first)
{
   const uint geometry = find_geometry(job, first + local_id());
   const struct input input = open_geometry(job->geometries, job->geometry_count, geometry);
   if (job->geometry_count == 1 && first >= input.count)
      return;

   const uint primitive =
      first + local_id() - (geometry ? job->geometries[geometry].first_thread : 0);
   if (primitive == 0)
      atomic_add(&job->progress->primitive_count, input.count);
   if (local_id() == 0) {
      all->bounds = to_atomic_box(empty_box());
      all->leaf_count = 0;
   }

   const uint threads = min(job->gather_threads - first, (uint)GRL_FLAT_GROUP);
   struct role role;
   role.choice = role.is_active = role.may_pair = 0;
   if (job->leaf_type == GRL_BLOCK_QUAD)
      role = find_role(job, &all->pairing, input, primitive, threads);
   barrier(CLK_LOCAL_MEM_FENCE);

   struct box box = empty_box();
   uint pair = 31 - clz(role.choice | 1);
   if (role.is_active) {
      const uint partner = local_id() + pair;
      box =
         box_union(triangle_box(&all->pairing, local_id()), triangle_box(&all->pairing, partner));
      box = clamped_box(box.lower, box.upper);
      if (pair > 0) {
         pair |= match_corners(&all->pairing, all->pairing.names[local_id()].xyz, partner,
                               input.index_B == 0)
                 << PAIR_CORNERS_SHIFT;
      }
   } else if (job->leaf_type == GRL_BLOCK_PROCEDURAL && primitive < input.count) {
      box = load_aabb(open_input(&job->geometries[geometry]), primitive);
   }

   /* Applications do bring inactive primitives to life in an update. */
   const bool keeps_inactive = job->flags & GRL_STRUCTURE_UPDATABLE;
   const bool is_leaf =
      primitive < input.count && role.choice != CHOSEN && (keeps_inactive || !box_is_empty(box));

   uint place = 0;
   if (is_leaf) {
      grow_box(&all->bounds, to_atomic_box(box));
      place = atomic_inc(&all->leaf_count);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   grow_job_bounds(job, &all->bounds);
   if (local_id() == 0)
      all->first_leaf =
         atomic_add(has_drafts(job) ? &job->progress->draft_count : &job->progress->tree.leaf_count,
                    all->leaf_count);
   barrier(CLK_LOCAL_MEM_FENCE);

   if (is_leaf) {
      place += all->first_leaf;
      store_leaf((has_drafts(job) ? drafts(job) : job->leaves) + place,
                 make_leaf(box, geometry, primitive, pair));
      if (has_drafts(job))
         describe_draft(job, &all->pairing, place, pair & GRL_MAX_PAIR_DELTA, role.may_pair);
   }
}
