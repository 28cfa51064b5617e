/* SPDX-License-Identifier: MIT */

#include "grl_capture.h"
#include "harness/suite.h"

static void
copies_are_the_same_bytes(struct gpu *gpu)
{
   const uint32_t counts[] = {1, 100, 3000};

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      struct structure *structure =
         build_geometry(random_sheet(gpu, counts[i]), i % 2 ? UPDATABLE : 0);
      const uint64_t size_B = structure->validation.header.size_B;
      const void *built = ralloc_memdup(gpu, stored_bytes(structure), size_B);

      move_by_copy(structure, GRL_QUERY_CURRENT_SIZE);
      assert_memory_equal(stored_bytes(structure), built, size_B);
      move_by_copy(structure, GRL_QUERY_COMPACTED_SIZE);
      assert_int_equal(structure->size_B, size_B);
      move_by_serializing(structure);
      assert_int_equal(structure->size_B, size_B);
      assert_memory_equal(stored_bytes(structure), built, size_B);
   }
}

static void
an_empty_structure(struct gpu *gpu)
{
   struct structure *const targets[] = {
      build_geometry(random_soup(gpu, 0), gpu->seed % 2 ? UPDATABLE : 0),
      build_geometry(random_soup(gpu, 4), 0),
   };

   move_by_copy(targets[0], GRL_QUERY_CURRENT_SIZE);
   move_by_copy(targets[0], GRL_QUERY_COMPACTED_SIZE);
   move_by_serializing(targets[0]);

   build_geometry(random_instances(gpu, 3, targets, 1), 0);
   move_by_serializing(build_geometry(random_instances(gpu, 20, targets, 2), 0));
   build_geometry(random_instances(gpu, CROWD, targets, 2), 0);
}

static void
expect_vulkans_header(const struct structure *structure, uint32_t instance_count)
{
   const struct buffer *buffer = serialize(structure);
   const uint8_t *data = buffer->data + SERIALIZED_OFFSET_B;
   const uint64_t *words = (const uint64_t *)(data + 2 * VK_UUID_SIZE);
   const uint64_t size_B = structure->validation.header.size_B;

   assert_memory_equal(data, test_driver_uuid, VK_UUID_SIZE);
   assert_true(grl_is_compatible(data, test_driver_uuid));
   assert_int_equal(words[0], 56 + 8 * instance_count + size_B);
   assert_int_equal(words[1], size_B);
   assert_int_equal(words[2], instance_count);

   for (uint32_t i = 0; i < instance_count; i++) {
      const struct structure *target = instance_at(structure->geometries[0], i)->target;
      assert_int_equal(words[3 + i], target ? target->address : 0);
   }

   assert_int_equal(query(structure, GRL_QUERY_SERIALIZED_SIZE), words[0]);
   assert_int_equal(query(structure, GRL_QUERY_COMPACTED_SIZE), size_B);
   assert_int_equal(query(structure, GRL_QUERY_CURRENT_SIZE), size_B);
   assert_int_equal(query(structure, GRL_QUERY_INSTANCE_COUNT), instance_count);
}

static void
serialized_header_and_queries(struct gpu *gpu)
{
   struct structure *const targets[] = {
      build_geometry(random_sheet(gpu, 20), 0),
      build_geometry(random_aabbs(gpu, 9), UPDATABLE),
      NULL,
   };

   expect_vulkans_header(targets[0], 0);
   expect_vulkans_header(targets[1], 0);
   expect_vulkans_header(build_geometry(random_instances(gpu, 33, targets, 3), 0), 33);
}

static void
deserializing_patches_addresses(struct gpu *gpu)
{
   for (uint32_t count = 5; count <= CROWD; count += CROWD - 5) {
      struct structure *const targets[] = {
         build_geometry(random_sheet(gpu, 20), 0),
         build_geometry(random_soup(gpu, 3), 0),
      };
      struct structure *top = build_geometry(random_instances(gpu, count, targets, 2), 0);
      const struct buffer *data = serialize(top);

      move_by_serializing(targets[0]);
      move_by_copy(targets[1], GRL_QUERY_COMPACTED_SIZE);
      deserialize(top, data->data + SERIALIZED_OFFSET_B);
   }
}

