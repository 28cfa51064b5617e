/* SPDX-License-Identifier: MIT */

/* The fast builder's first half: sorts each job's leaves by Morton code, with one
 * dispatch a digit (Onesweep: Adinets and Merrill, 2022).
 */

#include "fast.h"
#include "morton.h"

#define GROUP          GRL_SORT_DIGITS
#define SUB_GROUPS     (GROUP / LANES)
#define ITEMS_A_THREAD (GRL_SORT_TILE / GROUP)

_Static_assert(GRL_SORT_PASSES % 2 == 0,
               "the last pass must write the buffer that the first reads");
_Static_assert(sizeof(struct grl_sort_state) % sizeof(uint4) == 0, "it is cleared by the uint4");
_Static_assert(SUB_GROUPS % 4 == 0, "voters and counts are cleared four sub-groups at a time");
_Static_assert(SUB_GROUPS <= LANES, "one sub-group sums the totals of all");
_Static_assert(GRL_SORT_TILE % GROUP == 0, "threads share a tile equally");
ASSERT_RANGE(GRL_SORT_TILE, GROUP, USHRT_MAX, "a tile's counts have 16 bits");

/* A tile publishes, for each digit, first its own count and then that of all
 * the tiles up to it.
 */
#define OWN_COUNT     (1u << 30)
#define RUNNING_COUNT (1u << 31)
#define COUNT_BITS    (OWN_COUNT - 1)

/* Earlier tiles whose counts are loaded at once. */
#define LOOK_BACK TUNED(1, 4)

INLINE global struct grl_digit_counts *
tile_counts(job_ref job, uint tile)
{
   return (global struct grl_digit_counts *)(sort_state(job) + 1) + tile;
}

INLINE uint
digit_of(uint code, uint pass)
{
   return code >> pass * GRL_SORT_DIGIT_BITS & (GRL_SORT_DIGITS - 1);
}

/* A group for each tile. Counts the digits of all passes, and clears what the
 * later kernels publish.
 */
KERNEL(GROUP)
make_morton_codes(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count)
{
   local uint counts[GRL_SORT_PASSES][GRL_SORT_DIGITS];
   local struct atomic_box samples[SAMPLES];

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item), *job = &loaded;
   const uint begin = share.group * GRL_SORT_TILE;
   const uint end = min(begin + GRL_SORT_TILE, job_leaf_count(job));
   if (begin >= end)
      return;

   for (uint pass = 0; pass < GRL_SORT_PASSES; pass++) {
      counts[pass][local_id()] = 0;
      tile_counts(job, share.group)->passes[pass][local_id()] = 0;
   }

   const struct box bounds = job_bounds(job), core = find_core(sampled_leaf(job, GROUP), samples);
   const struct morton_grid grid = choose_morton_grid(bounds, core);
   if (begin == 0)
      note_scales(job, bounds, core, GROUP);

   for (uint leaf = begin + local_id(); leaf < end; leaf += GROUP) {
      const float3 center = box_center(leaf_box(load_leaf(&job->leaves[leaf])));
      const uint code = morton_code(grid, center);
      sorted_leaves(job)[leaf] = (uint2)(code, leaf);
      *(global uint2 *)&gaps(job)[leaf] = (uint2)(NOBODY, 0);
      for (uint pass = 0; pass < GRL_SORT_PASSES; pass++)
         atomic_inc(&counts[pass][digit_of(code, pass)]);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   for (uint pass = 0; pass < GRL_SORT_PASSES; pass++) {
      if (counts[pass][local_id()])
         atomic_add(&sort_state(job)->totals.passes[pass][local_id()], counts[pass][local_id()]);
   }
}

/* Returns how many earlier items of the sub-group's run have this digit. The
 * lanes that share it find each other through a word of voters.
 */
INLINE uint
rank_in_run(local uint *voters, local ushort *count, bool present)
{
   if (present)
      atomic_or(voters, 1u << lane_id());
   lanes_sync_local();
   const uint peers = *voters, before = *count;
   lanes_sync_local();

   /* All the peers write the same. */
   *voters = 0;
   *count = before + popcount(peers);
   lanes_sync_local();
   return before + lanes_rank(peers);
}

