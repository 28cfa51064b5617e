/* SPDX-License-Identifier: MIT */

/* The first stage of every build: from primitives to a list of leaves. */

#include "draft_shape.h"
#include "grl_sort.h"
#include "input.h"
#include "job.h"

#define START_GROUP 32
ASSERT_GROUP(START_GROUP);
_Static_assert(START_GROUP >= GRL_SPLIT_LEVELS, "each level's sum has a thread to clear it");
ASSERT_LOCAL(sizeof(struct pairing) + 64);

/* A group for each job. The first also clears the call's counters. */
KERNEL(START_GROUP) start_builds(call_ref call, global uint *counters, uint counter_count)
{
   if (group_id() == 0) {
      for (uint i = local_id(); i < counter_count; i += START_GROUP)
         counters[i] = 0;
   }

   const struct grl_job loaded = load_job(call, group_id()), *job = &loaded;
   if (job->builder == GRL_BUILDER_FAST) {
      for (uint i = local_id(); i < sizeof(struct grl_sort_state) / sizeof(uint4); i += START_GROUP)
         ((global uint4 *)job->builder_state)[i] = 0;
   }
   if (has_drafts(job) && local_id() < GRL_SPLIT_LEVELS)
      added_leaves(job)[local_id()] = 0;

   if (local_id() == 0) {
      global struct grl_progress *progress = job->progress;
      progress->tree.leaf_count = 0;
      progress->primitive_count = 0;
      progress->block_count = 1;
      progress->leaf_entry_count = 0;
      progress->refit_entry_count = 1;
      progress->draft_count = 0;
      progress->piece_count = 0;
      progress->has_fine_detail = false;
      *atomic_bounds(job) = to_atomic_box(empty_box());
   }
}

/* What one thread makes of its primitive. */
struct finding {
   struct box box; /* empty if the primitive is inactive */
   uint pair;
   bool in_another_leaf;
};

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
   return !(structure_flags & GRL_STRUCTURE_UNPAIRED) &&
          (input.index_B != 0 || !(structure_flags & GRL_STRUCTURE_UPDATABLE));
}

INLINE struct finding
find_quad(local struct pairing *pairing, struct input input, uint first, uint structure_flags)
{
   const bool by_position = input.index_B == 0, unpaired = !may_pair(input, structure_flags);

   /* Vulkan's inactive triangle has a NaN x; no ray can hit the others either. */
   uint active = false;
   if (first + local_id() < input.count)
      active = store_vertices(pairing, input, first + local_id());

   const uint triangles = min(input.count - first, (uint)GRL_FLAT_GROUP);
   const uint choice = unpaired ? 0 : pair_triangles(pairing, triangles, active, by_position);

   struct finding found;
   found.box = empty_box();
   found.pair = 0;
   found.in_another_leaf = choice == CHOSEN;
   if (active) {
      const uint delta = 31 - clz(choice | 1), partner = local_id() + delta;
      const struct box box =
         box_union(triangle_box(pairing, local_id()), triangle_box(pairing, partner));
      found.box = clamped_box(box.lower, box.upper);
      if (delta > 0) {
         const uint3 names = pairing->names[local_id()].xyz;
         found.pair = delta | match_corners(pairing, names, partner, by_position)
                                 << PAIR_CORNERS_SHIFT;
      }
   }
   return found;
}

INLINE struct finding
find_box(struct input input, uint primitive)
{
   struct finding found;
   found.box = empty_box();
   found.pair = 0;
   found.in_another_leaf = false;
   if (primitive < input.count)
      found.box = load_aabb(input, primitive);
   return found;
}

/* A thread for each triangle or AABB of each geometry. */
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
                                   : find_box(input, primitive);
   barrier(CLK_LOCAL_MEM_FENCE);

   /* Applications do bring inactive primitives to life in an update. */
   const bool keeps_inactive = job->flags & GRL_STRUCTURE_UPDATABLE;
   const bool is_leaf = primitive < input.count && !found.in_another_leaf &&
                        (keeps_inactive || !box_is_empty(found.box));

   uint place = 0;
   if (is_leaf) {
      const struct atomic_box box = to_atomic_box(found.box);
      for (uint i = 0; i < 6; i++)
         atomic_min(&bounds.sides[i], box.sides[i]);
      place = atomic_inc(&leaf_count);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < 6)
      atomic_min(&atomic_bounds(job)->sides[local_id()], bounds.sides[local_id()]);
   if (local_id() == 0)
      first_leaf =
         atomic_add(has_drafts(job) ? &job->progress->draft_count : &job->progress->tree.leaf_count,
                    leaf_count);
   barrier(CLK_LOCAL_MEM_FENCE);

   if (is_leaf) {
      const uint geometry_index = geometry->index_and_flags & GRL_LEAF_INDEX_BITS;
      store_leaf((has_drafts(job) ? drafts(job) : job->leaves) + (first_leaf + place),
                 make_leaf(found.box, geometry_index, primitive, found.pair));
      if (has_drafts(job)) {
         const bool may_wait = may_pair(input, job->flags) && !box_is_empty(found.box);
         describe_draft(job, &pairing, first_leaf + place, found.pair & GRL_MAX_PAIR_DELTA,
                        may_wait);
      }
   }
}
