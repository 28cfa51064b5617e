/* SPDX-License-Identifier: MIT */

/* The fast builder's second half: H-PLOC (Benthin et al., 2024).
 *
 * A thread for each sorted leaf climbs the tree that the Morton codes imply; of
 * two that meet, the second goes on with both ranges. Whenever a range has more
 * than half a sub-group of clusters, the sub-group joins mutual nearest
 * neighbours among them until it has not.
 */

#include "cluster.h"
#include "fast.h"

#define KEPT (LANES / 2)

/* Neighbours searched on either side. */
#define RADIUS 2

/* A cluster in local memory. It brings one unused node number to each join. */
struct candidates {
   float4 lower_and_cost[GRL_FLAT_GROUP];
   float4 upper_and_count[GRL_FLAT_GROUP];
   float4 other_costs[GRL_FLAT_GROUP];
   uint2 child_and_spare[GRL_FLAT_GROUP];
};

INLINE void
put_candidate(local struct candidates *all, uint index, struct cluster cluster, uint spare_node)
{
   all->lower_and_cost[index] = (float4)(cluster.box.lower, cluster.costs[0]);
   all->upper_and_count[index] = (float4)(cluster.box.upper, as_float(cluster.leaf_count));
   all->other_costs[index] =
      (float4)(cluster.costs[1], cluster.costs[2], cluster.costs[3], cluster.costs[4]);
   all->child_and_spare[index] = (uint2)(cluster.child, spare_node);
}

INLINE struct cluster
get_candidate(local struct candidates *all, uint index)
{
   const float4 lower = all->lower_and_cost[index], upper = all->upper_and_count[index];
   const float4 costs = all->other_costs[index];
   struct cluster cluster;
   cluster.box = box_of(lower.xyz, upper.xyz);
   cluster.costs[0] = lower.w;
   cluster.costs[1] = costs.x;
   cluster.costs[2] = costs.y;
   cluster.costs[3] = costs.z;
   cluster.costs[4] = costs.w;
   cluster.leaf_count = as_uint(upper.w);
   cluster.child = all->child_and_spare[index].x;
   return cluster;
}

/* Both lanes of a pair give it the same key, and no two pairs of one lane tie,
 * so the closest pair is always mutual. Equal distances pair off evenly.
 */
INLINE uint
nearest_lane(local struct candidates *all, uint count, float scale)
{
   const struct box box = get_candidate(all, local_id()).box;
   uint least = UINT_MAX, nearest = lane_id();
#pragma unroll
   for (uint step = 1; step <= RADIUS; step++) {
      const bool exists = lane_id() + step < count;
      const struct box other = get_candidate(all, local_id() + (exists ? step : 0)).box;
      const uint distance = as_uint(scaled_area(box_union(box, other), scale));
      const uint above = exists ? (distance & ~31u) | step << 1 | (lane_id() / step & 1) : UINT_MAX;
      const uint below = lanes_read(above, lane_id() - step);

      nearest = above < least ? lane_id() + step : nearest;
      least = min(above, least);
      if (lane_id() >= step && below < least) {
         nearest = lane_id() - step;
         least = below;
      }
   }
   return nearest;
}

/* Returns how many clusters are left, in the sub-group's first candidates. */
INLINE uint
join_nearest(job_ref job, local struct candidates *all, uint count, float scale)
{
   const uint first = sub_group_id() * LANES, nearest = nearest_lane(all, count, scale);
   const bool mutual = lanes_read(nearest, nearest) == lane_id();

   struct cluster cluster = get_candidate(all, local_id());
   const uint spare_node = all->child_and_spare[local_id()].y;
   if (mutual && lane_id() < nearest) {
      cluster = join_clusters(job, all->child_and_spare[first + nearest].y, cluster,
                              get_candidate(all, first + nearest), scale, true);
   }

   const bool stays = lane_id() < count && !(mutual && lane_id() > nearest);
   const uint staying = lanes_ballot(stays);
   lanes_sync_local();
   if (stays)
      put_candidate(all, first + lanes_rank(staying), cluster, spare_node);
   lanes_sync_local();
   return popcount(staying);
}

