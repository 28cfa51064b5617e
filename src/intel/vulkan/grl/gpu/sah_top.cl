/* SPDX-License-Identifier: MIT */

/* The SAH builder's breadth-first phase. One dispatch makes a level: its groups
 * partition chunks of a task and bin the two sides as they go, and the last
 * group of each task chooses those sides' splits and queues them.
 */

#include "core.h"
#include "sah.h"

#define GROUP TUNED(128, 256)

#define LEFT  0
#define RIGHT 1

#define SIDE_BINS (3 * GRL_TOP_BINS)
#define TASK_BINS (2 * SIDE_BINS)

ASSERT_GROUP(GROUP);
_Static_assert(GROUP >= TASK_BINS, "each bin of a task has a thread");
_Static_assert(GROUP >= SAMPLES, "each sample of the core has a thread");
_Static_assert(GRL_CHUNK_LEAVES <= 32 * GROUP, "a word has a bit for each of a thread's leaves");
_Static_assert(GRL_CHUNK_LEAVES >= GRL_SUBTREE_LEAVES, "sah.grl takes a chunk to hold subtrees");

/* Instead of an axis: a root's first level only bins it, as its left side. */
#define UNSPLIT 4

INLINE uint
chunks_of(uint leaf_count)
{
   return (leaf_count + GRL_CHUNK_LEAVES - 1) / GRL_CHUNK_LEAVES;
}

INLINE global struct grl_task *
task_of(job_ref job, uint begin)
{
   return (global struct grl_task *)job->builder_state + begin / GRL_SUBTREE_LEAVES;
}

INLINE global struct bin *
task_bins(global struct grl_task *task)
{
   return (global struct bin *)task->bins;
}

INLINE global struct grl_chunk *
chunks_at_level(queues_ref queues, uint level)
{
   return level % 2 ? queues->odd_chunks : queues->even_chunks;
}

INLINE void
queue_subtree(job_ref job, queues_ref queues, struct grl_span span, struct box centers)
{
   queues->subtrees[atomic_inc(&queues->counters->subtrees)] = span;
   if (span.count > 1)
      store_box(subtree_centers(job, span), centers);
}

/* Returns the task's place in the level's list of chunks. */
INLINE uint
start_task(job_ref job, queues_ref queues, uint level, struct grl_span span, struct split split,
           struct box centers)
{
   global struct grl_task *task = task_of(job, span.begin);
   task->span = span;
   task->axis = split.axis;
   task->plane = split.plane;
   task->left_count = split.left_count;
   task->bins_start = component(centers.lower, split.axis);
   task->bins_per_unit = component(bins_per_unit(centers, GRL_TOP_BINS), split.axis);
   task->moved[LEFT] = task->moved[RIGHT] = task->chunks_done = 0;
   return atomic_add(&queues->counters->chunks[level], chunks_of(span.count));
}

/* For all the threads of a group. One chunk alone needs no bins in the task. */
INLINE void
queue_chunks(job_ref job, global struct grl_chunk *chunks, struct grl_span span)
{
   global struct grl_task *task = task_of(job, span.begin);
   for (uint i = local_id(); i < chunks_of(span.count); i += GROUP) {
      chunks[i].task = task;
      chunks[i].job = span.job;
      chunks[i].index = i;
   }
   if (span.count > GRL_CHUNK_LEAVES) {
      for (uint i = local_id(); i < TASK_BINS; i += GROUP)
         task_bins(task)[i] = empty_bin();
   }
}

