/* SPDX-License-Identifier: MIT */

/* The first stage of every build: from primitives to a list of leaves. */

#include "grl_sort.h"
#include "job.h"
#include "pairing.h"

#define START_GROUP 32

/* A group for each job. The first also clears the call's counters. */
KERNEL(START_GROUP) start_builds(call_ref call, global uint *counters, uint counter_count)
{
   if (group_id() == 0) {
      for (uint i = local_id(); i < counter_count; i += START_GROUP)
         counters[i] = 0;
   }

   const struct grl_job loaded = load_job(call, group_id()), *job = &loaded;
   if (job->uses_fast_builder) {
      for (uint i = local_id(); i < sizeof(struct grl_sort_state) / sizeof(uint4); i += START_GROUP)
         ((global uint4 *)job->builder_state)[i] = 0;
   }

   if (local_id() == 0) {
      global struct grl_progress *progress = job->progress;
      progress->tree.leaf_count = 0;
      progress->primitive_count = 0;
      progress->block_count = 1;
      progress->refit_entry_count = 1;
      *atomic_bounds(job) = to_atomic_box(empty_box());
   }
}

/* What one thread makes of its primitive. */
struct finding {
   struct box box; /* empty if the primitive is inactive */
   uint pair;
   bool in_another_leaf;
};

INLINE uint
store_corner(local struct pairing *pairing, struct input input, uint corner, uint index,
             float3 position)
{
   pairing->corners[corner][local_id()] = named_vertex(position, index, input.index_B == 0);
   return is_finite(position);
}

/* Returns whether all three are finite. */
INLINE uint
store_corners(local struct pairing *pairing, struct input input, uint triangle)
{
   uint3 indices = triangle_indices(input, triangle);
   uint finite = true;
   if (has_plain_vertices(input)) {
      const float3 a = plain_vertex(input, indices.x), b = plain_vertex(input, indices.y);
      const float3 c = plain_vertex(input, indices.z);
      finite = store_corner(pairing, input, 0, indices.x, a) &
               store_corner(pairing, input, 1, indices.y, b) &
               store_corner(pairing, input, 2, indices.z, c);
   } else {
#pragma nounroll
      for (uint i = 0; i < 3; i++, indices = indices.yzx)
         finite &= store_corner(pairing, input, i, indices.x, decode_vertex(input, indices.x));
   }
   return finite;
}

INLINE struct finding
find_quad(local struct pairing *pairing, struct input input, uint first, uint structure_flags)
{
   /* An update may part vertices that only their positions join. */
   const bool by_position = input.index_B == 0;
   const bool unpaired = structure_flags & GRL_STRUCTURE_UNPAIRED ||
                         (by_position && structure_flags & GRL_STRUCTURE_UPDATABLE);

   /* Vulkan's inactive triangle has a NaN x; no ray can hit the others either. */
   uint active = false;
   if (first + local_id() < input.count)
      active = store_corners(pairing, input, first + local_id());

   const uint triangles = min(input.count - first, (uint)GRL_FLAT_GROUP);
   const uint choice = unpaired ? 0 : pair_triangles(pairing, triangles, active, by_position);

   struct finding found;
   found.box = empty_box();
   found.pair = 0;
   found.in_another_leaf = choice == CHOSEN;
   if (active)
      found.box = triangle_box(pairing, local_id());
   if (choice > CHOSEN) {
      const uint delta = 31 - clz(choice), partner = local_id() + delta;
      const uint corners = match_corners(pairing, local_id(), partner, by_position);
      found.box = box_union(found.box, triangle_box(pairing, partner));
      found.pair = delta | corners << PAIR_CORNERS_SHIFT;
   }
   return found;
}

INLINE struct finding
find_box(struct input input, uint primitive, uint leaf_type)
{
   struct finding found;
   found.box = empty_box();
   found.pair = 0;
   found.in_another_leaf = false;
   if (primitive < input.count) {
      found.box = leaf_type == GRL_BLOCK_INSTANCE ? instance_box(find_instance(input, primitive))
                                                  : load_aabb(input, primitive);
   }
   return found;
}

/* A thread for each primitive of each geometry. */
KERNEL(GRL_FLAT_GROUP)
gather_leaves(call_ref call, geometry_ref geometries, GRL_TABLE(uint) first_groups,
              uint geometry_count)
{
   local struct pairing pairing;
   local struct atomic_box bounds;
   local uint leaf_count, first_leaf;

   const struct share share = find_share(first_groups, geometry_count);
   const geometry_ref geometry = &geometries[share.item];
   const struct grl_job loaded = load_job(call, geometry->job), *job = &loaded;
   const struct input input = open_input(geometry);
   const uint first = share.group * GRL_FLAT_GROUP, primitive = first + local_id();
   if (first >= input.count)
      return;

   if (local_id() == 0) {
      bounds = to_atomic_box(empty_box());
      leaf_count = 0;
      if (first == 0)
         atomic_add(&job->progress->primitive_count, input.count);
   }

   const struct finding found = job->leaf_type == GRL_BLOCK_QUAD
                                   ? find_quad(&pairing, input, first, job->flags)
                                   : find_box(input, primitive, job->leaf_type);
   barrier(CLK_LOCAL_MEM_FENCE);

   /* Applications do bring inactive primitives to life in an update. */
   const bool keeps_inactive =
      job->flags & GRL_STRUCTURE_UPDATABLE || job->leaf_type == GRL_BLOCK_INSTANCE;
   const bool is_leaf = primitive < input.count && !found.in_another_leaf &&
                        (keeps_inactive || !box_is_empty(found.box));

   const uint leaves = lanes_ballot(is_leaf);
   struct atomic_box box = to_atomic_box(found.box);
   for (uint i = 0; i < 6; i++)
      box.sides[i] = lanes_min_ordered(box.sides[i]);
   uint place = 0;
   if (lane_id() == 0) {
      place = atomic_add(&leaf_count, popcount(leaves));
      for (uint i = 0; i < 6; i++)
         atomic_min(&bounds.sides[i], box.sides[i]);
   }
   place = lanes_read(place, 0) + lanes_rank(leaves);
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < 6)
      atomic_min(&atomic_bounds(job)->sides[local_id()], bounds.sides[local_id()]);
   if (local_id() == 0)
      first_leaf = atomic_add(&job->progress->tree.leaf_count, leaf_count);
   barrier(CLK_LOCAL_MEM_FENCE);

   if (is_leaf) {
      const uint geometry_index = geometry->index_and_flags & GRL_LEAF_INDEX_BITS;
      store_leaf(&job->leaves[first_leaf + place],
                 make_leaf(found.box, geometry_index, primitive, found.pair));
   }
}
