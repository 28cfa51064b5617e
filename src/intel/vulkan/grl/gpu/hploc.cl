/* SPDX-License-Identifier: MIT */

/* The fast builder's second half: H-PLOC (Benthin et al., 2024).
 *
 * A thread for each sorted leaf climbs the tree that the Morton codes imply; of
 * two that meet, the second goes on with both ranges. Whenever a range has more
 * than half a sub-group of clusters, the sub-group joins mutual nearest
 * neighbours among them until it has not.
 */

#include "fast.h"
#include "join.h"

#define KEPT (LANES / 2)

/* Neighbours searched on either side. */
#define RADIUS 4
ASSERT_RANGE(RADIUS, 1, 15, "a pair's key has four bits for its distance in lanes");
_Static_assert(2 * KEPT == LANES, "each half of a sub-group takes the clusters of one range");

/* Each lane's cluster. It brings one unused node number to each join. */
struct candidates {
   struct kept_cluster clusters[GRL_FLAT_GROUP];
   uint2 child_and_spare[GRL_FLAT_GROUP];
};
ASSERT_LOCAL(sizeof(struct candidates));

INLINE void
put_candidate(local struct candidates *all, struct cluster cluster)
{
   keep_cluster(&all->clusters[local_id()], cluster);
   all->child_and_spare[local_id()].x = cluster.child;
}

INLINE struct cluster
get_candidate(local struct candidates *all, uint index)
{
   return kept_cluster(&all->clusters[index], all->child_and_spare[index].x);
}

/* A float's bits are near enough to its logarithm, but for an offset. */
INLINE int
log_of(float value)
{
   return as_int(value);
}

#define LOG_OF_4 (2 << 23)

/* The logarithm of their joint area, with a penalty. By area alone a small cluster of many leaves
 * would take up its sparse neighbours one by one, and sink to where rays aimed at it find it last.
 * So a join that swells a cluster many times, and adds few leaves, waits for those to gather.
 */
INLINE uint
distance_between(struct cluster a, struct cluster b, int area_a, int area_b, float scale)
{
   const int area = log_of(scaled_area(box_union(a.box, b.box), scale));
   const int fuller = log_of(a.leaf_count) - log_of(b.leaf_count);
   const int swelling = area - (fuller > 0 ? area_a : area_b);
   return area + max(min((int)abs(fuller), swelling), LOG_OF_4);
}

/* Both lanes of a pair give it the same key, and no two pairs of one lane tie,
 * so the closest pair is always mutual. Equal distances pair off evenly.
 */
INLINE uint
nearest_lane(local struct candidates *all, uint present, float scale)
{
   const struct cluster own = get_candidate(all, local_id());
   const int own_area = log_of(scaled_area(own.box, scale));
   uint later = present & ~1u << lane_id(), earlier = present & ((1u << lane_id()) - 1);
   const uint rank = popcount(earlier);

   uint least = UINT_MAX, nearest = lane_id();
#pragma unroll
   for (uint step = 1; step <= RADIUS; step++) {
      const uint next = lowest_bit_index(later) % LANES, previous = (31 - clz(earlier)) % LANES;
      const struct cluster other = get_candidate(all, sub_group_id() * LANES + next);
      const uint distance =
         distance_between(own, other, own_area, lanes_read(own_area, next), scale);
      const uint to_next = later ? (distance & ~31u) | step << 1 | (rank / step & 1) : UINT_MAX;
      const uint to_previous = lanes_read(to_next, previous) | (earlier ? 0 : UINT_MAX);

      nearest = to_next < least ? next : nearest;
      least = min(to_next, least);
      nearest = to_previous < least ? previous : nearest;
      least = min(to_previous, least);
      later &= later - 1;
      earlier &= ~(1u << previous);
   }
   return nearest;
}