/* A group for each job, which sends it down the path that its leaves need. */
KERNEL(GROUP) classify_builds(call_ref call, queues_ref queues)
{
   local struct atomic_box samples[SAMPLES];
   local uint first_chunk;

   const struct grl_job loaded = load_job(call, group_id()), *job = &loaded;
   struct grl_span span;
   span.job = group_id();
   span.begin = 0;
   span.count = job_leaf_count(job);
   span.parent_and_flags = GRL_NO_PARENT;

   const struct box bounds = job_bounds(job);
   if (span.count > GRL_NODE_WIDTH) {
      const struct box core = find_core(sampled_leaf(job, GROUP), samples);
      note_scales(job, bounds, core, GROUP);
   }

   if (local_id() == 0) {
      if (span.count <= GRL_NODE_WIDTH) {
         publish_tree(call, span.job, build_trivial_tree(job, span.count));
      } else if (span.count <= GRL_SUBTREE_LEAVES) {
         queue_subtree(job, queues, span, bounds);
      } else {
         struct split split;
         split.axis = UNSPLIT;
         split.plane = 0;
         split.left_count = span.count;
         first_chunk = start_task(job, queues, 0, span, split, bounds);
         store_box(&task_of(job, 0)->centers[LEFT], bounds);
         store_box(&task_of(job, 0)->centers[RIGHT], bounds);
         atomic_inc(&queues->counters->large_builds);
      }
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (span.count > GRL_SUBTREE_LEAVES)
      queue_chunks(job, queues->even_chunks + first_chunk, span);
}

struct level_state {
   struct bin bins[2][SIDE_BINS];
   float4 bins_start[2];
   float4 bins_per_unit[2];
   uint moved[2];  /* by this group, then by the whole task */
   uint before[2]; /* by the groups that came before */
   uint is_last;

   /* For the last group. */
   struct box centers[2];
   uint best_plane[2];
   uint occupied[2][3];
   uint first_chunk[2];
};

INLINE void
bin_leaf(local struct level_state *state, uint side, struct box box)
{
   const struct atomic_box sides = to_atomic_box(box);
   const float3 center = box_center(box), start = state->bins_start[side].xyz;
   const float3 per_unit = state->bins_per_unit[side].xyz;
#pragma unroll
   for (uint axis = 0; axis < 3; axis++) {
      const uint index = bin_of(component(center, axis), component(start, axis),
                                component(per_unit, axis), GRL_TOP_BINS);
      local struct bin *bin = &state->bins[side][axis * GRL_TOP_BINS + index];
      atomic_inc(&bin->count);

      /* Where atomics on one address are slow, most can be spared by a look. */
      bool grows = TUNED(true, false);
      for (uint i = 0; i < 6; i++)
         grows |= sides.sides[i] < bin->box.sides[i];
      if (grows)
         grow_bin(bin, sides);
   }
}

/* Returns a bit for each of this thread's leaves that goes right. */
INLINE uint
bin_chunk(local struct level_state *state, const global struct grl_task *task,
          const global struct grl_leaf *leaves, uint begin, uint end)
{
   const uint axis = task->axis, left_count = task->left_count;
   const uint first_right = axis == BY_COUNT ? left_count : task->plane;
   const float start = task->bins_start, per_unit = task->bins_per_unit;

   /* Only a side that will be a task needs bins. */
   const uint binned_sides = (left_count > GRL_SUBTREE_LEAVES) << LEFT |
                             (task->span.count - left_count > GRL_SUBTREE_LEAVES) << RIGHT;

   uint rights = 0;
   for (uint i = begin + local_id(), bit = 1; i < end; i += GROUP, bit <<= 1) {
      const struct box box = leaf_box(load_leaf(&leaves[i]));
      const uint bin = bin_of(component(box_center(box), axis), start, per_unit, GRL_TOP_BINS);
      const uint side = axis != UNSPLIT && (axis == BY_COUNT ? i : bin) >= first_right;
      rights |= side ? bit : 0;
      if (binned_sides >> side & 1)
         bin_leaf(state, side, box);
   }
   return rights;
}

/* Left leaves fill the span from its start, and right ones from its end. */
INLINE void
move_chunk(global struct grl_leaf *to, const global struct grl_leaf *from, uint begin, uint end,
           uint rights, uint left_place, uint right_place)
{
   for (uint first = begin + sub_group_id() * LANES; first < end; first += GROUP, rights >>= 1) {
      const uint votes = lanes_ballot(rights & 1), rights_below = lanes_rank(votes);
      const uint place =
         rights & 1 ? right_place - rights_below : left_place + lane_id() - rights_below;
      if (first + lane_id() < end)
         store_leaf(&to[place], load_leaf(&from[first + lane_id()]));
      left_place += LANES - popcount(votes);
      right_place -= popcount(votes);
   }
}

INLINE local struct bin *
own_bin(local struct level_state *state)
{
   return state->bins[0] + local_id();
}

/* Makes the state that of the whole task, if all its other groups are done. */
INLINE bool
finishes_task(global struct grl_task *task, local struct level_state *state, uint chunks)
{
   if (local_id() < TASK_BINS && own_bin(state)->count > 0) {
      const struct bin own = *own_bin(state);
      global struct bin *bin = &task_bins(task)[local_id()];
      for (uint i = 0; i < 6; i++)
         atomic_min(&bin->box.sides[i], own.box.sides[i]);
      atomic_add(&bin->count, own.count);
   }
   barrier(CLK_GLOBAL_MEM_FENCE);
   if (local_id() == 0) {
      device_release();
      state->is_last = atomic_inc(&task->chunks_done) == chunks - 1;
      if (state->is_last)
         device_acquire();
   }
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
   if (!state->is_last)
      return false;

   if (local_id() < TASK_BINS)
      *own_bin(state) = task_bins(task)[local_id()];
   if (local_id() < 2)
      state->moved[local_id()] = task->moved[local_id()];
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
   return true;
}

/* A side without a sibling takes its task's place in the tree. */
INLINE struct grl_span
side_span(struct grl_span span, uint left_count, uint side, bool moved)
{
   const uint node = span_child(span), right_count = span.count - left_count;
   if (left_count > 0 && right_count > 0) {
      span.parent_and_flags =
         node | (span.parent_and_flags & GRL_SPAN_IN_SPARE) | (side == LEFT ? GRL_SPAN_IS_LEFT : 0);
   }
   span.parent_and_flags ^= moved ? GRL_SPAN_IN_SPARE : 0;
   span.begin += side == LEFT ? 0 : left_count;
   span.count = side == LEFT ? left_count : right_count;
   return span;
}

INLINE void
queue_side(job_ref job, queues_ref queues, uint level, local struct level_state *state,
           struct grl_span span, uint side)
{
   const struct box centers = state->centers[side];
   if (span.count <= GRL_SUBTREE_LEAVES) {
      if (span.count > 0)
         queue_subtree(job, queues, span, centers);
      return;
   }

   const struct split split = split_at(state->bins[side], GRL_TOP_BINS, span.count,
                                       level < GRL_SAH_LEVELS ? state->best_plane[side] : NO_PLANE);
   state->first_chunk[side] = start_task(job, queues, level, span, split, centers);

   const uint3 occupied = vload3(0, state->occupied[side]);
#pragma nounroll
   for (uint next = LEFT; next <= RIGHT; next++) {
      store_box(
         &task_of(job, span.begin)->centers[next],
         side_centers(state->bins[side], GRL_TOP_BINS, centers, occupied, split, next == LEFT));
   }
}

/* Rates the plane to the left of a bin. */
INLINE void
rate_bin(local struct level_state *state, uint side, uint bin)
{
   const uint axis = bin / GRL_TOP_BINS, plane = bin % GRL_TOP_BINS;
   if (state->bins[side][bin].count == 0)
      return;

   atomic_or(&state->occupied[side][axis], 1u << plane);
   if (plane > 0) {
      atomic_min(&state->best_plane[side], rate_plane(state->bins[side], GRL_TOP_BINS, axis, plane,
                                                      cost_scale(state->bins_per_unit[side].xyz)));
   }
}

INLINE void
queue_sides(job_ref job, queues_ref queues, uint level, local struct level_state *state,
            struct grl_span span, bool moved)
{
   const uint left_count = state->moved[LEFT];
   const struct grl_span left = side_span(span, left_count, LEFT, moved);
   const struct grl_span right = side_span(span, left_count, RIGHT, moved);

   if (local_id() < TASK_BINS)
      rate_bin(state, local_id() / SIDE_BINS, local_id() % SIDE_BINS);

   if (local_id() == 0 && left.count > 0 && right.count > 0) {
      open_node(job, span_child(span), span_child(left), span_child(right), 2,
                span.parent_and_flags & GRL_SPAN_PARENT);
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < 2)
      queue_side(job, queues, level, state, local_id() == LEFT ? left : right, local_id());
   barrier(CLK_LOCAL_MEM_FENCE);

   global struct grl_chunk *chunks = chunks_at_level(queues, level);
   if (left.count > GRL_SUBTREE_LEAVES)
      queue_chunks(job, chunks + state->first_chunk[LEFT], left);
   if (right.count > GRL_SUBTREE_LEAVES)
      queue_chunks(job, chunks + state->first_chunk[RIGHT], right);
}

/* A span's first and last leaves share cache lines with their neighbours. If those are a
 * subtree's that is built beside the loop, it may have loaded them before the last level's
 * writes came out, and after its flush.
 */
INLINE void
drop_lines_of_subtrees(queues_ref queues, uint chunk, uint leaf_count)
{
   if ((chunk == 0 || chunk == chunks_of(leaf_count) - 1) &&
       device_load(&queues->counters->subtrees) >= GRL_SUBTREES_WORTH_A_DISPATCH)
      device_acquire();
}

/* A group for each chunk of the level, and perhaps some to spare. */
KERNEL(GROUP) split_level(call_ref call, queues_ref queues, uint is_odd)
{
   local struct level_state state;

   const uint level = queues->counters->next_levels[is_odd];
   if (group_id() == 0 && local_id() == 0)
      atomic_xchg(&queues->counters->next_levels[!is_odd], level + 1);
   if (group_id() >= queues->counters->chunks[level])
      return;
   const global struct grl_chunk *chunk = &chunks_at_level(queues, is_odd)[group_id()];
   const struct grl_job loaded = load_job(call, chunk->job), *job = &loaded;
   global struct grl_task *task = chunk->task;
   const struct grl_span span = task->span;
   const bool moves = task->axis != UNSPLIT;

   if (local_id() < TASK_BINS)
      *own_bin(&state) = empty_bin();
   if (local_id() < 2) {
      const struct box centers = load_box(&task->centers[local_id()]);
      state.centers[local_id()] = centers;
      state.bins_start[local_id()] = (float4)(centers.lower, 0.0f);
      state.bins_per_unit[local_id()] = (float4)(bins_per_unit(centers, GRL_TOP_BINS), 0.0f);
      state.moved[local_id()] = 0;
      state.best_plane[local_id()] = NO_PLANE;
      vstore3((uint3)(0), 0, state.occupied[local_id()]);
   }
   if (local_id() == 0)
      drop_lines_of_subtrees(queues, chunk->index, span.count);
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

   const bool in_spare = span.parent_and_flags & GRL_SPAN_IN_SPARE;
   const uint begin = chunk->index * GRL_CHUNK_LEAVES;
   const uint end = min(begin + GRL_CHUNK_LEAVES, span.count);
   const uint rights = bin_chunk(&state, task, leaf_buffer(job, in_spare) + span.begin, begin, end);

   const uint own = (end - begin + GROUP - 1 - local_id()) / GROUP;
   const uint sums = lanes_sum(popcount(rights) << 16 | (own - popcount(rights)));
   uint place = 0;
   if (lane_id() < 2)
      place = atomic_add(&state.moved[lane_id()], lane_id() == LEFT ? sums & 0xffff : sums >> 16);
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < 2)
      state.before[local_id()] = atomic_add(&task->moved[local_id()], state.moved[local_id()]);
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

   if (moves) {
      move_chunk(leaf_buffer(job, !in_spare) + span.begin, leaf_buffer(job, in_spare) + span.begin,
                 begin, end, rights, state.before[LEFT] + lanes_read(place, LEFT),
                 span.count - 1 - state.before[RIGHT] - lanes_read(place, RIGHT));
   }

   const uint chunks = chunks_of(span.count);
   if (chunks == 1 || finishes_task(task, &state, chunks))
      queue_sides(job, queues, level + 1, &state, span, moves);
}
