/* SPDX-License-Identifier: MIT */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "util/bitscan.h"

#include "binary_trees.h"

static struct tree tree;
static struct encoded encoded;
static unsigned short seed[3];

static int
open_device(void **runner)
{
   memset(&tree, 0, sizeof(tree));
   memset(seed, 0, sizeof(seed));
   *runner = runner_open(&(struct runner_options){.device = getenv("GRL_TEST_DEVICE")});
   return !*runner;
}

static int
close_device(void **runner)
{
   runner_close(*runner);
   return 0;
}

/* Lopsided at random, with each side in a random part of its parent's cube. */
static uint32_t
add_random(uint32_t leaves, const float corner[3], float size)
{
   if (leaves == 1)
      return tree_add_triangle(&tree, corner, size);

   const uint32_t on_left = 1 + nrand48(seed) % (leaves - 1);
   uint32_t children[2];
   for (unsigned side = 0; side < 2; side++) {
      const float inner_size = size * (0.3 + 0.7 * erand48(seed));
      float inner[3];
      for (unsigned axis = 0; axis < 3; axis++)
         inner[axis] = corner[axis] + (size - inner_size) * erand48(seed);
      children[side] = add_random(side ? leaves - on_left : on_left, inner, inner_size);
   }
   return tree_join(&tree, children[0], children[1]);
}

struct subtree {
   struct grl_box box;
   double cost;
   uint32_t triangles, depth;
};

static const struct subtree no_subtree = {
   {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};

static struct subtree
read_leaf(uint32_t first, uint32_t count, bool *seen)
{
   struct subtree leaf = no_subtree;

   for (uint32_t i = first; i < first + count; i++) {
      uint32_t number;
      memcpy(&number, &encoded.triangles[i].rows[0][3], sizeof(number));
      assert_in_range(number, 0, tree.summary.leaf_count - 1);
      assert_false(seen[number]);
      seen[number] = true;
      leaf.box = box_union(leaf.box, tree_box(&tree, GRL_LEAF_BIT | number));
   }
   leaf.triangles = count;
   leaf.cost = box_area(leaf.box) * count * CWBVH_TRIANGLE_COST;
   return leaf;
}

/* They enclose the box, with at most two cells to spare. */
static void
check_planes(const struct cwbvh_node *node, unsigned slot, struct grl_box box)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      const double cell = ldexp(1, node->exponent[axis] - 127), spare = 2 * cell + 1e-5;
      const double lower = node->origin[axis] + cell * node->planes[axis][0][slot];
      const double upper = node->origin[axis] + cell * node->planes[axis][1][slot];
      assert_true(lower <= box.lower[axis] && lower >= box.lower[axis] - spare);
      assert_true(upper >= box.upper[axis] && upper <= box.upper[axis] + spare);
   }
}

static struct subtree
read_node(uint32_t index, bool *seen)
{
   assert_in_range(index, 0, encoded.counts.nodes - 1);
   const struct cwbvh_node *node = &encoded.nodes[index];
   struct subtree all = no_subtree;
   uint32_t next_child = node->first_child;

   for (unsigned slot = 0; slot < CWBVH_WIDTH; slot++) {
      const uint32_t byte = node->child[slot];
      if (!byte)
         continue;

      const struct subtree child =
         node->inner_slots & 1 << slot
            ? read_node(next_child++, seen)
            : read_leaf(node->first_triangle + byte % 32, util_bitcount(byte / 32), seen);
      check_planes(node, slot, child.box);
      all = (struct subtree){box_union(all.box, child.box), all.cost + child.cost,
                             all.triangles + child.triangles, MAX2(all.depth, child.depth)};
   }
   all.cost += box_area(all.box);
   all.depth++;
   return all;
}

static struct subtree
encode_and_check(struct runner *runner)
{
   bool seen[MAX_LEAVES] = {0};

   encode(runner, &tree, &encoded);
   const struct subtree root = read_node(0, seen);
   assert_int_equal(root.triangles, tree.summary.leaf_count);
   assert_int_equal(root.depth, encoded.counts.depth);
   return root;
}

static double least_costs[MAX_LEAVES];

static double
leaf_cost(uint32_t child)
{
   const uint32_t count = tree_leaves(&tree, child);
   return count > CWBVH_MAX_LEAF_TRIANGLES
             ? INFINITY
             : box_area(tree_box(&tree, child)) * count * CWBVH_TRIANGLE_COST;
}

/* Tries every cut: the last open subtree either takes a slot, or gives way to its children. */
static double
cheapest_cut(const uint32_t *open, unsigned count, unsigned slots)
{
   if (count == 0 || count > slots)
      return count ? INFINITY : 0;

   const uint32_t last = open[count - 1];
   const double others = cheapest_cut(open, count - 1, slots - 1);
   if (last & GRL_LEAF_BIT)
      return others + leaf_cost(last);

   uint32_t opened[CWBVH_WIDTH + 1];
   memcpy(opened, open, count * sizeof(*open));
   opened[count - 1] = tree.nodes[last].left;
   opened[count] = tree.nodes[last].right;
   return fmin(others + fmin(leaf_cost(last), least_costs[last]),
               cheapest_cut(opened, count + 1, slots));
}

