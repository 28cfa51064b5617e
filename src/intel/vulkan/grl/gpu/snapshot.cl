/* SPDX-License-Identifier: MIT */

/* Saves a structure and its inputs for a capture. */

#include "grl_capture_format.h"
#include "input.h"

/* A wrong build's header may give any size, and then all its room is saved. */
KERNEL(GRL_FLAT_GROUP)
save_structure(global struct grl_header *structure, global uint4 *saved, ulong room_B, uint groups)
{
   const ulong stated_B = structure->size_B;
   const ulong size_B = stated_B >= GRL_ROOT_OFFSET_B && stated_B <= room_B ? stated_B : room_B;

   for (ulong i = group_id() * GRL_FLAT_GROUP + local_id(); i < size_B / sizeof(uint4);
        i += groups * GRL_FLAT_GROUP)
      saved[i] = ((const global uint4 *)structure)[i];
}

/* Vertices are aligned only as their components are. */
INLINE uint
gather_word(const global uchar *bytes, uint word, uint size_B)
{
   uint value = 0;
   for (uint i = 0; i < 4; i++) {
      if (4 * word + i < size_B)
         value |= (uint)bytes[4 * word + i] << 8 * i;
   }
   return value;
}

INLINE void
save_corner(struct input input, uint index, uint vertex_B, global uint *corner, uint words)
{
   const global uchar *vertex = input_element(input, input.first_vertex + index);
   for (uint i = 0; i < words - 1; i++)
      corner[i] = gather_word(vertex, i, vertex_B);
   corner[words - 1] = index;
}

INLINE void
save_header(struct input input, global struct grl_input_header *header)
{
   global uint *words = (global uint *)header;
   const uint word = local_id(), first_of_transform = 4;

   uint value = word == 0 ? input.count : 0;
   if (input.transform && word >= first_of_transform)
      value = ((const global uint *)input.transform)[word - first_of_transform];
   words[word] = value;
}

/* A thread for each of the records. Those past an indirect build's count are zeros. */
KERNEL(GRL_FLAT_GROUP)
save_input(geometry_ref geometry, global struct grl_input_header *header, uint record_B,
           uint vertex_B)
{
   struct input input = open_input(geometry);
   const uint primitive = group_id() * GRL_FLAT_GROUP + local_id();
   global uint *record =
      (global uint *)((global uchar *)(header + 1) + (ulong)primitive * record_B);

   if (input.count == 0)
      input.transform = 0;
   if (primitive < sizeof(*header) / sizeof(uint))
      save_header(input, header);
   if (primitive >= geometry->count)
      return;

   if (primitive < input.count && vertex_B) {
      const uint3 indices = triangle_indices(input, primitive);
      const uint words = record_B / (3 * sizeof(uint));
      save_corner(input, indices.x, vertex_B, record, words);
      save_corner(input, indices.y, vertex_B, record + words, words);
      save_corner(input, indices.z, vertex_B, record + 2 * words, words);
      return;
   }

   const global uint *element = input_element(input, primitive);
   if (primitive < input.count && record_B == GRL_INSTANCE_RECORD_B &&
       input.stride_B == sizeof(ulong))
      element = (const global uint *)*(const global ulong *)element;
   for (uint i = 0; i < record_B / sizeof(uint); i++)
      record[i] = primitive < input.count ? element[i] : 0;
}
