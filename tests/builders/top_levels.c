/* SPDX-License-Identifier: MIT */

/* What makes a top level cheap to trace: tight boxes of instances, and masks in nodes. */

#include "harness/suite.h"

/* Turned about y, then x, then moved to within reach of the origin. */
static VkTransformMatrixKHR
random_turn(struct gpu *gpu, float reach)
{
   const float a = random_between(gpu, 0, 2 * M_PI), b = random_between(gpu, 0, 2 * M_PI);
   VkTransformMatrixKHR turn = {{{cosf(a), 0, sinf(a)},
                                 {sinf(b) * sinf(a), cosf(b), -sinf(b) * cosf(a)},
                                 {-cosf(b) * sinf(a), sinf(b), cosf(b) * cosf(a)}}};

   for (unsigned axis = 0; axis < 3; axis++)
      turn.matrix[axis][3] = random_between(gpu, -reach, reach);
   return turn;
}

static struct geometry *
heap_of(struct geometry *model)
{
   struct gpu *gpu = model->gpu;
   struct structure *target = build_geometry(model, 0);
   struct geometry *heap = new_geometry(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR);

   memcpy(gpu->random_state, (unsigned short[]){4, 5, 6}, sizeof(gpu->random_state));
   while (heap->count < 1600)
      add_instance(heap, target, random_turn(gpu, 8));
   return heap;
}

/* A build looks into no structure whose header it does not know, and turns just its bounds. */
static double
blocks_with_whole_boxes(struct geometry *heap)
{
   const struct structure *target = instance_at(heap, 0)->target;
   struct grl_header *header = (void *)stored_bytes(target);

   header->magic = 0;
   gpu_write(heap->gpu, target->storage);
   const double blocks =
      blocks_of_aimed_rays(build_untraced(new_structure(heap->gpu, &heap, 1, 0), false), 8, 0xff);
   header->magic = GRL_MAGIC;
   gpu_write(heap->gpu, target->storage);
   return blocks;
}

static void
a_heap_of_turned_instances(struct gpu *gpu)
{
   struct geometry *heap = heap_of(load_bunny(gpu));
   const double with_whole_boxes = blocks_with_whole_boxes(heap);
   struct structure *top = new_structure(gpu, &heap, 1, UPDATABLE);

   for (unsigned updates = 0; updates < 2; updates++) {
      const double blocks = blocks_of_aimed_rays(build_untraced(top, updates), 8, 0xff);
      print_message("%.1f blocks a ray, from %.1f\n", blocks, with_whole_boxes);
      assert_true(blocks <= 0.85 * with_whole_boxes);
   }
}

/* One in 16, which lie together at the given end of the x axis. */
static void
choose_slice(struct geometry *heap, float end)
{
   for (uint32_t i = 0; i < heap->count; i++) {
      VkAccelerationStructureInstanceKHR *vk = &instance_at(heap, i)->vk;
      vk->mask = fabsf(vk->transform.matrix[0][3] - end) < 1 ? 2 : 1;
   }
}

/* Returns the node's mask, and leaves it and those below it full. */
static uint8_t
take_least_masks(struct grl_node *node)
{
   struct grl_node *child = node + node->child_offset_blocks;
   uint8_t below = 0;

   for (unsigned i = 0; i < GRL_NODE_WIDTH && node->child[i]; child += node->child[i++] & 3) {
      if (node->child[i] >> GRL_CHILD_TYPE_SHIFT == GRL_BLOCK_NODE) {
         below |= take_least_masks(child);
      } else {
         below |=
            ((const struct grl_instance *)child)->shader_index_and_mask >> GRL_LEAF_MASK_SHIFT;
      }
   }
   assert_int_equal(node->mask, below);
   node->mask = 0xff;
   return below;
}

static void
masked_rays_pass_whole_nodes(struct gpu *gpu)
{
   struct geometry *heap = heap_of(random_sheet(gpu, CROWD));

   choose_slice(heap, -8);
   struct structure *top = build_geometry(heap, UPDATABLE);
   for (unsigned updates = 0; updates < 2; updates++) {
      const double blocks = blocks_of_aimed_rays(top, 8, 2);
      take_least_masks((void *)(stored_bytes(top) + GRL_ROOT_OFFSET_B));
      const double with_full_masks = blocks_of_aimed_rays(top, 8, 2);

      print_message("%.1f blocks a ray, from %.1f\n", blocks, with_full_masks);
      assert_true(blocks <= 0.5 * with_full_masks);
      choose_slice(heap, 8);
      update(top);
   }
}

/* Hidden when built, they must still have got their places in the tree. */
static void
instances_that_an_update_shows(struct gpu *gpu)
{
   struct geometry *heap = heap_of(random_sheet(gpu, CROWD));
   const double shown = build_geometry(heap, UPDATABLE)->validation.cost;

   for (uint32_t i = 0; i < heap->count; i++)
      instance_at(heap, i)->vk.mask = i % 2;
   struct structure *top = build_geometry(heap, UPDATABLE);
   for (uint32_t i = 0; i < heap->count; i++)
      instance_at(heap, i)->vk.mask = 1;
   update(top);
   assert_true(top->validation.cost < 1.2 * shown);
}

/* Of a top level with one instance, turned by 45 degrees about y and moved along x. */
static struct grl_box
turned_bounds(struct structure *target, float x)
{
   const float c = sqrtf(0.5f);
   struct geometry *one = new_geometry(target->gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR);

   add_instance(one, target, (VkTransformMatrixKHR){{{c, 0, c, x}, {0, 1, 0, 0}, {-c, 0, c, 0}}});
   return build_geometry(one, 0)->validation.header.bounds;
}

static void
a_far_instance_keeps_a_tight_box(struct gpu *gpu)
{
   const struct grl_box box = turned_bounds(build_geometry(random_soup(gpu, CROWD), 0), 1e5f);

   assert_true(box.lower[1] > -0.03f && box.upper[1] < 1.03f);
   assert_true(box.lower[0] > 1e5f - 0.15f && box.upper[0] < 1e5f + 1.6f);
}

static void
inactive_nodes_add_nothing_to_a_box(struct gpu *gpu)
{
   struct geometry *row = new_triangles(gpu);

   while (row->count < 600)
      add_triangle_at(row, row->count / 600.0f, 100, 0, 0.01f);
   struct structure *target = build_geometry(row, UPDATABLE);
   for (uint32_t i = 0; i < 300; i++)
      corner_at(row, i, 0)[0] = NAN;
   update(target);
   assert_true(turned_bounds(target, 0).lower[1] > 99.9f);
}

/* Its planes of 0 are the corner of its node, which here lies far from what is active. */
static void
an_inactive_leaf_adds_nothing_to_a_box(struct gpu *gpu)
{
   struct geometry *three = new_triangles(gpu);

   add_triangle_at(three, 10, 0, 0, 1);
   add_triangle_at(three, 0, 0, 10, 1);
   add_triangle_at(three, NAN, 0, 0, 1);
   assert_true(turned_bounds(build_geometry(three, UPDATABLE), 0).lower[0] > 6);
}

const struct test top_level_tests[] = {
   TEST(a_heap_of_turned_instances, EACH_BUILDER),
   TEST(masked_rays_pass_whole_nodes, EACH_BUILDER),
   TEST(instances_that_an_update_shows, EACH_BUILDER),
   TEST(a_far_instance_keeps_a_tight_box, ONCE),
   TEST(inactive_nodes_add_nothing_to_a_box, ONCE),
   TEST(an_inactive_leaf_adds_nothing_to_a_box, ONCE),
   {0},
};