/* Unites the sorted leaves [begin, middle) and [middle, end), with the whole
 * sub-group. A range of more than KEPT has its clusters listed at its begin.
 */
INLINE void
unite_ranges(job_ref job, local struct candidates *all, uint begin, uint middle, uint end,
             uint wanted, float scale)
{
   const bool is_left = lane_id() < KEPT;
   const uint size = is_left ? middle - begin : end - middle;
   const uint place = (is_left ? begin : middle) + lane_id() % KEPT;
   uint2 child_and_spare = NOBODY;
   if (size > KEPT)
      child_and_spare = other_pairs(job)[place];
   else if (lane_id() % KEPT < size)
      child_and_spare = (uint2)(GRL_LEAF_BIT | sorted_leaves(job)[place].y, place);

   const uint present = lanes_ballot(child_and_spare.x != NOBODY);
   if (child_and_spare.x != NOBODY) {
      put_candidate(all, sub_group_id() * LANES + lanes_rank(present),
                    load_cluster(job, child_and_spare.x), child_and_spare.y);
   }
   lanes_sync_local();

   uint count = popcount(present);
   while (count > wanted)
      count = join_nearest(job, all, count, scale);

   if (is_left && begin + lane_id() < end)
      other_pairs(job)[begin + lane_id()] =
         lane_id() < count ? all->child_and_spare[local_id()] : NOBODY;
   lanes_sync_local();
}

/* How high the gap before a sorted leaf lies in the tree. Positions part equal codes. */
INLINE ulong
gap_height(const global uint2 *sorted, uint place, uint count)
{
   if (place == 0 || place == count)
      return ULONG_MAX;
   return upsample(sorted[place - 1].x ^ sorted[place].x, (place - 1) ^ place);
}

/* A thread for each leaf of each job, the first of which is first_job. */
KERNEL(GRL_FLAT_GROUP)
cluster_leaves(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct candidates all;

   const struct share share = find_share(first_groups, job_count);
   const uint job_index = first_job + share.item;
   const job_ref job = &call->jobs[job_index];
   const uint count = job->progress->tree.leaf_count;
   const float scale = length_scale(job);

   uint begin = share.group * GRL_FLAT_GROUP + local_id(), end = begin + 1, middle = 0;
   if (count < 2 && begin == 0)
      publish_tree(call, job_index, GRL_LEAF_BIT);

   bool climbing = count >= 2 && begin < count;
   while (lanes_ballot(climbing)) {
      if (climbing) {
         const global uint2 *sorted = sorted_leaves(job);
         const bool is_left = gap_height(sorted, end, count) < gap_height(sorted, begin, count);
         middle = is_left ? end : begin;
         const uint other_end = atomic_xchg(&waiting_bounds(job)[middle], is_left ? begin : end);
         climbing = other_end != NOBODY;
         begin = is_left ? begin : other_end;
         end = is_left ? other_end : end;
      }

      const bool is_root = climbing && end - begin == count;
      uint ranges = lanes_ballot(is_root || (climbing && end - begin > KEPT));
      if (ranges == 0)
         continue;

      lanes_sync_local();
      device_acquire();
      for (; ranges; ranges &= ranges - 1) {
         const uint lane = lowest_bit_index(ranges);
         const uint first = lanes_read(begin, lane), past = lanes_read(end, lane);
         unite_ranges(job, &all, first, lanes_read(middle, lane), past,
                      past - first == count ? 1 : KEPT, scale);
      }
      device_release();
      lanes_sync_local();

      if (is_root) {
         publish_tree(call, job_index, all.child_and_spare[sub_group_id() * LANES].x);
         climbing = false;
      }
   }
}
