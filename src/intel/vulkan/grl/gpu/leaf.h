/* SPDX-License-Identifier: MIT */

/* The builders' leaf: a box, and what names its primitives. */

#pragma once

#include "box.h"

/* A struct grl_leaf in registers. */
struct leaf {
   uint4 head;
   uint4 tail; /* ends with the two words of its names */
};

INLINE struct leaf
load_leaf(const global struct grl_leaf *from)
{
   struct leaf leaf;
   leaf.head = ((const global uint4 *)from)[0];
   leaf.tail = ((const global uint4 *)from)[1];
   return leaf;
}

INLINE void
store_leaf(global struct grl_leaf *to, struct leaf leaf)
{
   ((global uint4 *)to)[0] = leaf.head;
   ((global uint4 *)to)[1] = leaf.tail;
}

INLINE struct box
leaf_box(struct leaf leaf)
{
   const float4 head = as_float4(leaf.head);
   return box_of(head.xyz, (float3)(head.w, as_float2(leaf.tail.xy)));
}

/* For the hashes by which triangles find the vertices that they share. */
INLINE uint
fold_words(uint3 words)
{
   return words.x + rotate(words.y, 11u) + rotate(words.z, 22u);
}

#define FOURTH_VERTEX 3

/* A pair is the five bits of a quad's delta, then the six of its corners. With
 * corners and a delta of 0 it is a far pair, whose delta is in the job's table.
 */
#define PAIR_CORNERS_SHIFT GRL_BITS_BELOW(GRL_MAX_PAIR_DELTA + 1)
_Static_assert(PAIR_CORNERS_SHIFT + 6 <= 11, "a leaf has 11 bits for a pair");

/* A struct grl_leaf keeps a pair's low three bits above its primitive index,
 * and the other eight above its geometry index.
 */
INLINE struct leaf
make_leaf(struct box box, uint geometry, uint primitive, uint pair)
{
   struct leaf leaf;
   leaf.head = as_uint4((float4)(box.lower, box.upper.x));
   leaf.tail = (uint4)(as_uint2(box.upper.yz), primitive | pair << 29, geometry | pair >> 3 << 24);
   return leaf;
}

INLINE uint
leaf_primitive(uint2 names)
{
   return names.x & GRL_PRIMITIVE_INDEX_BITS;
}

INLINE uint
leaf_geometry(uint2 names)
{
   return names.y & GRL_LEAF_INDEX_BITS;
}

INLINE uint
leaf_pair(uint2 names)
{
   return names.x >> 29 | names.y >> 24 << 3;
}
