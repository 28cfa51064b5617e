/* SPDX-License-Identifier: MIT */

/* Rewrites a stored leaf from the application's buffers. One whose primitive is not
 * given keeps its indices, for a later update that has it again.
 */

#pragma once

#include "refit.h"

/* One that is not given has no primitives. */
INLINE struct input
given_geometry(update_ref update, uint index)
{
   const bool is_given = index < update->geometry_count;
   struct input input =
      open_geometry(update->geometries, update->geometry_count, is_given ? index : 0);
   input.count = is_given ? input.count : 0;
   return input;
}

/* The leaf's box goes to local memory at once, since registers are scarce. */
INLINE void
refit_primitive(update_ref update, global uint4 *leaf, local struct grl_box *box)
{
   /* A quad's and a procedural leaf's indices lie in their first four words. */
   const uint4 words = *leaf;
   const struct input input = given_geometry(update, words.y & GRL_LEAF_INDEX_BITS);
   const uint primitive = has_quads(update) ? words.z : words.w;

   if (primitive >= input.count) {
      *(global uint *)leaf = words.x & GRL_LEAF_INDEX_BITS;
      store_four_vectors(leaf + 1, 0.0f, 0.0f, 0.0f, 0.0f);
      keep_box(box, empty_box());
   } else if (has_quads(update)) {
      keep_box(box, write_quad((global void *)leaf, input, primitive, words.w));
   } else {
      keep_box(box, write_procedural((global void *)leaf, input, primitive));
   }
}

INLINE void
refit_instance(update_ref update, global struct grl_instance *leaf)
{
   const uint index = leaf->instance_index;
   if (update->geometry_count > 0 && index < open_input(update->geometries).count) {
      write_instance(leaf, find_instance(open_input(update->geometries), index), index,
                     update->layout);
   } else {
      struct instance_head head = load_instance_head(leaf, update->layout);
      head.start_node = 0;
      store_instance_head(leaf, head, update->layout);
      leaf->structure = 0;
   }
}

/* After that. */
INLINE void
keep_instance_box(update_ref update, const global struct grl_instance *leaf,
                  local struct grl_box *box)
{
   instance_ref instance = 0;
   if (leaf_mask((const global void *)leaf))
      instance = find_instance(open_input(update->geometries), leaf->instance_index);
   keep_placed_box(box, instance, instance != 0, empty_box());
}
