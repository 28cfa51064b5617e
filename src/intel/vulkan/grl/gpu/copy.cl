/* SPDX-License-Identifier: MIT */

/* Copies. Only the GPU knows a structure's size, so the groups that the host guesses at stride
 * over it. No copy needs a second dispatch, which spares the command streamer a wait.
 */

#include "copy.h"
#include "instance.h"

_Static_assert(GRL_FLAT_GROUP >= 2 * GRL_UUID_B, "each UUID byte has a thread");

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

KERNEL(GRL_FLAT_GROUP)
copy_structure(GRL_TABLE(struct grl_clone) clones, GRL_TABLE(uint) first_groups, uint count)
{
   const struct share share = find_share(first_groups, count);
   const uint groups = groups_of(first_groups, share);
   copy_structure_bytes(clones[share.item].destination, clones[share.item].source,
                        share.group * GRL_FLAT_GROUP + local_id(), groups * GRL_FLAT_GROUP);
}

KERNEL(GRL_FLAT_GROUP)
serialize(global struct grl_header *structure, global struct grl_serialized_header *data,
          GRL_TABLE(uint8_t) uuids, uint groups)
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
   for (uint i = thread_id(); i < instances; i += groups * GRL_FLAT_GROUP)
      addresses[i] = instance_leaf(structure, i)->structure;
   copy_structure_bytes(addresses + instances, structure, thread_id(), groups * GRL_FLAT_GROUP);
}

/* The instance whose leaf starts at a block, or else UINT_MAX. Any block's word may look like an
 * index, so the leaf table decides. The stored bytes are too little aligned for a leaf's type.
 */
INLINE uint
instance_at(global struct grl_header *stored, uint block)
{
   if (block >= stored->block_count)
      return UINT_MAX;

   const global uint *words = block_at(stored, block);
   const uint index = words[__builtin_offsetof(struct grl_instance, instance_index) / sizeof(uint)];
   if (index >= stored->instance_count || leaf_table(stored, stored->block_count)[index] != block)
      return UINT_MAX;
   return index;
}

/* The application may have moved the bottom-level structures. A leaf names one in the first 16
 * bytes of each of its two blocks, and the thread that has copied those mends them.
 */
INLINE void
patch_block(global struct grl_header *structure, global struct grl_header *stored,
            const global ulong *addresses, uint block)
{
   const uint starting = instance_at(stored, block), ending = instance_at(stored, block - 1);
   if (starting != UINT_MAX) {
      global struct grl_instance *leaf = block_at(structure, block);
      const ulong address = addresses[starting];
      struct instance_head head = load_instance_head(leaf, stored->layout);
      head.start_node = address != 0 && head.start_node != 0 ? start_node(address) : 0;
      store_instance_head(leaf, head, stored->layout);
   } else if (ending != UINT_MAX) {
      ((global struct grl_instance *)block_at(structure, block - 1))->structure = addresses[ending];
   }
}

KERNEL(GRL_FLAT_GROUP)
deserialize(global struct grl_serialized_header *data, global struct grl_header *structure,
            uint groups)
{
   global ulong *addresses = serialized_addresses(data);
   global struct grl_header *stored = (global void *)(addresses + data->instance_count);
   copy_structure_bytes(structure, stored, thread_id(), groups * GRL_FLAT_GROUP);
   if (data->instance_count == 0)
      return;

   const uint block_pairs = GRL_BLOCK_B / sizeof(ulong2), first = GRL_ROOT_OFFSET_B / GRL_BLOCK_B;
   if (thread_id() % block_pairs != 0)
      return;

   mem_fence(CLK_GLOBAL_MEM_FENCE);
   for (uint i = thread_id() / block_pairs; i < first + stored->block_count;
        i += groups * GRL_FLAT_GROUP / block_pairs) {
      if (i >= first)
         patch_block(structure, stored, addresses, i - first);
   }
}
