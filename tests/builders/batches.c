/* SPDX-License-Identifier: MIT */

/* Many builds in one call, and builds whose counts only the GPU knows. */

#include <inttypes.h>

#include "harness/suite.h"

static struct geometry *
geometry_of_kind(struct structure *target, unsigned kind, uint32_t count)
{
   switch (kind % 4) {
   case 0:
      return random_sheet(target->gpu, count);
   case 1:
      return random_soup(target->gpu, count);
   case 2:
      return random_aabbs(target->gpu, count);
   default:
      return random_instances(target->gpu, count, &target, 1);
   }
}

static void
mixed_builds_and_updates(struct gpu *gpu)
{
   const uint32_t counts[] = {0, 1, 6, 7, 90, 512, 513, 1300, 3};
   struct structure *target = build_geometry(random_soup(gpu, 2), 0);
   struct structure *structures[2 * ARRAY_SIZE(counts)];
   struct grl_build jobs[ARRAY_SIZE(structures)];

   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      struct geometry *geometry = geometry_of_kind(target, random_below(gpu, 4), counts[i / 2]);

      structures[i] = new_structure(gpu, &geometry, 1, UPDATABLE);
      structures[i]->indirect = random_below(gpu, 4) == 0;
      if (random_below(gpu, 3) == 0) {
         structures[i]->info.flags ^= VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR |
                                      VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
      }
   }
   build_together(structures, ARRAY_SIZE(structures));

   /* Each is now built again, updated in place, or updated into new storage. */
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      const struct structure source = *structures[i];
      const unsigned choice = (i + gpu->seed) % 3;

      deform_all(structures[i]);
      if (choice == 2)
         structures[i]->address = 0;
      jobs[i] = choice ? prepare_update(structures[i], &source) : prepare_build(structures[i]);
   }
   record_builds(gpu, jobs, ARRAY_SIZE(jobs));
   gpu_run(gpu);
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
      check(structures[i]);
}

static void
thousands_of_small_builds_and_a_large_one(struct gpu *gpu)
{
   struct structure *structures[4098];
   struct grl_build *jobs = ralloc_array(gpu, struct grl_build, ARRAY_SIZE(structures));

   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      struct geometry *soup = random_soup(gpu, i == 100 ? 3000 : 7);
      structures[i] = new_structure(gpu, &soup, 1, 0);
      jobs[i] = prepare_build(structures[i]);
   }
   record_builds(gpu, jobs, ARRAY_SIZE(structures));
   gpu_run(gpu);
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
      expect_valid(structures[i]);
}

/* With so many geometries, though empty, each build is a run of its own. */
static void
a_call_too_large_for_one_run(struct gpu *gpu)
{
   const uint32_t geometries = 140000;
   struct structure *structures[2];
   struct grl_build jobs[ARRAY_SIZE(structures)];

   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      struct geometry *sheet = random_sheet(gpu, 100);
      struct structure *structure = structures[i] = new_structure(gpu, &sheet, 1, 0);

      jobs[i] = prepare_build(structure);
      structure->info.geometryCount = geometries;
      structure->info.pGeometries = structure->vk =
         rerzalloc(gpu, ralloc_memdup(gpu, structure->vk, sizeof(*structure->vk)),
                   VkAccelerationStructureGeometryKHR, 1, geometries);
      jobs[i].ranges = structure->ranges =
         rerzalloc(gpu, ralloc_memdup(gpu, structure->ranges, sizeof(*structure->ranges)),
                   VkAccelerationStructureBuildRangeInfoKHR, 1, geometries);
      for (uint32_t g = 1; g < geometries; g++)
         structure->vk[g] = structure->vk[0];
   }
   record_builds(gpu, jobs, ARRAY_SIZE(jobs));
   gpu_run(gpu);
   assert_int_equal(gpu->counters.walkers, ARRAY_SIZE(jobs));
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
      expect_valid(structures[i]);
}

