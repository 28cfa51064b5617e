/* SPDX-License-Identifier: MIT */

/* Persistent threads that trace a list of rays through any format.
 *
 * The file that includes this defines struct ray_list, and with it
 *
 *    uint ray_id(const struct ray_list *, uint position);
 *    void finish_ray(const struct ray_list *, uint id, const struct ray *);
 *
 * Ray id is list->rays[id].
 */

#pragma once

#include "cwbvh_visit.h"
#include "instances.h"
#include "xe_visit.h"

#define LOCAL_STACK_ENTRIES 8
#define LOCAL_STACKS_SIZE   (LOCAL_STACK_ENTRIES * RENDER_GROUP)

/* Rays that a sub-group reserves with one atomic. */
#define RESERVED_RAYS (2 * LANES)

#define NO_RAY 0xffffffffu

/* A level of the tree pushes at most one group of nodes, and leaves are only
 * pushed to local memory. So deep_stacks needs no more entries than levels.
 */
struct walk {
   struct ray ray;
   uint2 group; /* empty once the ray is done */
   uint depth;
   uint id;
};

INLINE bool
has_xe_nodes(const struct render_tracer *tracer)
{
   return tracer->format == RENDER_FORMAT_XE || tracer->format == RENDER_FORMAT_SCENE;
}

INLINE global uint2 *
deep_entry(const struct render_tracer *tracer, uint depth)
{
   const uint threads = tracer->max_groups * RENDER_GROUP;
   return (global uint2 *)tracer->deep_stacks +
          ((depth - LOCAL_STACK_ENTRIES) * threads + thread_id());
}

INLINE void
push(const struct render_tracer *tracer, local uint2 *stacks, struct walk *walk, uint2 group)
{
   if (walk->depth < LOCAL_STACK_ENTRIES)
      stacks[walk->depth * RENDER_GROUP + get_local_id(0)] = group;
   else
      *deep_entry(tracer, walk->depth) = group;
   walk->depth++;
}

INLINE uint2
pop(const struct render_tracer *tracer, local uint2 *stacks, struct walk *walk)
{
   walk->depth--;
   if (walk->depth < LOCAL_STACK_ENTRIES)
      return stacks[walk->depth * RENDER_GROUP + get_local_id(0)];
   return *deep_entry(tracer, walk->depth);
}

/* Visits the nearest node of the walk's group, and returns the leaves to test. */
INLINE uint2
visit_node(const struct render_tracer *tracer, local uint2 *stacks, const struct ray_list *list,
           struct walk *walk)
{
   const bool xe = has_xe_nodes(tracer);
   uint node = xe ? xe_take_node(&walk->group) : cwbvh_take_node(&walk->ray, &walk->group);
   if (has_nodes(walk->group))
      push(tracer, stacks, walk, walk->group);
   if (tracer->format == RENDER_FORMAT_SCENE && node < tracer->top_blocks)
      node = enter_top_block(&walk->ray, &list->rays[walk->id], (global const void *)tracer->nodes,
                             node);

   const struct groups found =
      xe ? xe_visit_node(&walk->ray, (global const struct grl_node *)tracer->nodes, node)
         : cwbvh_visit_node(&walk->ray, (global const struct cwbvh_node *)tracer->nodes + node);
   walk->group = found.nodes;
   return found.leaves;
}

INLINE void
visit_leaf(const struct render_tracer *tracer, struct ray *ray, uint2 *leaves)
{
   const uint bit = highest_bit(leaves->y);
   const uint leaf = leaves->x + bit;
   leaves->y ^= 1u << bit;

   global const struct cwbvh_triangle *triangles = (global const void *)tracer->triangles;
   global const uint *numbers = (global const void *)tracer->numbers;
   const uint first_geometry = tracer->format == RENDER_FORMAT_SCENE ? ray->first_geometry : 0;
   if (has_xe_nodes(tracer))
      xe_visit_quad(ray, (global const struct grl_quad *)tracer->nodes + leaf, numbers,
                    first_geometry);
   else if (tracer->format == RENDER_FORMAT_CWBVH)
      cwbvh_visit_triangle(ray, &triangles[leaf]);
   else
      cwbvh_visit_woop(ray, &triangles[leaf], &numbers[leaf]);
}

