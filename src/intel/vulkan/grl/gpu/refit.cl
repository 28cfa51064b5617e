/* SPDX-License-Identifier: MIT */

/* Updates, in one dispatch in which no group waits for another.
 *
 * A group takes a run of nodes, rewrites their leaves, and carries their boxes towards
 * the root: the last to arrive at a node takes its union on. Only then does it quantise
 * the nodes that it was last at, so that this is no part of the chain to the root.
 */

#include "copy.h"
#include "refit_from_grids.h"
#include "refit_leaf.h"

#define GROUP  128
#define NODES  GRL_REFIT_NODES
#define LEAVES (NODES * GRL_NODE_WIDTH)

/* A seat is a node of the run, and below that a slot. */
#define SLOT_BITS GRL_BITS_BELOW(GRL_NODE_WIDTH)

/* In place of a block: the node has inner children, so its leaves alone do not give its grid. */
#define NOT_YET UINT_MAX

ASSERT_GROUP(GROUP);
_Static_assert(NODES <= GROUP, "each node of a run has a thread");
_Static_assert(NODES << SLOT_BITS <= 1 << 16, "a seat has 16 bits");

struct run {
   uint first; /* entry; here, since registers are scarce */

   /* Of each node, over its leaves alone. */
   struct atomic_box boxes[NODES];
   uint masks[NODES];
   uint blocks[NODES];

   uint leaf_blocks[LEAVES];
   ushort seats[LEAVES];
   struct grl_box leaf_boxes[LEAVES];
   uint leaf_count;

   /* The entries at which this group was the last to arrive. */
   uint completed[NODES * (GRL_MAX_DEPTH - 1)];
   uint completed_count;
};
ASSERT_LOCAL(sizeof(struct run));

INLINE void
list_leaves(update_ref update, local struct run *run, uint index)
{
   const struct grl_refit_entry entry = update->entries[index];
   run->boxes[local_id()] = to_atomic_box(empty_box());
   run->masks[local_id()] = 0;
   run->blocks[local_id()] = entry.first_inner_child ? NOT_YET : entry.block;

   /* A node's leaves stay together, as their blocks are. A byte with a type is a leaf's. */
   struct children child = child_in_slot(update, entry.block, 0);
   const uint leaf_types = 0x01010101u * (0xff & ~0u << GRL_CHILD_TYPE_SHIFT);
   const uint2 is_leaf = ((child.bytes & leaf_types) + 0x7f7f7f7f) & 0x80808080;
   uint place = atomic_add(&run->leaf_count, popcount(is_leaf.x | is_leaf.y >> 1));
   for (uint slot = 0; child_blocks(child); slot++, child = next_child(child)) {
      if (child_is_leaf(child)) {
         run->leaf_blocks[place] = child.block;
         run->seats[place++] = local_id() << SLOT_BITS | slot;
      }
   }
}

INLINE void
refit_listed_leaf(update_ref update, local struct run *run, uint leaf)
{
   global void *block = block_at(update->structure, run->leaf_blocks[leaf]);
   if (has_instances(update)) {
      refit_instance(update, block);
      atomic_or(&run->masks[run->seats[leaf] >> SLOT_BITS], leaf_mask(block));
      keep_instance_box(update, block, &run->leaf_boxes[leaf]);
   } else {
      refit_primitive(update, block, &run->leaf_boxes[leaf]);
   }

   const struct atomic_box box = to_atomic_box(kept_box(&run->leaf_boxes[leaf]));
   const uint node = run->seats[leaf] >> SLOT_BITS;
   grow_box(&run->boxes[node], box);

   /* Another group may quantise it, and only a quad shows its box. */
   if (!has_quads(update) && update->has_scratch && run->blocks[node] == NOT_YET)
      store_box(&update->leaf_boxes[run->leaf_blocks[leaf]], from_atomic_box(box));
}

INLINE void
quantise_listed_leaf(update_ref update, local struct run *run, uint leaf)
{
   const uint node = run->seats[leaf] >> SLOT_BITS, slot = run->seats[leaf] % (1 << SLOT_BITS);
   const uint block = run->blocks[node];
   if (block == NOT_YET)
      return;

   const struct box bounds = from_atomic_box(run->boxes[node]);
   const struct box box = kept_box(&run->leaf_boxes[leaf]);
   write_planes(block_at(update->structure, block), slot, quantise(grid_over(bounds), box));
   if (slot == 0)
      refit_grid(update, block, bounds, run->masks[node]);
}

/* A struct grl_refit_box in registers. */
struct extent {
   struct box box;
   uint mask;
};

INLINE struct extent
load_extent(update_ref update, uint entry)
{
   const global float4 *words = (const global float4 *)&update->node_boxes[entry];
   const float4 lower = words[0], upper = words[1];
   return (struct extent){box_of(lower.xyz, upper.xyz), as_uint(lower.w)};
}

INLINE void
store_extent(update_ref update, uint entry, struct extent extent)
{
   global float4 *words = (global float4 *)&update->node_boxes[entry];
   words[0] = (float4)(extent.box.lower, as_float(extent.mask));
   words[1] = (float4)(extent.box.upper, 0.0f);
}

