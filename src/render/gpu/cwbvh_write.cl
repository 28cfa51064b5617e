/* SPDX-License-Identifier: MIT */

/* Writes one level of wide nodes and their triangles. A team of eight lanes
 * writes a node, one lane for each child.
 */

#include "cwbvh_plan.h"

#define NO_CHILD 0xffffffffu

/* Swaps settle within two sweeps on nearly every node. */
#define ORDER_SWEEPS 3

INLINE uint
member(void)
{
   return lane_id() % CWBVH_WIDTH;
}

INLINE uint
team_or(uint bits)
{
#pragma unroll
   for (uint distance = 1; distance < CWBVH_WIDTH; distance *= 2)
      bits |= lanes_read(bits, lane_id() ^ distance);
   return bits;
}

/* Room at the end of a list for the whole team. */
INLINE uint
team_append(global uint *length, uint count)
{
   const uint first = member() == 0 && count ? atomic_add(length, count) : 0;
   return lanes_read(first, lane_id() - member());
}

/* Follows the plans down to the subtree that takes this lane's share of the slots. */
INLINE uint
find_child(global const struct cwbvh_encoder *encoder, uint child)
{
   uint place = member();
   for (uint slots = CWBVH_WIDTH; slots > 1 && !is_leaf(child);) {
      const uint left_slots =
         (encoder->plans[child].choices >> choice_shift(slots)) & ((1 << PLAN_CHOICE_BITS) - 1);
      if (!left_slots)
         break;

      const bool left = place < left_slots;
      child = left ? encoder->tree.nodes[child].left : encoder->tree.nodes[child].right;
      slots = left ? left_slots : slots - left_slots;
      place -= left ? 0 : left_slots;
   }
   return place == 0 ? child : NO_CHILD;
}

/* 0 for a child that becomes a node. */
INLINE uint
triangle_count(global const struct cwbvh_encoder *encoder, uint child)
{
   if (is_leaf(child))
      return child != NO_CHILD;
   return encoder->plans[child].choices & PLAN_LEAF ? encoder->tree.nodes[child].leaf_count : 0;
}

INLINE float3
slot_corner(uint slot)
{
   return (float3)(slot & 1, (slot >> 1) & 1, slot >> 2);
}

/* Lanes swap slots while that moves their children towards the slots' corners. */
INLINE uint
choose_slot(float3 offset)
{
   uint slot = member();
   for (uint round = 0; round < ORDER_SWEEPS * (CWBVH_WIDTH - 1); round++) {
      const uint partner = lane_id() ^ (1 + round % (CWBVH_WIDTH - 1));
      const uint other = lanes_read(slot, partner);
      const float gain = dot(offset, slot_corner(other) - slot_corner(slot));
      if (gain > -lanes_read_float(gain, partner))
         slot = other;
   }
   return slot;
}

/* The watertight test moves a vertex by a few roundings of its triangle's size. */
INLINE float
padding(struct box box)
{
   return 0x1p-21f * max3(fmax(fabs(box.lower), fabs(box.upper)));
}

struct grid {
   float3 origin;
   uint3 exponent;
};

INLINE struct grid
make_grid(struct box box)
{
   const float pad = padding(box);
   const float3 origin = box.lower - pad;
   const float3 least_cell = (box.upper + pad - origin) * (1.00001f / 255);
   const uint3 rounded_up = (as_uint3(least_cell) + 0x7fffff) >> 23;
   return (struct grid){origin, max(rounded_up, 1u)};
}

INLINE void
write_planes(global struct cwbvh_node *node, struct grid grid, struct box box, uint slot)
{
   const float3 per_cell = as_float3((254 - grid.exponent) << 23);
   const float pad = padding(box);
   const float3 lower = clamp(floor((box.lower - pad - grid.origin) * per_cell), 0.0f, 255.0f);
   const float3 upper = clamp(ceil((box.upper + pad - grid.origin) * per_cell), 0.0f, 255.0f);

   node->planes[0][0][slot] = lower.x;
   node->planes[0][1][slot] = upper.x;
   node->planes[1][0][slot] = lower.y;
   node->planes[1][1][slot] = upper.y;
   node->planes[2][0][slot] = lower.z;
   node->planes[2][1][slot] = upper.z;
}