static void
deferred_builds_are_one_call(struct gpu *gpu)
{
   struct structure *structures[4];
   struct grl_deferred *deferred = NULL;

   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      struct geometry *const parts[] = {random_sheet(gpu, 30), random_soup(gpu, 1 + i)};
      structures[i] = new_structure(gpu, parts, i < 3 ? ARRAY_SIZE(parts) : 0, 0);
      structures[i]->indirect = i % 2;

      const struct grl_build job = prepare_build(structures[i]);
      assert_int_equal(grl_defer_builds(&deferred, &job, 1), GRL_SUCCESS);
   }
   assert_int_equal(grl_cmd_build_deferred(gpu_commands(gpu), &deferred), GRL_SUCCESS);
   assert_null(deferred);

   gpu_run(gpu);
   assert_int_equal(gpu->counters.walkers, 1);
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
      check(structures[i]);
}

static void
deferred_copies_share_a_walker_until_a_build(struct gpu *gpu)
{
   const struct structure *sources[] = {build_geometry(random_sheet(gpu, 2000), 0),
                                        build_geometry(random_soup(gpu, 1), 0),
                                        build_geometry(random_aabbs(gpu, 500), UPDATABLE)};
   struct structure *between = new_structure(gpu, (struct geometry *[]){random_soup(gpu, 9)}, 1, 0);
   const struct grl_build job = prepare_build(between);
   const struct buffer *copies[2 * ARRAY_SIZE(sources)];
   struct grl_deferred *deferred = NULL;

   for (unsigned i = 0; i < ARRAY_SIZE(copies); i++) {
      const struct structure *source = sources[i % ARRAY_SIZE(sources)];
      const uint64_t size_B = source->validation.header.size_B;
      copies[i] = gpu_output(gpu, "copy", size_B);
      const struct grl_copy copy = {source->address, copies[i]->address, size_B};
      assert_int_equal(grl_defer_copy(&deferred, copy), GRL_SUCCESS);
      if (i == 3)
         assert_int_equal(grl_defer_builds(&deferred, &job, 1), GRL_SUCCESS);
   }
   assert_int_equal(grl_cmd_build_deferred(gpu_commands(gpu), &deferred), GRL_SUCCESS);

   gpu_run(gpu);
   assert_int_equal(gpu->counters.walkers, 3);
   for (unsigned i = 0; i < ARRAY_SIZE(copies); i++) {
      const struct structure *source = sources[i % ARRAY_SIZE(sources)];
      assert_memory_equal(copies[i]->data, stored_bytes(source), source->validation.header.size_B);
   }
   check(between);
}

static void
no_builds(struct gpu *gpu)
{
   record_builds(gpu, NULL, 0);
   gpu_run(gpu);
   assert_int_equal(gpu->counters.walkers, 0);
}

/* Each structure ends where a scratch starts, and that where the next structure does. */
static void
memory_that_touches(struct gpu *gpu)
{
   const uint32_t counts[] = {5, CROWD, 1, 300, 1100, 0, 13};
   struct structure *structures[ARRAY_SIZE(counts)];
   struct grl_build jobs[ARRAY_SIZE(counts)];
   uint64_t offsets_B[ARRAY_SIZE(counts)], total_B = 0;

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct geometry *soup = random_soup(gpu, counts[i]);

      structures[i] = new_structure(gpu, &soup, 1, i % 2 ? UPDATABLE : 0);
      jobs[i] = prepare_build(structures[i]);
      offsets_B[i] = total_B;
      total_B += align64(structures[i]->sizes.structure_B, 64) +
                 align64(structures[i]->sizes.build_scratch_B, 64);
   }

   struct buffer *shared = gpu_output(gpu, "structures and scratch", total_B);
   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct structure *structure = structures[i];

      structure->storage = shared;
      structure->address = jobs[i].destination = shared->address + offsets_B[i];
      structure->info.scratchData.deviceAddress =
         structure->address + align64(structure->sizes.structure_B, 64);
   }
   record_builds(gpu, jobs, ARRAY_SIZE(jobs));
   gpu_run(gpu);
   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++)
      check(structures[i]);
}

