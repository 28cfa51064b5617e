/* SPDX-License-Identifier: MIT */

/* The plan and the collapse, on binary trees that no builder would make. */

#include "grl_stages.h"
#include "harness/suite.h"

/* How many of so many leaves go to the left child. */
typedef uint32_t (*tree_shape)(struct gpu *gpu, uint32_t leaves);

/* A tree in the host's copies of a build's buffers. */
struct tree {
   struct gpu *gpu;
   struct grl_progress *progress;
   struct grl_leaf *leaves;
   struct grl_binary_node *nodes;
   struct grl_box *boxes;
   struct grl_ready_nodes *ready;
   double *least_costs; /* by node; 0 until known */
};

static uint32_t
balanced(UNUSED struct gpu *gpu, uint32_t leaves)
{
   return leaves / 2;
}

static uint32_t
chain(UNUSED struct gpu *gpu, uint32_t leaves)
{
   return leaves - 1;
}

static uint32_t
zigzag(UNUSED struct gpu *gpu, uint32_t leaves)
{
   return leaves % 2 ? 1 : leaves - 1;
}

static uint32_t
uneven(struct gpu *gpu, uint32_t leaves)
{
   return 1 + random_below(gpu, leaves - 1);
}

/* A node is numbered by the first leaf of its right child. */
static uint32_t
open_subtree(struct tree *tree, tree_shape shape, uint32_t first, uint32_t count, uint32_t parent)
{
   if (count == 1)
      return GRL_LEAF_BIT | first;

   const uint32_t on_left = shape(tree->gpu, count), node = first + on_left;
   const struct grl_open_node open = {
      .left = open_subtree(tree, shape, first, on_left, node),
      .right = open_subtree(tree, shape, node, count - on_left, node),
      .open_children = (on_left > 1) + (count - on_left > 1),
      .parent = parent,
   };
   memcpy(&tree->nodes[node], &open, sizeof(open));
   if (open.open_children == 0)
      (&tree->ready->nodes[0])[tree->ready->count++] = node;
   return node;
}

static struct tree
collapse_tree(struct structure *structure, tree_shape shape)
{
   struct gpu *gpu = structure->gpu;
   const struct grl_build build = prepare_build(structure);
   struct grl_item item = {.build = &build};
   assert_int_equal(grl_get_shape(build.info, build.ranges, NULL, &item.shape), GRL_SUCCESS);

   const struct grl_layout layout = grl_get_layout(&item.shape);
   const uint32_t count = item.shape.max_primitives;
   uint8_t *scratch = structure->scratch->data;
   struct tree tree = {
      .gpu = gpu,
      .progress = (void *)scratch,
      .leaves = (void *)(scratch + layout.leaves_B),
      .nodes = (void *)(scratch + layout.nodes_B),
      .boxes = (void *)(scratch + layout.node_boxes_B),
      .ready = (void *)(stored_bytes(structure) + layout.builder_items_B),
      .least_costs = rzalloc_array(gpu, double, count),
   };
   tree.progress->detail_width = 1;
   tree.ready->count = 0;
   open_subtree(&tree, shape, 0, count, GRL_NO_PARENT);
   gpu_write(gpu, structure->scratch);
   gpu_write(gpu, structure->storage);

   const struct grl_run run = grl_describe_run(gpu_commands(gpu), &item, 1);
   grl_stage_leaves(&run);
   grl_stage_plan(&run, (struct grl_jobs){0, 1}, tree.ready->count);
   grl_stage_collapse(&run);
   grl_stage_finish(&run);
   gpu_run(gpu);
   check(structure);
   return tree;
}

static double
node_area(const struct tree *tree, uint32_t node)
{
   const struct grl_box *box = &tree->boxes[node];
   const double x = box->upper[0] - box->lower[0], y = box->upper[1] - box->lower[1],
                z = box->upper[2] - box->lower[2];
   return x * y + y * z + z * x;
}

static double least_cost(struct tree *tree, uint32_t child);

/* Tries every way to open the children until there are six. */
static double
least_cost_of_six(struct tree *tree, const uint32_t *children, unsigned count)
{
   double cost = count == GRL_NODE_WIDTH ? 0 : INFINITY;

   for (unsigned i = 0; i < count; i++) {
      if (count == GRL_NODE_WIDTH) {
         cost += least_cost(tree, children[i]);
      } else if (!(children[i] & GRL_LEAF_BIT)) {
         uint32_t more[GRL_NODE_WIDTH];
         memcpy(more, children, count * sizeof(*more));
         more[i] = tree->nodes[children[i]].left;
         more[count] = tree->nodes[children[i]].right;
         cost = fmin(cost, least_cost_of_six(tree, more, count + 1));
      }
   }
   return cost;
}

/* The least sum of wide nodes' areas, if each has six children or only leaves. */
static double
least_cost(struct tree *tree, uint32_t child)
{
   if (child & GRL_LEAF_BIT)
      return 0;
   if (tree->least_costs[child] == 0) {
      const bool only_leaves = tree->nodes[child].leaf_count <= GRL_NODE_WIDTH;
      tree->least_costs[child] =
         node_area(tree, child) + (only_leaves ? 0 : least_cost_of_six(tree, &child, 1));
   }
   return tree->least_costs[child];
}

static double
planned_cost(const struct tree *tree, uint32_t child, unsigned slots)
{
   if (child & GRL_LEAF_BIT)
      return 0;

   const struct grl_binary_node *node = &tree->nodes[child];
   if (slots == 1)
      return node_area(tree, child) + planned_cost(tree, child, MIN2(node->leaf_count, 6));

   const unsigned on_left = node->plan >> 3 * slots & 7;
   assert_in_range(on_left, 1, slots - 1);
   return planned_cost(tree, node->left, on_left) +
          planned_cost(tree, node->right, slots - on_left);
}

static void
plans_are_the_cheapest(struct gpu *gpu)
{
   const tree_shape shapes[] = {balanced, uneven, uneven, zigzag};

   for (unsigned i = 0; i < ARRAY_SIZE(shapes); i++) {
      struct geometry *soup = random_soup(gpu, 2 + random_below(gpu, i < 3 ? 600 : 60));
      struct structure *structure = new_structure(gpu, &soup, 1, i % 2 ? UPDATABLE : 0);
      struct tree tree = collapse_tree(structure, shapes[i]);
      const uint32_t root = tree.progress->tree.root;

      assert_int_equal(tree.nodes[root].leaf_count, soup->count);
      const double least = least_cost(&tree, root);
      assert_float_equal(planned_cost(&tree, root, 1), least, 1e-5 * least);
   }
}

/* Planned as they are, these would be hundreds of levels deep. */
static void
any_tree_fits_the_depth_limit(struct gpu *gpu)
{
   const tree_shape shapes[] = {chain, zigzag};

   for (unsigned i = 0; i < ARRAY_SIZE(shapes); i++) {
      struct geometry *soup = random_soup(gpu, i ? CROWD : 2 * GRL_TIER_0_LEAVES);
      struct structure *structure = new_structure(gpu, &soup, 1, UPDATABLE);

      collapse_tree(structure, shapes[i]);
      assert_in_range(structure->validation.depth, GRL_MAX_DEPTH - 4, GRL_MAX_DEPTH);
      update(structure);
   }
}

const struct test stage_tests[] = {
   TEST(plans_are_the_cheapest, ONE_BUILDER),
   TEST(any_tree_fits_the_depth_limit, ONCE),
   {0},
};
