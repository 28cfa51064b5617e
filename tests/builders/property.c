/* SPDX-License-Identifier: MIT */

/* Random scenes under random sequences of operations. Each operation validates
 * its result and compares it with brute force; Embree is asked too.
 */

#include "harness/suite.h"

#define SCENES  16
#define STEPS   8
#define TARGETS 3

static bool
one_in(struct gpu *gpu, uint32_t count)
{
   return random_below(gpu, count) == 0;
}

/* Spread evenly over the orders of magnitude. */
static uint32_t
random_count(struct gpu *gpu, uint32_t limit)
{
   return (uint32_t)powf((float)limit, random_between(gpu, -0.05f, 1));
}

static struct geometry *
random_triangles(struct gpu *gpu, uint32_t count)
{
   const VkIndexType index_types[] = {VK_INDEX_TYPE_UINT32, VK_INDEX_TYPE_UINT16,
                                      VK_INDEX_TYPE_NONE_KHR};
   struct geometry *geometry = one_in(gpu, 3) ? random_soup(gpu, count) : random_sheet(gpu, count);

   if (one_in(gpu, 2))
      geometry->format = vertex_format(random_below(gpu, VERTEX_FORMAT_COUNT));
   else if (count && one_in(gpu, 2))
      corner_at(geometry, random_below(gpu, count), random_below(gpu, 3))[0] = NAN;

   const unsigned alignment_B = vertex_alignment_B(geometry->format);
   geometry->index_type = index_types[random_below(gpu, 3)];
   geometry->stride_B = vertex_size_B(geometry->format) + alignment_B * random_below(gpu, 4);
   geometry->address_offset_B = alignment_B * random_below(gpu, 4);
   geometry->primitive_offset_B = 4 * random_below(gpu, 4);
   geometry->first_vertex = random_below(gpu, 4);

   if (one_in(gpu, 3)) {
      const VkTransformMatrixKHR transform = random_transform(gpu, 2);
      geometry->transform = ralloc_memdup(gpu, &transform, sizeof(transform));
      geometry->transform_offset_B = 16 * random_below(gpu, 4);
   }
   return geometry;
}

static struct structure *
build_with_random_flags(struct gpu *gpu, struct geometry *const *geometries, uint32_t count)
{
   const VkBuildAccelerationStructureFlagsKHR flags =
      (one_in(gpu, 4) ? 0 : UPDATABLE) | (one_in(gpu, 4) ? DATA_ACCESS : 0) |
      (one_in(gpu, 4) ? VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR : 0) |
      VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR;
   struct structure *structure = new_structure(gpu, geometries, count, flags);

   structure->indirect = one_in(gpu, 4);
   for (uint32_t i = 0; i < count; i++)
      structure->max_counts[i] += one_in(gpu, 3) ? random_count(gpu, 1000) : 0;
   return build(structure);
}

static struct structure *
random_bottom_level(struct gpu *gpu, uint32_t limit)
{
   struct geometry *geometries[4];
   const uint32_t count = 1 + random_below(gpu, ARRAY_SIZE(geometries));
   const bool boxes = one_in(gpu, 4);

   for (uint32_t i = 0; i < count; i++) {
      const uint32_t size = random_count(gpu, limit);

      geometries[i] = boxes ? random_aabbs(gpu, size) : random_triangles(gpu, size);
      geometries[i]->flags = random_below(gpu, 4);
   }
   return build_with_random_flags(gpu, geometries, count);
}

static void
rebuild(struct structure *structure)
{
   structure->address = 0;
   build(structure);
}

static void
random_step(struct structure *structure)
{
   const bool updatable = structure->info.flags & UPDATABLE;
   const unsigned choice = random_below(structure->gpu, updatable ? 7 : 4);

   if (choice >= 3)
      deform_all(structure);

   if (choice == 0)
      move_by_copy(structure, GRL_QUERY_COMPACTED_SIZE);
   else if (choice == 1)
      move_by_copy(structure, GRL_QUERY_CURRENT_SIZE);
   else if (choice == 2)
      move_by_serializing(structure);
   else if (choice == 3)
      rebuild(structure);
   else if (choice == 4)
      update_elsewhere(structure);
   else
      update(structure);

   compare_hits(structure, EMBREE, 100);
}

static void
bottom_level_sequences(struct gpu *gpu)
{
   for (unsigned scene = 0; scene < SCENES; scene++) {
      struct structure *structure = random_bottom_level(gpu, 2500);

      for (unsigned step = 0; step < STEPS; step++)
         random_step(structure);
      gpu_reset(gpu);
   }
}

static void
two_level_sequences(struct gpu *gpu)
{
   for (unsigned scene = 0; scene < SCENES / 2; scene++) {
      struct structure *targets[TARGETS + 1] = {NULL};

      for (unsigned i = 0; i < TARGETS; i++)
         targets[i] = random_bottom_level(gpu, 12);

      struct geometry *instances =
         random_instances(gpu, random_count(gpu, 1500), targets, ARRAY_SIZE(targets));
      instances->pointers = one_in(gpu, 2);
      struct structure *top = build_with_random_flags(gpu, &instances, 1);

      for (unsigned step = 0; step < STEPS; step++) {
         if (one_in(gpu, 3)) {
            random_step(targets[random_below(gpu, TARGETS)]);
            (top->info.flags & UPDATABLE ? update : rebuild)(top);
         }
         random_step(top);
      }
      gpu_reset(gpu);
   }
}

const struct test property_tests[] = {
   TEST(bottom_level_sequences, EVERY_SEED),
   TEST(two_level_sequences, EVERY_SEED),
   {0},
};
