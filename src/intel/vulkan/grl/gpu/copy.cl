/* SPDX-License-Identifier: MIT */

/* Copies. Only the GPU knows a structure's size, so a fixed number of groups
 * stride over it, which spares the command streamer a wait.
 */

#include "grid.h"
#include "instance.h"
#include "job.h"

_Static_assert(GRL_COPY_GROUPS *GRL_FLAT_GROUP >= 2 * GRL_UUID_B, "each UUID byte has a thread");

INLINE uint
thread_id(void)
{
   return group_id() * GRL_FLAT_GROUP + local_id();
}

/* Serialized structures are aligned to no more than 8 bytes. */
INLINE void
copy_structure_bytes(global void *to, const global struct grl_header *from, uint thread,
                     uint groups)
{
   const ulong pairs = from->size_B / sizeof(ulong2);
   for (ulong i = thread; i < pairs; i += groups * GRL_FLAT_GROUP)
      vstore2(vload2(i, (const global ulong *)from), i, (global ulong *)to);
}

INLINE global struct grl_instance *
instance_leaf(global struct grl_header *structure, uint instance)
{
   return block_at(structure, leaf_table(structure, structure->block_count)[instance]);
}

INLINE global ulong *
serialized_addresses(global struct grl_serialized_header *data)
{
   return (global ulong *)(data + 1);
}

KERNEL(GRL_FLAT_GROUP) copy_structure(global struct grl_header *from, global struct grl_header *to)
{
   copy_structure_bytes(to, from, thread_id(), GRL_COPY_GROUPS);
}

INLINE void
write_empty_structure(global struct grl_header *to, const global struct grl_header *like)
{
   for (uint i = 0; i < (GRL_ROOT_OFFSET_B + GRL_BLOCK_B) / sizeof(uint4); i++)
      ((global uint4 *)to)[i] = 0;
   to->root_offset_B = GRL_ROOT_OFFSET_B;
   to->magic = GRL_MAGIC;
   to->version = GRL_FORMAT_VERSION;
   to->size_B = GRL_ROOT_OFFSET_B + GRL_BLOCK_B;
   to->leaf_type = like->leaf_type;
   to->layout = like->layout;
   to->node_count = to->block_count = 1;
   store_box(&to->bounds, empty_box());

   global struct grl_node *root = block_at(to, 0);
   write_grid(root, grid_over(empty_box()), 1, 0xff);
   for (uint i = 0; i < 3 * GRL_NODE_WIDTH; i++)
      root->planes[i / GRL_NODE_WIDTH][0][i % GRL_NODE_WIDTH] = GRL_INVALID_LOWER;
}

/* Each update that is not in place starts from a copy, or from nothing if that would not fit. */
KERNEL(GRL_FLAT_GROUP)
copy_sources(GRL_TABLE(struct grl_update) updates, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   GRL_TABLE(struct grl_update) update = &updates[share.item];
   if (update->source == update->structure)
      return;

   if (update->source->size_B > update->structure_B) {
      if (share.group == 0 && local_id() == 0)
         write_empty_structure(update->structure, update->source);
   } else {
      copy_structure_bytes(update->structure, update->source,
                           share.group * GRL_FLAT_GROUP + local_id(),
                           first_groups[share.item + 1] - first_groups[share.item]);
   }
}

KERNEL(GRL_FLAT_GROUP)
serialize(global struct grl_header *structure, global struct grl_serialized_header *data,
          GRL_TABLE(uint8_t) uuids)
{
   const uint instances = structure->instance_count;
   if (thread_id() < 2 * GRL_UUID_B)
      ((global uchar *)data)[thread_id()] = uuids[thread_id()];
   if (thread_id() == 0) {
      data->serialized_size_B = sizeof(*data) + instances * sizeof(ulong) + structure->size_B;
      data->structure_size_B = structure->size_B;
      data->instance_count = instances;
   }

   global ulong *addresses = serialized_addresses(data);
   for (uint i = thread_id(); i < instances; i += GRL_COPY_GROUPS * GRL_FLAT_GROUP)
      addresses[i] = instance_leaf(structure, i)->structure;
   copy_structure_bytes(addresses + instances, structure, thread_id(), GRL_COPY_GROUPS);
}

KERNEL(GRL_FLAT_GROUP)
deserialize(global struct grl_serialized_header *data, global struct grl_header *structure)
{
   const global void *stored = serialized_addresses(data) + data->instance_count;
   copy_structure_bytes(structure, stored, thread_id(), GRL_COPY_GROUPS);
}

/* The application may have moved the bottom-level structures. */
KERNEL(GRL_FLAT_GROUP)
patch_instances(global struct grl_serialized_header *data, global struct grl_header *structure)
{
   for (uint i = thread_id(); i < structure->instance_count;
        i += GRL_COPY_GROUPS * GRL_FLAT_GROUP) {
      global struct grl_instance *leaf = instance_leaf(structure, i);
      const ulong address = serialized_addresses(data)[i];
      struct instance_head head = load_instance_head(leaf, structure->layout);
      head.start_node = address != 0 && head.start_node != 0 ? start_node(address) : 0;
      store_instance_head(leaf, head, structure->layout);
      leaf->structure = address;
   }
}
