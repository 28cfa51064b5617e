/* SPDX-License-Identifier: MIT */

/* The batches themselves. */

#include <inttypes.h>

#include "decoder/intel_decoder.h"
#include "harness/suite.h"
#include "sim_platform.h"

#define MI_NOOP   0
#define SCHEDULES 100

/* More than the model runs at once, so that a later stage can overtake an earlier one. */
#define STRUCTURES 24

/* Half the width of a cloud of triangles that share a Morton code. */
#define TIE 1e-5f

struct command {
   const char *name;
   uint32_t *dwords;
   unsigned length;
};

/* Those of the open batch, which has run, as Mesa's decoder reads them. */
static struct util_dynarray
decode_batch(struct gpu *gpu)
{
   struct util_dynarray commands;
   const struct sim_buffer *buffer;

   struct intel_spec *spec = intel_spec_load(runner_device_info(gpu->runner));
   ralloc_steal(gpu, spec);
   util_dynarray_init(&commands, gpu);

   for (unsigned i = 0; (buffer = sim_get_buffer(runner_gpu(gpu->runner), i)); i++) {
      if (strcmp(buffer->name, "batch") != 0)
         continue;

      const uint32_t *end = (uint32_t *)buffer->map + buffer->size_B / sizeof(uint32_t);
      for (uint32_t *dwords = buffer->map; dwords < end;) {
         const struct intel_group *group =
            intel_spec_find_instruction(spec, INTEL_ENGINE_CLASS_RENDER, dwords);
         expect(group, "Mesa knows no command 0x%08x", *dwords);

         const int length = intel_group_get_length(group, dwords);
         expect(length > 0 && length <= end - dwords, "%s has %d dwords", group->name, length);

         util_dynarray_append(&commands, struct command,
                              ((struct command){group->name, dwords, length}));
         dwords += length;
      }
   }
   return commands;
}

static unsigned
count_commands(const struct util_dynarray *commands, const char *name)
{
   unsigned count = 0;

   util_dynarray_foreach(commands, struct command, command)
      count += strcmp(command->name, name) == 0;
   return count;
}

static void
record_every_operation(struct gpu *gpu)
{
   struct structure *large = build_geometry(random_sheet(gpu, 2 * CROWD), UPDATABLE);
   struct structure *small = build_geometry(random_sheet(gpu, 10), UPDATABLE);
   struct geometry *const geometries[] = {random_soup(gpu, 3), random_soup(gpu, 1500)};
   struct structure *indirect = new_structure(gpu, &geometries[1], 1, 0);
   const struct structure source = *small;

   indirect->indirect = true;
   small->address = 0;
   const struct grl_build jobs[] = {
      prepare_build(new_structure(gpu, &geometries[0], 1, 0)),
      prepare_build(indirect),
      prepare_update(large, large),
      prepare_update(small, &source),
   };
   const uint64_t data = gpu_output(gpu, "serialized data", 2 * source.size_B)->address;
   const uint64_t copy = gpu_output(gpu, "a copy", source.size_B)->address;
   struct grl_batch *batch = gpu_commands(gpu);

   record_builds(gpu, jobs, ARRAY_SIZE(jobs));
   assert_int_equal(grl_cmd_copy(batch, source.address, copy), GRL_SUCCESS);
   assert_int_equal(grl_cmd_serialize(batch, source.address, data, test_driver_uuid), GRL_SUCCESS);
   runner_batch_barrier(gpu->batch);
   assert_int_equal(grl_cmd_deserialize(batch, data, copy), GRL_SUCCESS);
   runner_batch_barrier(gpu->batch);
   for (enum grl_query query = 0; query <= GRL_QUERY_INSTANCE_COUNT; query++)
      assert_int_equal(grl_cmd_query(batch, query, copy, data), GRL_SUCCESS);
}

static void
mesa_decodes_every_command(struct gpu *gpu)
{
   gpu->debug |= gpu->seed % 2 ? GRL_DEBUG_SOURCE_LINES : 0;
   record_every_operation(gpu);

   const char *error = gpu_try(gpu);
   expect(!error, "%s", error);

   /* A decoder that lost step would not land on these. */
   const struct util_dynarray commands = decode_batch(gpu);
   assert_int_equal(count_commands(&commands, "MI_BATCH_BUFFER_END"), 1);
   assert_in_range(count_commands(&commands, "COMPUTE_WALKER"), 8, 1000);
}

/* Scheduling by the command streamer is the point of the SAH builder. */
static void
the_streamer_schedules_the_build(struct gpu *gpu)
{
   build_geometry(random_soup(gpu, 5000), 0);

   const struct sim_counters *counters = &gpu->counters;
   expect(counters->maths && counters->semaphore_waits && counters->predicates &&
             counters->backward_jumps,
          "%" PRIu64 " MI_MATH, %" PRIu64 " MI_SEMAPHORE_WAIT, %" PRIu64
          " MI_PREDICATE and %" PRIu64 " backward jumps were executed",
          counters->maths, counters->semaphore_waits, counters->predicates,
          counters->backward_jumps);
}

#define DC_FLUSH_ENABLE (1u << 5)

static bool
is_stall(const struct command *command)
{
   return strcmp(command->name, "PIPE_CONTROL") == 0;
}

