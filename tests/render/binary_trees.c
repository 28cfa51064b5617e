/* SPDX-License-Identifier: MIT */

#include "binary_trees.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "util/macros.h"

struct grl_box
box_union(struct grl_box a, struct grl_box b)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      a.lower[axis] = MIN2(a.lower[axis], b.lower[axis]);
      a.upper[axis] = MAX2(a.upper[axis], b.upper[axis]);
   }
   return a;
}

double
box_area(struct grl_box box)
{
   const double x = box.upper[0] - box.lower[0], y = box.upper[1] - box.lower[1];
   const double z = box.upper[2] - box.lower[2];
   return x * y + y * z + z * x;
}

struct grl_box
tree_box(const struct tree *tree, uint32_t child)
{
   if (!(child & GRL_LEAF_BIT))
      return tree->boxes[child];

   const struct grl_leaf *leaf = &tree->leaves[child & ~GRL_LEAF_BIT];
   return (struct grl_box){{leaf->lower[0], leaf->lower[1], leaf->lower[2]},
                           {leaf->upper[0], leaf->upper[1], leaf->upper[2]}};
}

uint32_t
tree_leaves(const struct tree *tree, uint32_t child)
{
   return child & GRL_LEAF_BIT ? 1 : tree->nodes[child].leaf_count;
}

uint32_t
tree_add_triangle(struct tree *tree, const float corner[3], float size)
{
   const uint32_t index = tree->summary.leaf_count++;
   const float x = corner[0], y = corner[1], z = corner[2];

   tree->vertices[index][0] = (struct render_vertex){{x, y, z}};
   tree->vertices[index][1] = (struct render_vertex){{x + size, y, z}};
   tree->vertices[index][2] = (struct render_vertex){{x, y + size, z}};
   tree->leaves[index] = (struct grl_leaf){{x, y, z}, {x + size, y + size, z}, index};
   return tree->summary.root = GRL_LEAF_BIT | index;
}

uint32_t
tree_join(struct tree *tree, uint32_t left, uint32_t right)
{
   const uint32_t index = tree->node_count++;

   tree->nodes[index] =
      (struct grl_binary_node){left, right, tree_leaves(tree, left) + tree_leaves(tree, right)};
   tree->boxes[index] = box_union(tree_box(tree, left), tree_box(tree, right));
   return tree->summary.root = index;
}

static void
check(bool succeeded)
{
   if (!succeeded)
      fail_msg("%s", runner_error());
}

static uint64_t
buffer(struct runner *runner, const char *name, uint64_t size_B, const void *data)
{
   struct runner_buffer created;

   check(runner_buffer_create(runner, name, size_B, data, &created));
   if (!data)
      check(runner_fill(runner, created.address, 0xff, size_B));
   return created.address;
}

void
encode(struct runner *runner, const struct tree *tree, struct encoded *encoded)
{
   const uint64_t address = buffer(runner, "binary tree", sizeof(*tree), tree);
   const struct grl_binary_tree binary = {
      address + offsetof(struct tree, summary),
      address + offsetof(struct tree, leaves),
      address + offsetof(struct tree, nodes),
      address + offsetof(struct tree, boxes),
   };
   struct render_cwbvh cwbvh = {0, tree->summary.leaf_count, RENDER_FORMAT_CWBVH};
   const struct render_cwbvh_sizes sizes = render_get_cwbvh_sizes(&cwbvh);
   cwbvh.address = buffer(runner, "CWBVH", sizes.structure_B, NULL);

   struct runner_batch *batch = runner_batch_create(runner, 0);
   render_cmd_encode_cwbvh(runner_batch_commands(batch), &cwbvh, binary,
                           address + offsetof(struct tree, vertices),
                           buffer(runner, "scratch", sizes.scratch_B, NULL));
   check(runner_submit(batch, NULL));

   struct cwbvh_counts *counts = &encoded->counts;
   check(runner_read(runner, cwbvh.address, counts, sizeof(*counts)));

   const uint64_t stacks =
      buffer(runner, "stacks", render_get_tracer_scratch_size(counts->depth), NULL);
   check(runner_fill(runner, stacks, 0, sizeof(struct render_progress)));
   encoded->tracer = render_cwbvh_tracer(&cwbvh, counts->depth, stacks);

   check(runner_read(runner, encoded->tracer.nodes, encoded->nodes,
                     counts->nodes * sizeof(*encoded->nodes)));
   check(runner_read(runner, encoded->tracer.triangles, encoded->triangles,
                     MAX2(counts->triangles, 1) * sizeof(*encoded->triangles)));
}

void
trace(struct runner *runner, const struct render_tracer *tracer, const struct render_ray *rays,
      struct render_hit *hits, uint32_t count)
{
   const uint64_t hits_address = buffer(runner, "hits", count * sizeof(*hits), NULL);
   struct runner_batch *batch = runner_batch_create(runner, 0);

   render_cmd_trace(runner_batch_commands(batch), tracer, RENDER_CLOSEST_HIT,
                    buffer(runner, "rays", count * sizeof(*rays), rays), hits_address, count);
   check(runner_submit(batch, NULL));
   check(runner_read(runner, hits_address, hits, count * sizeof(*hits)));
}