INLINE uint
count_lanes(bool vote)
{
   return popcount(lanes_ballot(vote));
}

/* One node for each busy lane, then leaves for as long as enough lanes have one. */
INLINE void
advance(const struct render_tracer *tracer, local uint2 *stacks, const struct ray_list *list,
        struct walk *walk, enum render_goal goal, uint busy_lanes)
{
   uint2 leaves = walk->group;
   if (has_nodes(walk->group))
      leaves = visit_node(tracer, stacks, list, walk);
   else
      walk->group.y = 0;

   const uint enough = max(busy_lanes * tracer->postpone_below_percent, 1u);
   while (100 * count_lanes(leaves.y != 0) >= enough) {
      if (leaves.y)
         visit_leaf(tracer, &walk->ray, &leaves);
      if (goal == RENDER_ANY_HIT && walk->ray.hit.triangle != RENDER_MISS)
         leaves.y = walk->group.y = walk->depth = 0;
   }

   /* Leaves that are left go under the nodes, which may shorten the ray first. */
   if (leaves.y && walk->group.y && walk->depth < LOCAL_STACK_ENTRIES) {
      push(tracer, stacks, walk, leaves);
   } else if (leaves.y) {
      if (walk->group.y)
         push(tracer, stacks, walk, walk->group);
      walk->group = leaves;
   } else if (!walk->group.y && walk->depth) {
      walk->group = pop(tracer, stacks, walk);
   }
}

/* The next positions in the list, from the sub-group's reserve and then from a new one. */
INLINE uint
take_positions(global struct render_progress *progress, uint *reserve, uint wanting_lanes)
{
   const uint left = -*reserve % RESERVED_RAYS;
   const uint rank = lanes_rank(wanting_lanes);
   uint position = *reserve + rank;
   *reserve += popcount(wanting_lanes);

   if (popcount(wanting_lanes) > left) {
      uint fresh = 0;
      if (lane_id() == 0)
         fresh = atomic_add(&progress->rays_taken, RESERVED_RAYS);
      fresh = lanes_read(fresh, 0) - left;
      position = rank < left ? position : fresh + rank;
      *reserve = fresh + popcount(wanting_lanes);
   }
   return position;
}

/* True in one thread, once no other will read the list again. */
INLINE bool
is_last_to_leave(global struct render_progress *progress)
{
   const uint sub_groups = (uint)get_num_groups(0) * (RENDER_GROUP / LANES);
   if (lane_id() != 0 || atomic_inc(&progress->sub_groups_done) != sub_groups - 1)
      return false;

   atomic_xchg(&progress->rays_taken, 0);
   atomic_xchg(&progress->sub_groups_done, 0);
   return true;
}

INLINE bool
trace_list(const struct render_tracer *tracer, local uint2 *stacks, const struct ray_list *list,
           uint length, enum render_goal goal)
{
   global struct render_progress *progress = (global void *)tracer->progress;
   struct walk walk;
   walk.group = 0;
   walk.depth = 0;
   walk.id = NO_RAY;
   uint reserve = 0;

   for (;;) {
      const bool idle = !walk.group.y;
      if (idle && walk.id != NO_RAY) {
         finish_ray(list, walk.id, &walk.ray);
         if (tracer->format == RENDER_FORMAT_SCENE && tracer->hit_instances)
            ((global uint *)tracer->hit_instances)[walk.id] = walk.ray.hit_instance;
         walk.id = NO_RAY;
      }

      if (reserve < length) {
         const uint position = take_positions(progress, &reserve, lanes_ballot(idle));
         if (idle && position < length) {
            walk.id = ray_id(list, position);
            if (begin_ray(&walk.ray, &list->rays[walk.id]))
               walk.group = has_xe_nodes(tracer) ? XE_ROOT_GROUP : CWBVH_ROOT_GROUP;
         }
      }
      if (!lanes_ballot(walk.id != NO_RAY))
         return is_last_to_leave(progress);

      uint busy_lanes = count_lanes(walk.group.y != 0);
      uint idle_steps = 0;
      while (busy_lanes && idle_steps < tracer->fetch_after_steps) {
         advance(tracer, stacks, list, &walk, goal, busy_lanes);
         busy_lanes = count_lanes(walk.group.y != 0);
         idle_steps += LANES - busy_lanes;
      }
   }
}
