/* SPDX-License-Identifier: MIT */

/* The SAH builder's breadth-first phase. A level is two dispatches, with a group for each chunk
 * of each task. In the first, groups sum their leaves into cells, and a task's last group cuts
 * it into parts and queues them. In the second, the leaves move to their parts.
 */

#define GROUP 256

#include "core.h"
#include "sah_cells.h"

#define LEAVES_A_THREAD (GRL_CHUNK_LEAVES / GROUP)
#define LOADS_AHEAD     TUNED(1, LEAVES_A_THREAD)

ASSERT_GROUP(GROUP);
_Static_assert(GROUP >= PARTS, "each part has a thread");
_Static_assert(GROUP >= SAMPLES, "each sample of the core has a thread");
_Static_assert(GRL_CHUNK_LEAVES % GROUP == 0, "threads share a chunk equally");
_Static_assert(GRL_CHUNK_LEAVES >= GRL_SUBTREE_LEAVES, "sah.grl takes a chunk to hold subtrees");

/* Where the groups of a task of several chunks meet. It is empty between levels. */
struct task_sums {
   struct bin cells[CELLS];
   uint chunks_done;
};

/* What the first dispatch tells the second. */
struct task_moves {
   uint next_places[PARTS];
   uchar cell_parts[CELLS];
};

/* This phase borrows the nodes' costs, and has a record there for each so many leaves. Tasks never
 * overlap, so the begin of one that has that many gives it its own.
 */
_Static_assert(sizeof(ushort) * GRL_CHUNK_LEAVES + sizeof(struct task_sums) +
                     sizeof(struct task_moves) * (GRL_CHUNK_LEAVES / GRL_SUBTREE_LEAVES) <=
                  sizeof(struct grl_slot_costs) * GRL_CHUNK_LEAVES,
               "the records must fit");

INLINE global struct task_sums *
sums_at(job_ref job, uint begin)
{
   return (global struct task_sums *)job->costs + begin / GRL_CHUNK_LEAVES;
}

INLINE global struct task_moves *
moves_at(job_ref job, uint begin)
{
   return (global struct task_moves *)sums_at(job, job->max_leaves) + begin / GRL_SUBTREE_LEAVES;
}

INLINE global ushort *
leaf_cells(job_ref job)
{
   return (global ushort *)moves_at(job, job->max_leaves);
}

INLINE uint
chunks_of(uint leaf_count)
{
   return (leaf_count + GRL_CHUNK_LEAVES - 1) / GRL_CHUNK_LEAVES;
}

INLINE global struct grl_chunk *
chunks_at_level(queues_ref queues, uint level)
{
   return level % 2 ? queues->odd_chunks : queues->even_chunks;
}

INLINE void
empty_sums(global struct task_sums *sums)
{
   for (uint i = local_id(); i < CELLS; i += GROUP)
      sums->cells[i] = empty_bin();
   if (local_id() == 0)
      sums->chunks_done = 0;
}

INLINE void
queue_subtree(job_ref job, queues_ref queues, struct grl_span span, struct box centers)
{
   queues->subtrees[atomic_inc(&queues->counters->subtrees)] = span;
   if (span.count > 1)
      store_box(subtree_centers(job, span), centers);
}

/* Threads share the chunks of a task, from the one given in steps of so many. */
INLINE void
write_chunks(global struct grl_chunk *chunks, struct grl_span task, struct box centers, uint grid,
             uint first, uint step)
{
   for (uint i = first; i < chunks_of(task.count); i += step) {
      global uint4 *words = (global uint4 *)&chunks[i];
      words[0] = (uint4)(task.job, task.begin, task.count, task.parent_and_flags);
      words[1] = (uint4)(i, grid, as_uint2(centers.lower.xy));
      words[2] = as_uint4((float4)(centers.lower.z, centers.upper));
   }
}