INLINE struct extent
extent_with_children(update_ref update, uint entry, uint first_child, uint children)
{
   /* Where loads overlap, it is quicker to repeat the last than to branch. */
   struct extent extent = load_extent(update, entry);
   for (uint i = 0; i < TUNED(children, GRL_NODE_WIDTH); i++) {
      const struct extent child = load_extent(update, first_child + min(i, children - 1));
      extent.box = box_union(extent.box, child.box);
      extent.mask |= child.mask;
   }
   return extent;
}

INLINE void
carry_to_root(update_ref update, local struct run *run, uint index)
{
   store_extent(update, index,
                (struct extent){from_atomic_box(run->boxes[local_id()]), run->masks[local_id()]});

   /* A node of leaves alone has nothing to wait for. */
   if (run->blocks[local_id()] != NOT_YET)
      index = index != 0 ? update->entries[index].parent : NO_ENTRY;

   while (index != NO_ENTRY) {
      global struct grl_refit_entry *entry = &update->entries[index];
      const uint parent = entry->parent, first_child = entry->first_inner_child;
      uint children;
      if (!arrives_last(entry, &children))
         break;

      store_extent(update, index, extent_with_children(update, index, first_child, children));
      run->completed[atomic_inc(&run->completed_count)] = index;
      index = index != 0 ? parent : NO_ENTRY;
   }
}

INLINE void
quantise_child(update_ref update, uint index, uint slot)
{
   const struct grl_refit_entry entry = update->entries[index];
   const struct children child = child_in_slot(update, entry.block, slot);
   if (!child_blocks(child))
      return;

   struct box box;
   if (!child_is_leaf(child))
      box = load_extent(update, entry.first_inner_child + child.inner_before).box;
   else if (has_quads(update))
      box = stored_quad_box(block_at(update->structure, child.block));
   else
      box = load_box(&update->leaf_boxes[child.block]);

   const struct extent node = load_extent(update, index);
   write_planes(block_at(update->structure, entry.block), slot, quantise(grid_over(node.box), box));
   if (slot == 0)
      refit_grid(update, entry.block, node.box, node.mask);
}

/* This thread's, or NO_ENTRY. */
INLINE uint
own_entry(update_ref update, local struct run *run)
{
   const uint entry = run->first + local_id();
   return entry < min(run->first + NODES, update->node_count) ? entry : NO_ENTRY;
}

/* For all the threads of a group. */
INLINE void
refit_run(update_ref update, local struct run *run, uint first)
{
   barrier(CLK_LOCAL_MEM_FENCE);
   if (local_id() == 0) {
      run->first = first;
      run->leaf_count = run->completed_count = 0;
   }
   barrier(CLK_LOCAL_MEM_FENCE);

   if (own_entry(update, run) != NO_ENTRY)
      list_leaves(update, run, own_entry(update, run));
   barrier(CLK_LOCAL_MEM_FENCE);

   for (uint leaf = local_id(); leaf < run->leaf_count; leaf += GROUP)
      refit_listed_leaf(update, run, leaf);
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

   const uint entry = own_entry(update, run);
   if (update->has_scratch) {
      if (entry != NO_ENTRY)
         carry_to_root(update, run, entry);
      for (uint leaf = local_id(); leaf < run->leaf_count; leaf += GROUP)
         quantise_listed_leaf(update, run, leaf);
   } else {
      refit_from_grids(update, entry);
   }
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

   for (uint seat = local_id(); seat < run->completed_count * GRL_NODE_WIDTH; seat += GROUP)
      quantise_child(update, run->completed[seat / GRL_NODE_WIDTH], seat % GRL_NODE_WIDTH);
}

INLINE void
refit(given_ref updates, GRL_TABLE(uint) first_groups, uint count, local struct run *run,
      uint leaf_type)
{
   const struct share share = find_share(first_groups, count);
   const given_ref given = &updates[share.item];
   if (UNIFORM_WORD(given, leaf_type) != leaf_type)
      return;

   const uint groups = UNIFORM_WORD(given, groups);
   if (groups == 1) {
      copy_source(given, local_id(), GROUP);
      barrier(CLK_GLOBAL_MEM_FENCE);
   }

   const struct update update = load_update(given, leaf_type);
   for (uint first = share.group * NODES; first < update.node_count;
        first = run->first + groups * NODES)
      refit_run(&update, run, first);
}

/* Any number of groups share an update. One alone also makes the copy that it starts from. */
KERNEL(GROUP) refit_quads(given_ref updates, GRL_TABLE(uint) first_groups, uint count)
{
   local struct run run;
   refit(updates, first_groups, count, &run, GRL_BLOCK_QUAD);
}

KERNEL(GROUP) refit_aabbs(given_ref updates, GRL_TABLE(uint) first_groups, uint count)
{
   local struct run run;
   refit(updates, first_groups, count, &run, GRL_BLOCK_PROCEDURAL);
}

KERNEL(GROUP) refit_instances(given_ref updates, GRL_TABLE(uint) first_groups, uint count)
{
   local struct run run;
   refit(updates, first_groups, count, &run, GRL_BLOCK_INSTANCE);
}

/* For the updates that have several groups. */
KERNEL(GROUP) copy_sources(given_ref updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   const given_ref given = &updates[share.item];
   if (given->groups > 1)
      copy_source(given, share.group * GROUP + local_id(), given->groups * GROUP);
}
