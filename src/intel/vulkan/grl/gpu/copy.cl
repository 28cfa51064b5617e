/* SPDX-License-Identifier: MIT */

/* Copies. Only the GPU knows a structure's size, so a fixed number of groups
 * stride over it, which spares the command streamer a wait.
 */

#include "copy.h"
#include "instance.h"

_Static_assert(GRL_COPY_GROUPS *GRL_FLAT_GROUP >= 2 * GRL_UUID_B, "each UUID byte has a thread");

INLINE uint
thread_id(void)
{
   return group_id() * GRL_FLAT_GROUP + local_id();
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
   copy_structure_bytes(to, from, thread_id(), GRL_COPY_GROUPS * GRL_FLAT_GROUP);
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
   copy_structure_bytes(addresses + instances, structure, thread_id(),
                        GRL_COPY_GROUPS * GRL_FLAT_GROUP);
}

KERNEL(GRL_FLAT_GROUP)
deserialize(global struct grl_serialized_header *data, global struct grl_header *structure)
{
   const global void *stored = serialized_addresses(data) + data->instance_count;
   copy_structure_bytes(structure, stored, thread_id(), GRL_COPY_GROUPS * GRL_FLAT_GROUP);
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
