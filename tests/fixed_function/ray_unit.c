/* SPDX-License-Identifier: MIT */

/* The ray unit, on trees that Mesa's genxml packs. */

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "fake_thread.h"
#include "units/rt/rt_intersect.h"
#include "units/rt/rt_traverse.h"

#define __gen_address_type                              uint64_t
#define __gen_user_data                                 void
#define __gen_combine_address(data, at, address, delta) ((address) + (delta))
#include "genxml/gen125_rt_pack.h"

/* A top-level node, one instance, and the bottom level from there on. */
enum {
   TOP,
   INSTANCE,
   ROOT = INSTANCE + 2,
   BLOCKS = ROOT + RT_MAX_DEPTH + 2
};

static alignas(RT_BLOCK_B) uint32_t blocks[BLOCKS][RT_BLOCK_B / 4];
static struct rt_state stack;

/* Its children follow it. Each has the unit square as its box, at z = 1 + its index. */
static void
put_node(unsigned block, unsigned type, unsigned children, unsigned mask)
{
   struct GFX125_RT_BVH_INTERNAL_NODE node = {
      .ChildOffset = 1,
      .NodeType = type,
      .ChildBoundsExponentX = 8,
      .ChildBoundsExponentY = 8,
      .ChildBoundsExponentZ = 8,
      .NodeRayMask = mask,
   };
   for (unsigned i = 0; i < RT_CHILDREN; i++) {
      node.ChildSize[i] = type != NODE_TYPE_PROCEDURAL;
      node.StartPrimitive[i] = type == NODE_TYPE_PROCEDURAL ? 2 * i : 0;
      node.ChildLowerXBound[i] = i < children ? 0 : 0x80;
      node.ChildUpperXBound[i] = node.ChildUpperYBound[i] = 1;
      node.ChildLowerZBound[i] = node.ChildUpperZBound[i] = 1 + i;
   }
   GFX125_RT_BVH_INTERNAL_NODE_pack(NULL, blocks[block], &node);
}

/* The unit square; its second triangle is the one where x + y > 1. */
static void
put_quad(unsigned block, float z, unsigned mask, bool opaque)
{
   const struct GFX125_RT_BVH_QUAD_LEAF quad = {
      .LeafDescriptor = {.GeometryRayMask = mask, .GeometryFlags = opaque},
      .PrimitiveIndex1Delta = 5,
      .j0 = 3,
      .j1 = 2,
      .j2 = 1,
      .LastQuad = true,
      .QuadVertex = {{0, 0, z}, {1, 0, z}, {0, 1, z}, {1, 1, z}},
   };
   GFX125_RT_BVH_QUAD_LEAF_pack(NULL, blocks[block], &quad);
}

static void
put_top(unsigned instance_mask)
{
   const struct GFX125_RT_BVH_INSTANCE_LEAF instance = {
      .GeometryRayMask = instance_mask,
      .StartNodeAddress = (uintptr_t)blocks[ROOT],
      .WorldToObjectm00 = 1,
      .WorldToObjectm11 = 1,
      .WorldToObjectm22 = 1,
   };
   put_node(TOP, NODE_TYPE_INSTANCE, 1, 0xff);
   GFX125_RT_BVH_INSTANCE_LEAF_pack(NULL, blocks[INSTANCE], &instance);
}

static bool
go_on(enum rt_control control)
{
   return rt_traverse(&fake, &rt_codec_48_bit, &(struct rt_globals){.accept_equal_t = true}, &stack,
                      control);
}

/* Along z, through the second triangle of every quad. */
static bool
trace(unsigned mask)
{
   fake.counters = (struct sim_counters){0};
   stack.ray[0] = (struct rt_ray){
      {0.75f, 0.5f, 0}, {0, 0, 1}, .t_max = 100, .root = (uintptr_t)blocks[TOP], .mask = mask};
   return go_on(RT_INITIAL);
}

static void
put_squares(unsigned count, bool opaque)
{
   put_top(0xff);
   put_node(ROOT, NODE_TYPE_QUAD, count, 0xff);
   for (unsigned i = 0; i < count; i++)
      put_quad(ROOT + 1 + i, 1.0f + (float)i, 0xff, opaque);
}

static void
nearest_hit_ends_the_walk(UNUSED void **state)
{
   put_squares(6, true);
   assert_false(trace(0xff));

   const struct rt_hit hit = stack.committed;
   assert_true(hit.valid && hit.t == 1 && hit.u == 0.25f && hit.v == 0.5f && !hit.front_face);
   assert_int_equal(hit.index_delta, 5);
   assert_int_equal(hit.leaf, (uintptr_t)blocks[ROOT + 1]);
   assert_int_equal(fake.counters.ray_blocks, 4);
}

