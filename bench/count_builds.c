/* SPDX-License-Identifier: MIT */

/* A plain Vulkan program that builds structures and traces rays through them.
 * Under scripts/with-anv it prints a line of JSON for each call, with the work
 * that the software GPU counted. bench/compare_drivers.py runs it.
 */

#include <errno.h>
#include <json-c/json.h>
#include <stdio.h>
#include <string.h>

#include "base/fail.h"
#include "bench/peer_builder.h"
#include "rays.h"

#define SLICES          200
#define SLICE_TRIANGLES 256

enum counter {
   EU_INSTRUCTIONS,
   POLLING_INSTRUCTIONS,
   READ_B,
   WRITTEN_B,
   WALKERS,
   STALLS,
   SEMAPHORE_WAITS,
   RAY_BLOCKS,
   COUNTER_COUNT,
};

static const char *const counter_names[COUNTER_COUNT] = {
   "eu_instructions", "polling_instructions", "read_B",     "written_B", "walkers",
   "stalls",          "semaphore_waits",      "ray_blocks",
};

struct counts {
   int64_t of[COUNTER_COUNT];
};

struct program {
   struct peer_builder builder;
   FILE *log;
   struct counts of_nothing; /* a submission without a build */
};

/* Of the submissions since the last call. */
static struct counts
take_counts(FILE *log)
{
   struct counts counts = {0};
   char *line = NULL;
   size_t capacity = 0;

   for (clearerr(log); getline(&line, &capacity, log) > 0;) {
      json_object *submission = json_tokener_parse(line);
      for (unsigned i = 0; i < COUNTER_COUNT; i++) {
         json_object *count = json_object_object_get(submission, counter_names[i]);
         if (!count)
            fail("a line of $GRL_MODEL_COUNTERS has no %s", counter_names[i]);
         counts.of[i] += json_object_get_int64(count);
      }
      json_object_put(submission);
   }
   free(line);
   return counts;
}

static uint64_t
compacted_size_B(struct peer *peer, const struct call *call)
{
   const VkQueryType type = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
   const VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = type,
      .queryCount = call->count,
   };
   VkQueryPool pool;
   peer_check(peer->CreateQueryPool(peer->device, &info, NULL, &pool), "creating queries");

   VkCommandBuffer commands = peer_begin(peer, false);
   peer->CmdResetQueryPool(commands, pool, 0, call->count);
   for (uint32_t i = 0; i < call->count; i++) {
      peer->CmdWriteAccelerationStructuresPropertiesKHR(
         commands, 1, &call->infos[i].dstAccelerationStructure, type, pool, i);
   }
   peer_end(peer);
   peer_submit(peer);

   uint64_t total_B = 0;
   for (uint32_t i = 0; i < call->count; i++) {
      uint64_t size_B;
      peer_check(peer->GetQueryPoolResults(peer->device, pool, i, 1, sizeof(size_B), &size_B, 0,
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                 "reading a query");
      total_B += size_B;
   }
   peer->DestroyQueryPool(peer->device, pool, NULL);
   return total_B;
}

static void
add_count(json_object *row, const char *key, uint64_t count)
{
   json_object_object_add(row, key, json_object_new_uint64(count));
}

static void
count_rays(struct program *program, const struct mesh *mesh, const struct call *call,
           json_object *row)
{
   struct builder *builder = &program->builder.base;
   const struct call *top = builder_prepare_top(builder, call);
   builder->run(builder);

   take_counts(program->log);
   add_count(row, "hits", trace_rays(program->builder.peer, top->structures[0], mesh));
   add_count(row, "rays", RAY_COUNT);
   add_count(row, counter_names[RAY_BLOCKS], take_counts(program->log).of[RAY_BLOCKS]);
}

static void
count_work(struct program *program, const struct workload *workload, enum work work)
{
   struct builder *builder = &program->builder.base;
   const struct call *call = builder_prepare(builder, workload, work);
   take_counts(program->log);
   builder->run(builder);
   const struct counts counts = take_counts(program->log);

   json_object *row = json_object_new_object();
   json_object_object_add(row, "input", json_object_new_string(workload->name));
   json_object_object_add(row, "work", json_object_new_string(work_names[work]));
   for (unsigned i = 0; i < RAY_BLOCKS; i++)
      add_count(row, counter_names[i], counts.of[i] - program->of_nothing.of[i]);
   add_count(row, "compacted_B", compacted_size_B(program->builder.peer, call));
   count_rays(program, workload->mesh, call, row);

   puts(json_object_to_json_string(row));
   fflush(stdout);
   json_object_put(row);
   builder_release(builder);
}

/* anv misdescribes all but the first build of a call to the old GRL. */
static void
record_one_by_one(struct builder *builder, const struct call *call)
{
   struct peer *peer = container_of(builder, struct peer_builder, base)->peer;
   VkCommandBuffer commands = peer_begin(peer, false);
   for (uint32_t i = 0; i < call->count; i++) {
      const VkAccelerationStructureBuildRangeInfoKHR *ranges = call->ranges[i];
      peer->CmdBuildAccelerationStructuresKHR(commands, 1, &call->infos[i], &ranges);
   }
   peer_end(peer);
}

static struct program
start(void)
{
   const char *log_path = getenv("GRL_MODEL_COUNTERS");
   if (!log_path)
      fail("set GRL_MODEL_COUNTERS, and run this under scripts/with-anv");
   struct program program = {.log = fopen(log_path, "a+")};
   if (!program.log)
      fail("%s: %s", log_path, strerror(errno));

   const char *reason;
   struct peer *peer = peer_open("", &reason);
   if (!peer)
      fail("%s", reason);
   program.builder = peer_builder(peer, false);
   program.builder.base.flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR;

   peer_begin(peer, false);
   peer_end(peer);
   take_counts(program.log);
   peer_submit(peer);
   program.of_nothing = take_counts(program.log);
   return program;
}

int
main(int argc, char **argv)
{
   const bool one_by_one = argc > 1 && !strcmp(argv[1], "--one-by-one");
   const int first_mesh = one_by_one ? 2 : 1;
   if (argc <= first_mesh) {
      fprintf(stderr, "Usage: %s [--one-by-one] MESH...\n", argv[0]);
      return EXIT_USAGE;
   }

   struct program program = start();
   if (one_by_one)
      program.builder.base.record = record_one_by_one;

   for (int i = first_mesh; i < argc; i++) {
      struct mesh mesh = mesh_load(argv[i]);
      const struct workload whole = {basename(argv[i]), &mesh};
      count_work(&program, &whole, WORK_SAH);
      count_work(&program, &whole, WORK_BEST);
      count_work(&program, &whole, WORK_FAST);

      /* The first mesh is also updated, and cut into small structures. */
      if (i == first_mesh) {
         const uint32_t triangles = CLAMP(mesh.triangle_count / SLICES, 1, SLICE_TRIANGLES);
         const struct workload slices = {"slices", &mesh, MIN2(mesh.triangle_count, SLICES),
                                         triangles};
         count_work(&program, &whole, WORK_UPDATE);
         count_work(&program, &slices, WORK_SAH);
         count_work(&program, &slices, WORK_BEST);
         count_work(&program, &slices, WORK_FAST);
      }
      mesh_finish(&mesh);
   }

   peer_close(program.builder.peer);
   fclose(program.log);
   return EXIT_SUCCESS;
}