static void
compatibility(UNUSED struct gpu *gpu)
{
   uint8_t version[2 * GRL_UUID_B];

   memcpy(version, test_driver_uuid, GRL_UUID_B);
   memcpy(version + GRL_UUID_B, grl_format_uuid, GRL_UUID_B);
   assert_true(grl_is_compatible(version, test_driver_uuid));

   for (unsigned i = 0; i < sizeof(version); i++) {
      version[i] ^= 1;
      assert_false(grl_is_compatible(version, test_driver_uuid));
      version[i] ^= 1;
   }
}

/* The size of a copy is known only on the GPU. */
static void
build_query_and_copy_in_one_batch(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, 2 * CROWD);
   struct structure *structure = new_structure(gpu, &sheet, 1, 0);
   const struct grl_build job = prepare_build(structure);
   const struct buffer *size = gpu_output(gpu, "a query", sizeof(uint64_t));

   reserve(structure, structure->sizes.structure_B);
   record_builds(gpu, &job, 1);
   runner_batch_barrier(gpu->batch);
   assert_int_equal(
      grl_cmd_query(gpu_commands(gpu), GRL_QUERY_COMPACTED_SIZE, job.destination, size->address),
      GRL_SUCCESS);
   assert_int_equal(grl_cmd_copy(gpu_commands(gpu), job.destination, structure->address),
                    GRL_SUCCESS);
   gpu_run(gpu);

   check(structure);
   assert_int_equal(*(uint64_t *)size->data, structure->validation.header.size_B);
}

/* An application's barrier is for kernels, so the streamer's loads need a wait of their own. */
static void
a_query_waits_for_the_build(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, 20);
   struct structure *structure = new_structure(gpu, &sheet, 1, 0);
   const struct grl_build job = prepare_build(structure);
   const struct buffer *size = gpu_output(gpu, "a query", sizeof(uint64_t));

   record_builds(gpu, &job, 1);
   assert_int_equal(
      grl_cmd_query(gpu_commands(gpu), GRL_QUERY_COMPACTED_SIZE, job.destination, size->address),
      GRL_SUCCESS);
   gpu_run(gpu);

   expect_valid(structure);
   assert_int_equal(*(uint64_t *)size->data, structure->validation.header.size_B);
}

/* The application knows nothing of a snapshot, so none of its barriers surrounds one. */
static void
a_snapshot_lies_between_its_neighbours(struct gpu *gpu)
{
   struct geometry *sheet = random_sheet(gpu, 20);
   struct structure *structure = new_structure(gpu, &sheet, 1, 0);
   const struct structure *other = build_geometry(random_soup(gpu, 3), 0);
   const struct grl_build job = prepare_build(structure);
   const struct grl_event event = {
      .kind = GRL_EVENT_CLONE, .address = job.destination, .room_B = structure->size_B};
   const struct buffer *saved = gpu_output(gpu, "a snapshot", grl_snapshot_size(&event));
   const struct buffer *clock = gpu_output(gpu, "the clock", sizeof(uint64_t));
   memset(clock->data, 0, sizeof(uint64_t));
   gpu_write(gpu, clock);

   record_builds(gpu, &job, 1);
   assert_int_equal(
      grl_cmd_snapshot(gpu_commands(gpu), &event, NULL, saved->address, clock->address),
      GRL_SUCCESS);
   assert_int_equal(grl_cmd_copy(gpu_commands(gpu), other->address, job.destination), GRL_SUCCESS);
   gpu_run(gpu);

   const struct grl_snapshot *snapshot = (const void *)saved->data;
   assert_int_equal(snapshot->time, 1);
   assert_int_equal(((const struct grl_header *)(snapshot + 1))->primitive_count, 20);
}