/* A command buffer may be submitted again, onto what its last run left behind. */
static void
submitted_three_times(struct gpu *gpu)
{
   struct geometry *const geometries[] = {random_sheet(gpu, 9), random_soup(gpu, 1500),
                                          random_sheet(gpu, 1500)};
   struct structure *const structures[] = {
      new_structure(gpu, &geometries[0], 1, 0),
      new_structure(gpu, &geometries[1], 1, 0),
      build_geometry(geometries[2], UPDATABLE),
   };

   deform_all(structures[2]);
   const struct grl_build jobs[] = {
      prepare_build(structures[0]),
      prepare_build(structures[1]),
      prepare_update(structures[2], structures[2]),
   };
   record_builds(gpu, jobs, ARRAY_SIZE(jobs));

   for (unsigned run = 0; run < 3; run++) {
      for (unsigned i = 0; i < 2; i++) {
         memset(structures[i]->storage->data, (int)run, structures[i]->size_B);
         gpu_write(gpu, structures[i]->storage);
      }

      const char *error = gpu_try(gpu);
      expect(!error, "run %u: %s", run, error);
      for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
         check(structures[i]);
   }
}

static void
indirect_counts(struct gpu *gpu)
{
   /* The greatest count, and the true one. */
   const uint32_t counts[][2] = {{6, 6}, {100, 0}, {100, 7}, {2000, 0}, {2000, 1}, {2000, CROWD}};
   struct structure *target = build_geometry(random_soup(gpu, 2), 0);

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct geometry *geometry = geometry_of_kind(target, i + gpu->seed, counts[i][1]);
      struct structure *structure = new_structure(gpu, &geometry, 1, UPDATABLE);

      geometry->primitive_offset_B = 48;
      structure->indirect = true;
      structure->max_counts[0] = counts[i][0];
      build(structure);
      deform_all(structure);
      update(structure);

      /* What one kind of command built, the other updates. */
      structure->indirect = false;
      update(structure);
   }
}

static void
indirect_ranges_of_many_geometries(struct gpu *gpu)
{
   const VkTransformMatrixKHR transform = random_transform(gpu, 1);
   struct geometry *geometries[70];

   for (unsigned i = 0; i < ARRAY_SIZE(geometries); i++) {
      geometries[i] = random_sheet(gpu, random_below(gpu, 3) * 13);
      geometries[i]->index_type = i % 2 ? VK_INDEX_TYPE_NONE_KHR : VK_INDEX_TYPE_UINT16;
      geometries[i]->first_vertex = i % 5;
      geometries[i]->primitive_offset_B = 4 * (i % 7);
      geometries[i]->transform = i % 3 ? NULL : &transform;
      geometries[i]->transform_offset_B = 16 * i;
   }

   struct structure *structure = new_structure(gpu, geometries, ARRAY_SIZE(geometries), UPDATABLE);
   structure->indirect = true;
   for (unsigned i = 0; i < ARRAY_SIZE(geometries); i++)
      structure->max_counts[i] += random_below(gpu, 9);

   build(structure);
   deform_all(structure);
   update(structure);
}

/* The recording cannot have depended on the ranges, which come only after it. */
static void
indirect_ranges_written_after_recording(struct gpu *gpu)
{
   struct geometry *soup = random_soup(gpu, CROWD);
   struct structure *structure = new_structure(gpu, &soup, 1, 0);

   structure->indirect = true;
   struct grl_build job = prepare_build(structure);
   struct buffer *ranges = gpu_output(gpu, "ranges", sizeof(*structure->ranges));

   job.indirect_ranges = ranges->address;
   record_builds(gpu, &job, 1);

   for (uint32_t count = CROWD; count; count /= 20) {
      soup->count = structure->ranges->primitiveCount = count;
      memcpy(ranges->data, structure->ranges, ranges->size_B);
      gpu_write(gpu, ranges);

      const char *error = gpu_try(gpu);
      expect(!error, "%s", error);
      check(structure);
   }
}

/* Sizes go from 1 to 5,000 in equal ratios. */
static struct sim_counters
count_work(struct gpu *gpu, uint32_t builds)
{
   struct structure **structures = ralloc_array(gpu, struct structure *, builds);

   for (uint32_t i = 0; i < builds; i++) {
      struct geometry *sheet = random_sheet(gpu, lround(pow(5000, (double)i / (builds - 1))));
      structures[i] = new_structure(gpu, &sheet, 1, 0);
   }
   build_together(structures, builds);
   gpu_reset(gpu);
   return gpu->counters;
}