static bool
is_wait(const struct command *command)
{
   return is_stall(command) || strcmp(command->name, "MI_SEMAPHORE_WAIT") == 0;
}

/* Whether the open batch makes a wrong or far worse tree without a command, or its L3 flush. */
static bool
is_missed(struct structure *const *structures, const struct command *command, bool only_l3_flush)
{
   struct structure *structure = structures[0];
   struct gpu *gpu = structure->gpu;
   const size_t size_B = command->length * sizeof(uint32_t);
   const void *saved = ralloc_memdup(gpu, command->dwords, size_B);
   const double blocks = blocks_of_aimed_rays(structure, TIE, 0xff);
   bool missed = false;

   if (only_l3_flush)
      command->dwords[1] &= ~DC_FLUSH_ENABLE;
   else
      memset(command->dwords, MI_NOOP, size_B);
   for (unsigned run = 0; run < SCHEDULES && !missed; run++) {
      /* What an earlier run left would stand in for what this one has not yet written. */
      util_dynarray_foreach(&gpu->buffers, struct buffer *, buffer) {
         if ((*buffer)->writable) {
            memset((*buffer)->data, 0xff, (*buffer)->size_B);
            gpu_write(gpu, *buffer);
         }
      }
      missed = gpu_try(gpu);
      for (unsigned i = 0; i < STRUCTURES; i++)
         missed = missed || !is_valid(structures[i]);
      missed = missed || blocks_of_aimed_rays(structure, TIE, 0xff) > 2 * blocks;
   }
   memcpy(command->dwords, saved, size_B);

   /* So it was this command, and nothing that a fault left behind. */
   assert_null(gpu_try(gpu));
   expect_valid(structure);
   return missed;
}

static void
a_removed_wait_is_caught(struct gpu *gpu)
{
   gpu_skip_unless_model(gpu, "a real GPU may get away with it");

   /* Work for every stage: far pairs, pieces, and a tie of Morton codes. */
   struct geometry *scene = random_sheet(gpu, 1000);
   for (unsigned i = 0; i < 1500; i++) {
      const float x = random_between(gpu, -TIE, TIE), y = random_between(gpu, -TIE, TIE);
      add_triangle_at(scene, x, y, random_between(gpu, -TIE, TIE), 0.1f * TIE);
   }
   add_triangle_at(scene, -1, -1, -1, 0.1f);
   add_beams(scene, 10);
   shuffle(scene);

   struct structure *structures[STRUCTURES];
   struct grl_build jobs[STRUCTURES];
   unsigned waits = 0, l3_flushes = 0;

   for (unsigned i = 0; i < STRUCTURES; i++) {
      structures[i] = new_structure(gpu, &scene, 1, 0);
      jobs[i] = prepare_build(structures[i]);
      scene = random_sheet(gpu, gpu->builder == FAST ? CROWD : 40);
      add_beams(scene, 1);
   }
   record_builds(gpu, jobs, STRUCTURES);
   assert_null(gpu_try(gpu));

   /* Where the streamer reads past L3, the stall that flushes it does a semaphore's work too. */
   const bool coherent = sim_platform_of(runner_gpu(gpu->runner))->coherent_streamer;
   struct util_dynarray commands = decode_batch(gpu);
   util_dynarray_foreach(&commands, struct command, command) {
      /* The flush before the batch's end is the runner's. */
      if (!(coherent ? is_wait(command) : is_stall(command)) ||
          strcmp(command[1].name, "MI_BATCH_BUFFER_END") == 0)
         continue;

      expect(is_missed(structures, command, false), "the build is right without wait %u, a %s",
             waits, command->name);
      if (is_stall(command) && (command->dwords[1] & DC_FLUSH_ENABLE)) {
         expect(is_missed(structures, command, true), "wait %u need not flush L3", waits);
         l3_flushes++;
      }
      waits++;
   }
   assert_true(coherent || gpu->builder == FAST || l3_flushes);
   util_dynarray_fini(&commands);
   assert_in_range(waits, 4, 100);
}

static void
a_removed_wait_is_blamed_on_its_kernel(struct gpu *gpu)
{
   gpu_skip_unless_model(gpu, "only it finds races");

   struct geometry *soup = random_soup(gpu, 2500);
   const struct grl_build job = prepare_build(new_structure(gpu, &soup, 1, 0));
   record_builds(gpu, &job, 1);
   assert_null(gpu_try(gpu));

   /* The first wait follows start_builds, and the second gather_leaves. */
   struct util_dynarray commands = decode_batch(gpu);
   unsigned waits = 0;
   util_dynarray_foreach(&commands, struct command, command) {
      if (is_wait(command) && ++waits == 2)
         memset(command->dwords, MI_NOOP, command->length * sizeof(uint32_t));
   }
   util_dynarray_fini(&commands);

   const char *error = gpu_try(gpu);
   expect(error && strstr(error, "kernel gather_leaves") && strstr(error, "no wait between"), "%s",
          error ? error : "no fault");
}

const struct test command_tests[] = {
   TEST(mesa_decodes_every_command, EVERY_SEED),
   TEST(the_streamer_schedules_the_build, ONCE),
   TEST(a_removed_wait_is_caught, EACH_BUILDER),
   TEST(a_removed_wait_is_blamed_on_its_kernel, EVERY_SEED),
   {0},
};