static void
many_queries_share_one_wait(struct gpu *gpu)
{
   struct structure *structures[5];
   uint64_t addresses[ARRAY_SIZE(structures)];
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      structures[i] = build_geometry(random_soup(gpu, 1 + 9 * i), 0);
      addresses[i] = structures[i]->address;
   }

   const struct buffer *results = gpu_output(gpu, "queries", 2 * sizeof(addresses));
   grl_cmd_query(gpu_commands(gpu), GRL_QUERY_COMPACTED_SIZE, addresses[0], results->address);
   gpu_run(gpu);
   const uint64_t stalls_for_one = gpu->counters.stalls;

   assert_int_equal(grl_cmd_query_many(gpu_commands(gpu), GRL_QUERY_COMPACTED_SIZE, addresses,
                                       ARRAY_SIZE(addresses), results->address, 16),
                    GRL_SUCCESS);
   gpu_run(gpu);
   assert_int_equal(gpu->counters.stalls, stalls_for_one);
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
      assert_int_equal(((uint64_t *)results->data)[2 * i], structures[i]->validation.header.size_B);
}

static void
expect_work(struct gpu *gpu, uint64_t walkers, uint64_t groups, uint64_t stalls)
{
   gpu_run(gpu);
   assert_int_equal(gpu->counters.walkers, walkers);
   assert_int_equal(gpu->counters.groups, groups);
   assert_int_equal(gpu->counters.stalls, stalls);
}

/* A TLAS, whose instances deserializing must also patch. Each size is but a guess. */
static void
copies_take_groups_by_size_and_never_wait(struct gpu *gpu)
{
   static const uint64_t guesses_B[] = {1, 16384, 16385, 40000, UINT64_MAX, 0};
   const uint64_t count = ARRAY_SIZE(guesses_B), groups = 1 + 1 + 2 + 3 + 128 + 128;

   struct structure *const targets[] = {build_geometry(random_sheet(gpu, 20), 0), NULL};
   const struct structure *top = build_geometry(random_instances(gpu, 300, targets, 2), 0);
   const uint64_t size_B = top->validation.header.size_B;
   const uint64_t data_B = query(top, GRL_QUERY_SERIALIZED_SIZE);
   gpu_commands(gpu);
   gpu_run(gpu);
   const uint64_t idle_stalls = gpu->counters.stalls;

   const struct buffer *copies = gpu_output(gpu, "copies", count * size_B);
   const struct buffer *data = gpu_output(gpu, "serialized data", count * data_B);
   for (unsigned i = 0; i < count; i++) {
      grl_cmd_copy_sized(gpu_commands(gpu), top->address, copies->address + i * size_B,
                         guesses_B[i]);
      grl_cmd_serialize_sized(gpu_commands(gpu), top->address, data->address + i * data_B,
                              test_driver_uuid, guesses_B[i]);
   }
   expect_work(gpu, 2 * count, 2 * groups, idle_stalls);

   const struct buffer *restored = gpu_output(gpu, "deserialized copies", count * size_B);
   for (unsigned i = 0; i < count; i++) {
      grl_cmd_deserialize_sized(gpu_commands(gpu), data->address + i * data_B,
                                restored->address + i * size_B, guesses_B[i]);
   }
   expect_work(gpu, count, groups, idle_stalls);

   for (unsigned i = 0; i < count; i++) {
      assert_memory_equal(copies->data + i * size_B, stored_bytes(top), size_B);
      assert_memory_equal(restored->data + i * size_B, stored_bytes(top), size_B);
   }
}

const struct test copy_tests[] = {
   TEST(copies_take_groups_by_size_and_never_wait, ONCE),
   TEST(many_queries_share_one_wait, ONCE),
   TEST(a_query_waits_for_the_build, ONCE),
   TEST(a_snapshot_lies_between_its_neighbours, ONCE),
   TEST(copies_are_the_same_bytes, EACH_BUILDER),
   TEST(an_empty_structure, EVERY_SEED),
   TEST(serialized_header_and_queries, EVERY_SEED),
   TEST(deserializing_patches_addresses, EVERY_SEED),
   TEST(compatibility, ONCE),
   TEST(build_query_and_copy_in_one_batch, EVERY_SEED),
   {0},
};