/* A group for each job, which sends it down the path that its leaves need. */
KERNEL(GROUP) classify_builds(call_ref call, queues_ref queues)
{
   local struct atomic_box samples[SAMPLES];
   local uint first_chunk;

   const struct grl_job loaded = load_job(call, group_id()), *job = &loaded;
   const struct grl_span span = {group_id(), 0, job_leaf_count(job), GRL_NO_PARENT};
   const struct box bounds = job_bounds(job);
   if (span.count > GRL_NODE_WIDTH) {
      const struct box core = find_core(sampled_leaf(job, GROUP), samples);
      note_scales(job, bounds, core, GROUP);
   }

   if (local_id() == 0) {
      if (span.count <= GRL_NODE_WIDTH)
         publish_tree(call, span.job, build_trivial_tree(job, span.count));
      else if (span.count <= GRL_SUBTREE_LEAVES)
         queue_subtree(job, queues, span, bounds);
      else
         first_chunk = atomic_add(&queues->counters->chunks[0], chunks_of(span.count));
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (span.count > GRL_SUBTREE_LEAVES)
      write_chunks(queues->even_chunks + first_chunk, span, bounds, choose_grid(bounds), local_id(),
                   GROUP);
   if (span.count > GRL_CHUNK_LEAVES)
      empty_sums(sums_at(job, 0));
}

/* A struct grl_chunk in registers. */
struct chunk {
   struct grl_span task;
   uint begin, end; /* within the task */
   uint grid;
   struct box centers;
};

/* The group's own. No kernel changes the list that it reads. */
INLINE struct chunk
load_chunk(queues_ref queues, uint is_odd)
{
   const uint2 list = is_odd ? UNIFORM_PAIR(queues, odd_chunks) : UNIFORM_PAIR(queues, even_chunks);
   GRL_TABLE(struct grl_chunk) from = (GRL_TABLE(struct grl_chunk))as_ulong(list) + group_id();
   struct chunk chunk;
   chunk.task.job = UNIFORM_WORD(from, task.job);
   chunk.task.begin = UNIFORM_WORD(from, task.begin);
   chunk.task.count = UNIFORM_WORD(from, task.count);
   chunk.task.parent_and_flags = UNIFORM_WORD(from, task.parent_and_flags);
   chunk.begin = UNIFORM_WORD(from, index) * GRL_CHUNK_LEAVES;
   chunk.end = min(chunk.begin + GRL_CHUNK_LEAVES, chunk.task.count);
   chunk.grid = UNIFORM_WORD(from, grid);
   chunk.centers.lower = as_float3(
      (uint3)(UNIFORM_PAIR(from, centers.lower[0]), UNIFORM_WORD(from, centers.lower[2])));
   chunk.centers.upper = as_float3(
      (uint3)(UNIFORM_WORD(from, centers.upper[0]), UNIFORM_PAIR(from, centers.upper[1])));
   return chunk;
}

INLINE global struct grl_leaf *
task_leaves(job_ref job, struct grl_span task, bool moved)
{
   return leaf_buffer(job, (bool)(task.parent_and_flags & GRL_SPAN_IN_SPARE) != moved) + task.begin;
}

INLINE void
sum_chunk(job_ref job, local struct bin *cells, struct chunk chunk)
{
   const global struct grl_leaf *leaves = task_leaves(job, chunk.task, false);
   for (uint first = chunk.begin + local_id(); first < chunk.end; first += LOADS_AHEAD * GROUP) {
      struct box boxes[LOADS_AHEAD];
#pragma unroll
      for (uint i = 0; i < LOADS_AHEAD; i++)
         boxes[i] = leaf_box(load_leaf(&leaves[min(first + i * GROUP, chunk.end - 1)]));
#pragma unroll
      for (uint i = 0; i < LOADS_AHEAD; i++) {
         const uint leaf = first + i * GROUP;
         if (leaf >= chunk.end)
            break;
         const uint cell = chunk.grid == GRID_BY_COUNT
                              ? cell_by_count(leaf, chunk.task.count)
                              : cell_of(chunk.grid, chunk.centers, boxes[i]);
         leaf_cells(job)[chunk.task.begin + leaf] = cell;
         add_to_bin(&cells[cell], to_atomic_box(boxes[i]));
      }
   }
}

struct level_state {
   struct cutting cutting;
   uint is_last;

   /* By part. */
   struct bin centers[PARTS];
   uint begins[PARTS];
   uint grids[PARTS]; /* 0 unless it is a task */
   uint first_chunks[PARTS];
};
ASSERT_LOCAL(sizeof(struct level_state));

/* Makes the cells those of the whole task, if all its other groups are done. */
INLINE bool
finishes_task(global struct task_sums *sums, local struct level_state *state, uint chunks)
{
   local struct bin *cells = state->cutting.cells;
   for (uint i = local_id(); i < CELLS; i += GROUP) {
      if (cells[i].count > 0) {
         const struct bin own = cells[i];
         for (uint side = 0; side < 6; side++)
            atomic_min(&sums->cells[i].box.sides[side], own.box.sides[side]);
         atomic_add(&sums->cells[i].count, own.count);
      }
   }
   barrier(CLK_GLOBAL_MEM_FENCE);
   if (local_id() == 0) {
      device_release();
      state->is_last = atomic_inc(&sums->chunks_done) == chunks - 1;
      if (state->is_last)
         device_acquire();
   }
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
   if (!state->is_last)
      return false;

   for (uint i = local_id(); i < CELLS; i += GROUP)
      cells[i] = sums->cells[i];
   empty_sums(sums);
   return true;
}

INLINE void
list_occupied_cells(local struct level_state *state)
{
   local struct cutting *all = &state->cutting;
   for (uint i = local_id(); i < CELLS; i += GROUP) {
      if (all->cells[i].count > 0) {
         const uint index = atomic_inc(&all->occupied_count);
         all->occupied[index] = i;
         all->parts[index] = 1;
      }
   }
   if (local_id() < PARTS) {
      all->cuts[local_id()] = NO_CUT;
      state->centers[local_id()] = empty_bin();
      state->grids[local_id()] = 0;
   }
}

/* Gives each part its count, and those that are not cut their centers. */
INLINE void
sum_parts(job_ref job, local struct level_state *state, struct chunk chunk)
{
   local struct cutting *all = &state->cutting;
   for (uint i = local_id(); i < all->occupied_count; i += GROUP) {
      const uint cell = all->occupied[i], count = all->cells[cell].count;
      uint part = all->parts[i];
      moves_at(job, chunk.task.begin)->cell_parts[cell] = part;
      grow_box(&state->centers[part].box,
               to_atomic_box(cell_centers(all, chunk.grid, chunk.centers, cell)));
      for (; part > 0; part /= 2)
         atomic_add(&state->centers[part].count, count);
   }
}

/* Within the task. */
INLINE uint
part_begin(local struct level_state *state, uint part)
{
   uint begin = 0;
   for (; part > 1; part /= 2)
      begin += part % 2 ? state->centers[part - 1].count : 0;
   return begin;
}

/* With the task's parent for its own. */
INLINE struct grl_span
part_span(local struct level_state *state, struct grl_span span, uint part)
{
   span.begin += state->begins[part];
   span.count = state->centers[part].count;
   span.parent_and_flags ^= GRL_SPAN_IN_SPARE;
   if (part > 1)
      span.parent_and_flags =
         (span.parent_and_flags & ~GRL_SPAN_IS_LEFT) | (part % 2 ? 0 : GRL_SPAN_IS_LEFT);
   return span;
}

INLINE struct grl_span
linked_span(local struct level_state *state, struct grl_span task, uint part)
{
   struct grl_span span = part_span(state, task, part);
   if (part > 1) {
      span.parent_and_flags =
         (span.parent_and_flags & ~GRL_SPAN_PARENT) | span_child(part_span(state, task, part / 2));
   }
   return span;
}

/* Makes a part a node, a subtree, or a task of the level given. */
INLINE void
queue_part(job_ref job, queues_ref queues, uint level, local struct level_state *state,
           struct grl_span task, uint part)
{
   const struct grl_span span = linked_span(state, task, part);
   const struct box centers = from_atomic_box(state->centers[part].box);
   moves_at(job, task.begin)->next_places[part] = state->begins[part];

   if (is_cut(&state->cutting, part)) {
      open_node(job, span_child(span), span_child(part_span(state, task, 2 * part)),
                span_child(part_span(state, task, 2 * part + 1)), 2,
                span.parent_and_flags & GRL_SPAN_PARENT);
   } else if (span.count <= GRL_SUBTREE_LEAVES) {
      queue_subtree(job, queues, span, centers);
   } else {
      /* If no plane has cut the task, none is likely to. */
      state->grids[part] =
         part == 1 || level >= GRL_SAH_LEVELS ? GRID_BY_COUNT : choose_grid(centers);
      state->first_chunks[part] =
         atomic_add(&queues->counters->chunks[level], chunks_of(span.count));
   }
}

INLINE void
queue_parts(job_ref job, queues_ref queues, uint level, local struct level_state *state,
            struct grl_span task)
{
   const bool has_part = local_id() < PARTS && state->centers[local_id()].count > 0;
   if (has_part)
      state->begins[local_id()] = part_begin(state, local_id());
   barrier(CLK_LOCAL_MEM_FENCE);

   if (has_part)
      queue_part(job, queues, level, state, task, local_id());
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint part = local_id() % PARTS;
   if (state->grids[part]) {
      write_chunks(chunks_at_level(queues, level) + state->first_chunks[part],
                   linked_span(state, task, part), from_atomic_box(state->centers[part].box),
                   state->grids[part], local_id() / PARTS, GROUP / PARTS);
   }
}

/* Both kernels have a group for each chunk of the level, and perhaps some to spare. */
KERNEL(GROUP) split_level(call_ref call, queues_ref queues, uint is_odd)
{
   local struct level_state state;

   const uint level = queues->counters->next_levels[is_odd];
   if (group_id() == 0 && local_id() == 0)
      atomic_xchg(&queues->counters->next_levels[!is_odd], level + 1);
   if (group_id() >= queues->counters->chunks[level])
      return;
   const struct chunk chunk = load_chunk(queues, is_odd);
   const struct grl_job loaded = load_job(call, chunk.task.job), *job = &loaded;

   /* A job's first level needs only its first sums, and prepares the others. */
   if (level == 0 && chunk.begin > 0 && chunk.end < chunk.task.count)
      empty_sums(sums_at(job, chunk.begin));

   for (uint i = local_id(); i < CELLS; i += GROUP)
      state.cutting.cells[i] = empty_bin();
   if (local_id() == 0)
      state.cutting.occupied_count = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   sum_chunk(job, state.cutting.cells, chunk);
   barrier(CLK_LOCAL_MEM_FENCE);

   const uint chunks = chunks_of(chunk.task.count);
   if (chunks > 1 && !finishes_task(sums_at(job, chunk.task.begin), &state, chunks))
      return;

   list_occupied_cells(&state);
   cut_cells(&state.cutting, chunk.grid,
             cost_scale(bins_per_unit(chunk.centers, cells_an_axis(chunk.grid))));
   sum_parts(job, &state, chunk);
   barrier(CLK_LOCAL_MEM_FENCE);
   queue_parts(job, queues, level + 1, &state, chunk.task);
}

KERNEL(GROUP) move_leaves(call_ref call, queues_ref queues, uint is_odd)
{
   local uint places[PARTS];

   if (group_id() >= queues->counters->chunks[queues->counters->next_levels[is_odd]])
      return;
   const struct chunk chunk = load_chunk(queues, is_odd);
   const struct grl_job loaded = load_job(call, chunk.task.job), *job = &loaded;
   global struct task_moves *moves = moves_at(job, chunk.task.begin);
   const uint first = chunk.begin + local_id();

   if (local_id() < PARTS)
      places[local_id()] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   /* Each leaf's part, and above that its rank among the chunk's leaves there. */
   uint seats[LEAVES_A_THREAD];
#pragma unroll
   for (uint i = 0; i < LEAVES_A_THREAD; i++) {
      const uint leaf = chunk.task.begin + min(first + i * GROUP, chunk.end - 1);
      seats[i] = moves->cell_parts[leaf_cells(job)[leaf]];
   }
#pragma unroll
   for (uint i = 0; i < LEAVES_A_THREAD; i++) {
      if (first + i * GROUP < chunk.end)
         seats[i] += atomic_inc(&places[seats[i]]) * PARTS;
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (local_id() < PARTS && places[local_id()] > 0)
      places[local_id()] = atomic_add(&moves->next_places[local_id()], places[local_id()]);
   barrier(CLK_LOCAL_MEM_FENCE);

   const global struct grl_leaf *restrict from = task_leaves(job, chunk.task, false) + first;
   global struct grl_leaf *restrict to = task_leaves(job, chunk.task, true);
#pragma unroll
   for (uint i = 0; i < LEAVES_A_THREAD; i++) {
      if (first + i * GROUP < chunk.end)
         store_leaf(&to[places[seats[i] % PARTS] + seats[i] / PARTS], load_leaf(&from[i * GROUP]));
   }
}