static void
each_mask_hides_what_is_below_it(UNUSED void **state)
{
   put_top(~1u & 0xff);
   put_node(ROOT, NODE_TYPE_QUAD, 1, ~2u & 0xff);
   put_quad(ROOT + 1, 1, ~4u & 0xff, true);

   for (unsigned bit = 0; bit < 4; bit++) {
      trace(1 << bit);
      assert_int_equal(stack.committed.valid, bit == 3);
   }
}

static void
candidates_come_once_until_one_is_committed(UNUSED void **state)
{
   put_squares(6, false);
   assert_true(trace(0xff));
   for (unsigned z = 1; z < 4; z++) {
      assert_true(stack.potential.t == (float)z);
      assert_true(go_on(RT_CONTINUE));
   }
   assert_false(go_on(RT_COMMIT));
   assert_true(stack.committed.valid && stack.committed.t == 4);
}

static void
children_share_a_procedural_leaf(UNUSED void **state)
{
   /* The children start at slots 0, 2 and 4; the second ends at once, the third after empty slots.
    */
   const struct GFX125_RT_BVH_PROCEDURAL_LEAF leaf = {
      .LeafDescriptor.GeometryRayMask = 0xff,
      .NumPrimitives = 6,
      .LastPrimitive = 1 << 1 | 1 << 2 | 1 << 12,
   };
   put_top(0xff);
   put_node(ROOT, NODE_TYPE_PROCEDURAL, 3, 0xff);
   GFX125_RT_BVH_PROCEDURAL_LEAF_pack(NULL, blocks[ROOT + 1], &leaf);

   unsigned slots = 0;
   for (bool more = trace(0xff); more; more = go_on(RT_CONTINUE))
      slots = slots << 4 | (stack.potential.slot + 1);
   assert_int_equal(slots, 0x12356);
}

static void
put_chain(unsigned depth)
{
   put_top(0xff);
   for (unsigned i = 0; i < depth; i++)
      put_node(ROOT + i, i + 1 < depth ? NODE_TYPE_INTERNAL : NODE_TYPE_QUAD, 1, 0xff);
   put_quad(ROOT + depth, 1, 0xff, true);
}

static void
too_deep_a_tree_is_a_fault(UNUSED void **state)
{
   put_chain(RT_MAX_DEPTH);
   trace(0xff);
   assert_true(stack.committed.valid);

   put_chain(RT_MAX_DEPTH + 1);
   assert_faults(trace(0xff), "deeper than 29 levels");
}

/* Odd rounds use small whole numbers, so that rays meet edges and the hub exactly. */
static float
coordinate(double value, unsigned round)
{
   return round % 2 ? (float)rint(value * 8) : (float)value;
}

static void
a_fan_is_hit_exactly_once(UNUSED void **state)
{
   enum {
      SPOKES = 8
   };
   srand48(1);

   for (unsigned round = 0; round < 2000; round++) {
      const float hub[3] = {0, 0, coordinate(drand48() / 4, round)};
      float rim[SPOKES][3];
      for (unsigned i = 0; i < SPOKES; i++) {
         const double angle = 2 * M_PI * (i + drand48() / 2) / SPOKES;
         rim[i][0] = coordinate(cos(angle), round);
         rim[i][1] = coordinate(sin(angle), round);
         rim[i][2] = coordinate(drand48() / 4, round);
      }

      const float along = (float)(round / 2 % 3) / 4;
      const float *spoke = rim[lrand48() % SPOKES];
      struct rt_ray ray;
      for (unsigned a = 0; a < 3; a++) {
         ray.direction[a] = coordinate(a == 2 ? 2 : drand48() - 0.5, round);
         ray.origin[a] = hub[a] + along * (spoke[a] - hub[a]) - ray.direction[a];
      }

      unsigned hits = 0;
      for (unsigned i = 0; i < SPOKES; i++) {
         struct rt_triangle_hit hit;
         hits += rt_intersect_triangle(&ray, (const float *[]){hub, rim[i], rim[(i + 1) % SPOKES]},
                                       &hit);
      }
      assert_int_equal(hits, 1);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(nearest_hit_ends_the_walk),
      cmocka_unit_test(each_mask_hides_what_is_below_it),
      cmocka_unit_test(candidates_come_once_until_one_is_committed),
      cmocka_unit_test(children_share_a_procedural_leaf),
      cmocka_unit_test(too_deep_a_tree_is_a_fault),
      cmocka_unit_test(a_fan_is_hit_exactly_once),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
