/* SPDX-License-Identifier: MIT */

#include "harness/suite.h"

static const uint32_t small_and_large[] = {12, CROWD};

static struct geometry *
instances_of_all_kinds(struct gpu *gpu, uint32_t count)
{
   struct structure *const targets[] = {
      build_geometry(random_soup(gpu, 1), 0),
      build_geometry(random_sheet(gpu, 20), UPDATABLE),
      build_geometry(random_aabbs(gpu, 7), 0),
   };
   return random_instances(gpu, count, targets, ARRAY_SIZE(targets));
}

static void
arrays_and_pointers(struct gpu *gpu)
{
   const uint32_t counts[] = {1, 6, 7, 17, 100, CROWD};

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct geometry *instances = instances_of_all_kinds(gpu, counts[i]);

      instances->pointers = (i + gpu->seed) % 2;
      instances->primitive_offset_B = 16 * i;
      compare_hits(build_geometry(instances, 0), EMBREE, 200);
      gpu_reset(gpu);
   }
}

static void
no_instances_at_a_null_address(struct gpu *gpu)
{
   for (unsigned pointers = 0; pointers < 2; pointers++) {
      struct geometry *none = new_geometry(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR);

      none->pointers = pointers;
      struct structure *structure = build_geometry(none, UPDATABLE);
      assert_int_equal(structure->vk->geometry.instances.data.deviceAddress, 0);
      update(structure);
      move_by_serializing(structure);
   }
}

static void
null_references(struct gpu *gpu)
{
   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct geometry *instances = instances_of_all_kinds(gpu, small_and_large[i]);

      for (uint32_t j = 0; j < instances->count; j += 3)
         instance_at(instances, j)->target = NULL;
      move_by_serializing(build_geometry(instances, 0));

      for (uint32_t j = 0; j < instances->count; j++)
         instance_at(instances, j)->target = NULL;
      build_geometry(instances, 0);
   }
}

static void
singular_matrices(struct gpu *gpu)
{
   const VkTransformMatrixKHR matrices[] = {
      {{{1, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 1, 0}}},        {{{0}}},
      {{{1, 2, 3, 0}, {2, 4, 6, 0}, {0, 0, 1, 0}}},        translation(0, NAN, 0),
      {{{INFINITY, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct geometry *instances = instances_of_all_kinds(gpu, small_and_large[i]);

      for (unsigned j = 0; j < ARRAY_SIZE(matrices); j++)
         instance_at(instances, 2 * j)->vk.transform = matrices[j];
      build_geometry(instances, 0);

      /* An update makes them ordinary, and another singular again. */
      struct structure *structure = build_geometry(instances, UPDATABLE);
      deform(instances);
      update(structure);
      instance_at(instances, 1)->vk.transform = matrices[0];
      update(structure);
   }
}

/* The determinants of these underflow and overflow in single precision. */
static void
tiny_and_huge_scales(struct gpu *gpu)
{
   const float scales[] = {1e-4f, 1e-16f, 1e16f};
   struct structure *target = build_geometry(random_soup(gpu, 5), 0);

   for (unsigned i = 0; i < ARRAY_SIZE(scales); i++) {
      struct geometry *instances = random_instances(gpu, 3, &target, 1);

      for (unsigned j = 0; j < 12 * instances->count; j++)
         instance_at(instances, j / 12)->vk.transform.matrix[j / 4 % 3][j % 4] *= scales[i];
      build_geometry(instances, 0);
   }
}

static void
update_changes_every_field(struct gpu *gpu)
{
   for (unsigned i = 0; i < ARRAY_SIZE(small_and_large); i++) {
      struct geometry *before = instances_of_all_kinds(gpu, small_and_large[i]);

      for (uint32_t j = 0; j < before->count; j++)
         instance_at(before, j)->vk.mask = j % 2;

      struct structure *structure = build_geometry(before, UPDATABLE);
      structure->geometries[0] = instances_of_all_kinds(gpu, before->count);
      structure->geometries[0]->pointers = true;
      update(structure);
   }
}

static void
update_follows_a_deformed_target(struct gpu *gpu)
{
   struct structure *target = build_geometry(random_sheet(gpu, 30), UPDATABLE);
   struct structure *structure = build_geometry(random_instances(gpu, 20, &target, 1), UPDATABLE);

   deform_all(target);
   update(target);
   update(structure);
}

static void
bottom_and_top_in_one_batch(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, CROWD);
   struct structure *bottom = new_structure(gpu, &sheet, 1, 0);
   struct geometry *instances = random_instances(gpu, 10, &bottom, 1);
   struct structure *top = new_structure(gpu, &instances, 1, 0);
   const struct grl_build first = prepare_build(bottom), second = prepare_build(top);

   record_builds(gpu, &first, 1);
   runner_batch_barrier(gpu->batch);
   record_builds(gpu, &second, 1);
   gpu_run(gpu);
   check(bottom);
   check(top);
}

const struct test instance_tests[] = {
   TEST(arrays_and_pointers, EVERY_SEED),
   TEST(no_instances_at_a_null_address, EVERY_SEED),
   TEST(null_references, EVERY_SEED),
   TEST(singular_matrices, EVERY_SEED),
   TEST(tiny_and_huge_scales, ONCE),
   TEST(update_changes_every_field, EVERY_SEED),
   TEST(update_follows_a_deformed_target, ONCE),
   TEST(bottom_and_top_in_one_batch, EVERY_SEED),
   {0},
};