/* Of this thread's digit, in the earlier tiles. Those have all been started. */
INLINE uint
count_in_earlier_tiles(job_ref job, uint pass, uint tile, uint own_count)
{
   global uint *own = &tile_counts(job, tile)->passes[pass][local_id()];
   atomic_xchg(own, own_count | OWN_COUNT);

   uint earlier = 0;
   while (tile > 0) {
      uint words[LOOK_BACK];
#pragma unroll
      for (uint i = 1; i <= LOOK_BACK; i++)
         words[i - 1] = device_load(&tile_counts(job, max(tile, i) - i)->passes[pass][local_id()]);

      uint word = OWN_COUNT;
#pragma unroll
      for (uint i = 0; i < LOOK_BACK; i++) {
         word = word & OWN_COUNT && tile > 0 ? words[i] : 0;
         earlier += word & COUNT_BITS;
         tile = word & RUNNING_COUNT ? 0 : word & OWN_COUNT ? tile - 1 : tile;
      }
   }
   atomic_xchg(own, (earlier + own_count) | RUNNING_COUNT);
   return earlier;
}

/* A group for each tile. Each sub-group has a run of it, to keep the sort stable. */
KERNEL(GROUP)
sort_by_digit(call_ref call, uint first_job, GRL_TABLE(uint) first_groups, uint job_count,
              uint pass)
{
   local ushort run_counts[SUB_GROUPS][GRL_SORT_DIGITS] GRL_ALIGNED(8);
   local uint voters[SUB_GROUPS][GRL_SORT_DIGITS] GRL_ALIGNED(16);
   local uint digit_starts[GRL_SORT_DIGITS], sub_group_totals[SUB_GROUPS], tile;

   const struct share share = find_share(first_groups, job_count);
   const struct grl_job loaded = load_job(call, first_job + share.item), *job = &loaded;
   const uint count = job_leaf_count(job);
   if (share.group * GRL_SORT_TILE >= count)
      return;

   if (local_id() == 0)
      tile = atomic_inc(&sort_state(job)->tiles_taken[pass]);
   for (uint i = 0; i < SUB_GROUPS / 4; i++) {
      ((local uint4 *)voters)[i * GROUP + local_id()] = 0;
      ((local uint2 *)run_counts)[i * GROUP + local_id()] = 0;
   }

   const uint total = sort_state(job)->totals.passes[pass][local_id()];
   uint digit_start = lanes_sum_below(total);
   if (lane_id() == LANES - 1)
      sub_group_totals[sub_group_id()] = digit_start + total;
   barrier(CLK_LOCAL_MEM_FENCE);
   digit_start += lanes_sum(lane_id() < sub_group_id() ? sub_group_totals[lane_id()] : 0);

   const global uint2 *from = pass % 2 ? other_pairs(job) : sorted_leaves(job);
   global uint2 *to = pass % 2 ? sorted_leaves(job) : other_pairs(job);
   const uint first = tile * GRL_SORT_TILE + sub_group_id() * LANES * ITEMS_A_THREAD + lane_id();
   local ushort *run = run_counts[sub_group_id()];

   uint codes[ITEMS_A_THREAD];
#pragma unroll
   for (uint i = 0; i < ITEMS_A_THREAD; i++)
      codes[i] = from[min(first + i * LANES, count - 1)].x;

   /* For each item, its digit and above that its rank in the run. */
   uint places[ITEMS_A_THREAD];
#pragma unroll
   for (uint i = 0; i < ITEMS_A_THREAD; i++) {
      const uint digit = digit_of(codes[i], pass);
      const uint rank =
         rank_in_run(&voters[sub_group_id()][digit], &run[digit], first + i * LANES < count);
      places[i] = digit | rank << GRL_SORT_DIGIT_BITS;
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   uint own_count = 0;
   for (uint i = 0; i < SUB_GROUPS; i++) {
      const uint run_count = run_counts[i][local_id()];
      run_counts[i][local_id()] = own_count;
      own_count += run_count;
   }
   digit_starts[local_id()] = digit_start + count_in_earlier_tiles(job, pass, tile, own_count);
   barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
   for (uint i = 0; i < ITEMS_A_THREAD; i++) {
      const uint digit = places[i] % GRL_SORT_DIGITS, rank = places[i] / GRL_SORT_DIGITS;
      const uint2 item = from[min(first + i * LANES, count - 1)];
      if (first + i * LANES < count)
         to[digit_starts[digit] + run[digit] + rank] = item;
   }
}