/* Takes and returns a bit for each lane that has a cluster. */
INLINE uint
join_nearest(job_ref job, local struct candidates *all, uint present, float scale)
{
   const uint nearest = nearest_lane(all, present, scale);
   const uint mutual = (lanes_read(nearest, nearest) == lane_id()) & present >> lane_id();
   const uint absorbed = lanes_ballot(mutual && lane_id() > nearest);
   lanes_sync_local();

   if (mutual && lane_id() < nearest) {
      const uint other = sub_group_id() * LANES + nearest;
      put_candidate(all, join_clusters(job, all->child_and_spare[other].y,
                                       get_candidate(all, local_id()), get_candidate(all, other),
                                       scale, true));
   }
   lanes_sync_local();
   return present & ~absorbed;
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

   uint present = lanes_ballot(child_and_spare.x != NOBODY);
   if (child_and_spare.x != NOBODY) {
      all->child_and_spare[local_id()].y = child_and_spare.y;
      put_candidate(all, load_cluster(job, child_and_spare.x));
   }
   lanes_sync_local();

   while (popcount(present) > wanted)
      present = join_nearest(job, all, present, scale);

   /* Lanes without a cluster fill the rest of the list. */
   const bool has_cluster = present >> lane_id() & 1;
   const uint rank = has_cluster ? lanes_rank(present) : popcount(present) + lanes_rank(~present);
   if (rank < min(end - begin, (uint)KEPT))
      other_pairs(job)[begin + rank] = has_cluster ? all->child_and_spare[local_id()] : NOBODY;
}

/* How high the gap before a sorted leaf lies in the tree. */
INLINE uint
gap_height(job_ref job, uint place, uint count)
{
   const uint inner = min(max(place, 1u), count - 1);
   const uint3 words = vload3(0, (const global uint *)(sorted_leaves(job) + (inner - 1)));
   const uint codes = words.x ^ words.z;
   uint height = LEAST_CODE_HEIGHT + 32 - clz(codes);
   if (codes == 0)
      height = max(gaps(job)[inner].tie_height, 32 - clz((place - 1) ^ place));
   return place == inner ? height : UINT_MAX;
}

/* A thread for each leaf of each job, the first of which is first_job. */
KERNEL(GRL_FLAT_GROUP)
cluster_leaves(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local struct candidates all;

   const struct share share = find_share(first_groups, job_count);
   const uint job_index = first_job + share.item;
   const struct grl_job loaded = load_job(call, job_index), *job = &loaded;
   const uint count = job_leaf_count(job);
   const float scale = length_scale(job);

   /* A thread that has stopped has an empty range. */
   uint begin = share.group * GRL_FLAT_GROUP + local_id(), end = begin + (begin < count);
   while (lanes_ballot(begin < end && end - begin < count)) {
      uint middle = 0;
      if (begin < end) {
         const bool is_left = gap_height(job, end, count) < gap_height(job, begin, count);
         middle = is_left ? end : begin;
         const uint other_end =
            atomic_xchg(&gaps(job)[middle].waiting_bound, is_left ? begin : end);
         begin = is_left ? begin : other_end;
         end = other_end == NOBODY ? begin : is_left ? other_end : end;
      }

      uint ranges = lanes_ballot(end - begin > min(count - 1, (uint)KEPT));
      if (ranges) {
         device_acquire();
         lanes_sync_local();
         for (; ranges; ranges &= ranges - 1) {
            const uint lane = lowest_bit_index(ranges);
            const uint first = lanes_read(begin, lane), past = lanes_read(end, lane);
            unite_ranges(job, &all, first, lanes_read(middle, lane), past,
                         past - first == count ? 1 : KEPT, scale);
         }
         lanes_sync_local();
         device_release();
      }
   }

   /* The first cluster of a range absorbs the others. */
   if (count < 2 ? share.group == 0 && local_id() == 0 : end - begin == count) {
      const uint root = count < 2 ? GRL_LEAF_BIT : all.child_and_spare[sub_group_id() * LANES].x;
      publish_tree(call, job_index, root);
   }
}