static void
expect_little_more(const struct sim_counters *many, const struct sim_counters *few)
{
   const uint64_t many_waits = many->stalls + many->semaphore_waits;
   const uint64_t few_waits = few->stalls + few->semaphore_waits;

   print_message("%" PRIu64 " walkers, %" PRIu64 " stalls and %" PRIu64 " semaphore waits, against "
                 "%" PRIu64 ", %" PRIu64 " and %" PRIu64 "\n",
                 many->walkers, many->stalls, many->semaphore_waits, few->walkers, few->stalls,
                 few->semaphore_waits);
   assert_in_range(many->walkers, 1, few->walkers * 6 / 5);
   assert_in_range(many->stalls, 0, few->stalls * 6 / 5);
   assert_in_range(many_waits, 1, few_waits * 6 / 5);
}

static void
work_of_300_builds_against_10(struct gpu *gpu)
{
   const struct sim_counters few = count_work(gpu, 10), many = count_work(gpu, 300);
   expect_little_more(&many, &few);
}

static struct sim_counters
count_update_work(struct gpu *gpu, uint32_t builds, uint32_t geometry_count)
{
   struct structure **structures = ralloc_array(gpu, struct structure *, builds);
   struct geometry **geometries = ralloc_array(gpu, struct geometry *, geometry_count);
   struct grl_build *jobs = ralloc_array(gpu, struct grl_build, builds);

   for (uint32_t i = 0; i < builds; i++) {
      for (uint32_t j = 0; j < geometry_count; j++)
         geometries[j] = random_sheet(gpu, i < 2 ? 2000 / geometry_count : 1);
      structures[i] = new_structure(gpu, geometries, geometry_count, UPDATABLE);
   }
   build_together(structures, builds);

   for (uint32_t i = 0; i < builds; i++) {
      deform_all(structures[i]);
      jobs[i] = prepare_update(structures[i], structures[i]);
   }
   record_builds(gpu, jobs, builds);
   gpu_run(gpu);
   for (uint32_t i = 0; i < builds; i++)
      check(structures[i]);
   gpu_reset(gpu);
   return gpu->counters;
}

static void
work_of_many_updates_against_few(struct gpu *gpu)
{
   const struct sim_counters few = count_update_work(gpu, 3, 2),
                             many = count_update_work(gpu, 40, 20);
   expect_little_more(&many, &few);
}

/* Building the waiting subtrees beside the loop would be a race: the first cluster's odd leaf
 * shares a cache line with a leaf that a later level moves.
 */
static void
subtrees_wait_for_the_loop(struct gpu *gpu)
{
   static const struct {
      float x;
      unsigned count;
   } clusters[] = {{-1e6f, 101}, {0, 1200}, {1e2f, 100}, {1e3f, 100}, {1e4f, 100}, {1e5f, 100}};

   struct geometry *large = new_triangles(gpu), *small = random_soup(gpu, 7);
   for (unsigned i = 0; i < ARRAY_SIZE(clusters); i++) {
      for (unsigned j = 0; j < clusters[i].count; j++)
         add_triangle_at(large, clusters[i].x + random_between(gpu, 0, 1),
                         random_between(gpu, 0, 1), 0, 0.25f);
   }

   const uint32_t count = 4097;
   struct grl_build *builds = ralloc_array(gpu, struct grl_build, count);
   struct structure *structure = new_structure(gpu, &large, 1, 0);
   builds[0] = prepare_build(structure);
   for (uint32_t i = 1; i < count; i++)
      builds[i] = prepare_build(new_structure(gpu, &small, 1, 0));
   record_builds(gpu, builds, count);
   gpu_run(gpu);
   expect_valid(structure);
}

const struct test batch_tests[] = {
   TEST(subtrees_wait_for_the_loop, ONCE),
   TEST(mixed_builds_and_updates, EVERY_SEED),
   TEST(thousands_of_small_builds_and_a_large_one, ONCE),
   TEST(a_call_too_large_for_one_run, ONCE),
   TEST(deferred_builds_are_one_call, ONCE),
   TEST(deferred_copies_share_a_walker_until_a_build, ONCE),
   TEST(no_builds, ONCE),
   TEST(memory_that_touches, EVERY_SEED),
   TEST(submitted_three_times, EVERY_SEED),
   TEST(indirect_counts, EVERY_SEED),
   TEST(indirect_ranges_of_many_geometries, EVERY_SEED),
   TEST(indirect_ranges_written_after_recording, EACH_BUILDER),
   TEST(work_of_300_builds_against_10, EACH_BUILDER),
   TEST(work_of_many_updates_against_few, ONCE),
   {0},
};