static void
collapse_is_the_cheapest_of_all(void **runner)
{
   static const uint32_t sizes[] = {2, 3, 4, 8, 9, 10, 24, 25, 65, 300, 1000};

   for (unsigned i = 0; i < ARRAY_SIZE(sizes); i++) {
      memset(&tree, 0, sizeof(tree));
      const uint32_t root = add_random(sizes[i], (float[]){-1, 0, 1}, 2);

      for (uint32_t n = 0; n < tree.node_count; n++) {
         const uint32_t children[] = {tree.nodes[n].left, tree.nodes[n].right};
         least_costs[n] = box_area(tree.boxes[n]) + cheapest_cut(children, 2, CWBVH_WIDTH);
      }
      assert_float_equal(encode_and_check(*runner).cost / least_costs[root], 1, 1e-5);
   }
}

static void
no_leaf_and_one_leaf_have_a_root(void **runner)
{
   encode_and_check(*runner);
   tree_add_triangle(&tree, (float[]){1, 2, 3}, 1);
   assert_int_equal(encode_and_check(*runner).depth, 1);
}

static void
slots_follow_octants(void **runner)
{
   static const unsigned octants[CWBVH_WIDTH] = {5, 0, 3, 6, 1, 7, 4, 2};

   for (unsigned i = 0; i < CWBVH_WIDTH; i++) {
      const uint32_t others = tree.summary.root;
      const float corner[3] = {octants[i] & 1 ? 9 : 0, octants[i] & 2 ? 7 : 0,
                               octants[i] & 4 ? 5 : 0};
      const uint32_t leaf = tree_add_triangle(&tree, corner, 1);
      if (i)
         tree_join(&tree, others, leaf);
   }

   encode_and_check(*runner);
   for (unsigned slot = 0; slot < CWBVH_WIDTH; slot++) {
      for (unsigned axis = 0; axis < 3; axis++)
         assert_int_equal(encoded.nodes[0].planes[axis][0][slot] > 64, (slot >> axis) & 1);
   }
}

/* A spine 1,500 nodes long with a rib of four triangles at each. Rays along it
 * enter every box, and hit only the last triangle, so each level stacks its ribs.
 */
static void
the_deepest_tree_overflows_no_stack(void **runner)
{
   enum {
      RIBS = MAX_LEAVES / 4,
      RAYS = 70
   };
   uint32_t spine = 0;

   for (uint32_t i = 0; i < RIBS; i++) {
      uint32_t rib = tree_add_triangle(&tree, (float[]){0, 0, 4 * i}, 1);
      for (unsigned j = 1; j < 4; j++) {
         const float size = i == RIBS - 1 && j == 3 ? 2 : 1;
         rib = tree_join(&tree, rib, tree_add_triangle(&tree, (float[]){0, 0, 4 * i + j}, size));
      }
      spine = i ? tree_join(&tree, spine, rib) : rib;
   }
   assert_in_range(encode_and_check(*runner).depth, RIBS / CWBVH_WIDTH, RIBS);

   /* Odd rays hit every triangle, and so the first. */
   struct render_ray rays[RAYS];
   struct render_hit hits[RAYS];
   for (unsigned i = 0; i < RAYS; i++)
      rays[i] = (struct render_ray){{0.25f, i % 2 ? 0.25f : 0.9f, -1}, 0, {0, 0, 1}, INFINITY};

   trace(*runner, &encoded.tracer, rays, hits, RAYS);
   for (unsigned i = 0; i < RAYS; i++)
      assert_int_equal(hits[i].triangle, i % 2 ? 0 : MAX_LEAVES - 1);
}

static void
scheduling_changes_no_hit(void **runner)
{
   enum {
      RAYS = 1000
   };
   static const uint32_t fetch_and_postpone[][2] = {{1, 0}, {1, 100}, {16, 30}, {UINT32_MAX, 60}};
   static struct render_ray rays[RAYS];
   static struct render_hit plain[RAYS], hits[RAYS];

   add_random(2000, (float[]){0, 0, 0}, 1);
   encode_and_check(*runner);
   for (unsigned i = 0; i < RAYS; i++) {
      const float *aim = tree.vertices[i][0].position;
      rays[i] = (struct render_ray){{erand48(seed), erand48(seed), i % 3}, 0, {0}, INFINITY};
      for (unsigned axis = 0; axis < 3; axis++)
         rays[i].direction[axis] = aim[axis] - rays[i].origin[axis];
   }

   struct render_tracer tracer = encoded.tracer;
   tracer.fetch_after_steps = UINT32_MAX;
   tracer.postpone_below_percent = 0;
   trace(*runner, &tracer, rays, plain, RAYS);

   unsigned hit_count = 0;
   for (unsigned i = 0; i < RAYS; i++)
      hit_count += plain[i].triangle != RENDER_MISS;
   assert_in_range(hit_count, RAYS / 4, RAYS - 1);

   /* So few threads that each takes many rays. */
   tracer.max_groups = 2;
   for (unsigned i = 0; i < ARRAY_SIZE(fetch_and_postpone); i++) {
      tracer.fetch_after_steps = fetch_and_postpone[i][0];
      tracer.postpone_below_percent = fetch_and_postpone[i][1];
      trace(*runner, &tracer, rays, hits, RAYS);
      assert_memory_equal(hits, plain, sizeof(hits));
   }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(no_leaf_and_one_leaf_have_a_root),
      TEST(collapse_is_the_cheapest_of_all),
      TEST(slots_follow_octants),
      TEST(the_deepest_tree_overflows_no_stack),
      TEST(scheduling_changes_no_hit),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