/* The leaf at this place, from the left, of a subtree of up to three. */
INLINE uint
nth_leaf(global const struct cwbvh_encoder *encoder, uint child, uint place)
{
   while (!is_leaf(child)) {
      const struct grl_binary_node node = encoder->tree.nodes[child];
      const uint on_left = is_leaf(node.left) ? 1 : encoder->tree.nodes[node.left].leaf_count;
      child = place < on_left ? node.left : node.right;
      place -= place < on_left ? 0 : on_left;
   }
   return child & ~GRL_LEAF_BIT;
}

INLINE float4
woop_row(float3 row, float3 corner)
{
   return (float4)(row, -dot(row, corner));
}

INLINE void
write_woop(global float4 *rows, struct triangle triangle)
{
   const float3 ab = triangle.b - triangle.a, ac = triangle.c - triangle.a;
   const float3 across = accurate_cross(ab, ac);
   const float3 normal = unit(across);
   const float area = dot(across, normal);

   /* Without an area, u is -1 everywhere. */
   rows[0] = area > 0 ? woop_row(cross(ac, normal) / area, triangle.a) : (float4)(0, 0, 0, -1);
   rows[1] = woop_row(cross(normal, ab) / area, triangle.a);
   rows[2] = woop_row(normal, triangle.a);
}

INLINE void
write_triangle(global const struct cwbvh_encoder *encoder, uint leaf, uint place)
{
   const uint number = encoder->tree.leaves[leaf].primitive & GRL_PRIMITIVE_INDEX_BITS;
   const struct triangle t = load_triangle(encoder->vertices, number);
   global float4 *rows = (global float4 *)&encoder->triangles[place];

   if (encoder->numbers) {
      write_woop(rows, t);
      encoder->numbers[place] = number;
   } else {
      rows[0] = (float4)(t.a.x, t.b.x, t.c.x, as_float(number));
      rows[1] = (float4)(t.a.y, t.b.y, t.c.y, as_float(number));
      rows[2] = (float4)(t.a.z, t.b.z, t.c.z, as_float(number));
   }
}

KERNEL(CWBVH_ENCODE_GROUP)
cwbvh_write_level(global const struct cwbvh_encoder *encoder, uint begin, uint end)
{
   const uint index = begin + thread_id() / CWBVH_WIDTH;
   if (thread_id() == 0)
      encoder->counts->depth++;

   /* An empty tree still has a root. */
   uint child = NO_CHILD;
   struct box whole; /* intel_clc cannot read what LLVM 19 makes of "= {0}" */
   whole.lower = whole.upper = 0;
   if (index < end && encoder->tree.summary->leaf_count) {
      child = find_child(encoder, encoder->queue[index]);
      whole = child_box(encoder, encoder->queue[index]);
   }
   const struct box box = child == NO_CHILD ? whole : child_box(encoder, child);
   const uint triangles = triangle_count(encoder, child);
   const bool inner = child != NO_CHILD && !triangles;

   const uint slot =
      choose_slot(0.25f * (box.lower - whole.lower) + 0.25f * (box.upper - whole.upper));
   const uint inner_slots = team_or((uint)inner << slot);
   const uint first_child = team_append(&encoder->counts->nodes, popcount(inner_slots));

   const uint unary = (1u << triangles) - 1;
   const uint all_triangles = team_or(unary << CWBVH_MAX_LEAF_TRIANGLES * slot);
   const uint offset = popcount(all_triangles & ((1u << CWBVH_MAX_LEAF_TRIANGLES * slot) - 1));
   const uint first_triangle = team_append(&encoder->counts->triangles, popcount(all_triangles));
   if (index >= end)
      return;

   global struct cwbvh_node *node = &encoder->nodes[index];
   const struct grid grid = make_grid(whole);
   if (member() == 0) {
      vstore3(grid.origin, 0, node->origin);
      vstore3(convert_uchar3(grid.exponent), 0, node->exponent);
      node->inner_slots = inner_slots;
      node->first_child = first_child;
      node->first_triangle = first_triangle;
   }

   write_planes(node, grid, box, slot);
   if (inner) {
      node->child[slot] = 1 << CWBVH_CHILD_BITS_SHIFT | (CWBVH_FIRST_NODE_BIT + slot);
      encoder->queue[first_child + popcount(inner_slots & ((1u << slot) - 1))] = child;
   } else {
      node->child[slot] = triangles ? unary << CWBVH_CHILD_BITS_SHIFT | offset : 0;
      for (uint i = 0; i < triangles; i++)
         write_triangle(encoder, nth_leaf(encoder, child, i), first_triangle + offset + i);
   }
}
