/* SPDX-License-Identifier: MIT */

/* A plain Vulkan program that builds structures and traces rays through them.
 * Under scripts/with-anv it prints a line of JSON for each call, with the work
 * that the software GPU counted. bench/compare_drivers.py runs it.
 */

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "bench/frame.h"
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
   L1_MISSES,
   L3_B,
   L1_EVICTED_LINES,
   RAY_BLOCKS,
   COUNTER_COUNT,
};

static const char *const counter_names[COUNTER_COUNT] = {
   "eu_instructions", "polling_instructions", "read_B",    "written_B", "walkers",
   "stalls",          "semaphore_waits",      "l1_misses", "l3_B",      "l1_evicted_lines",
   "ray_blocks",
};

struct counts {
   int64_t of[COUNTER_COUNT];
};

struct options {
   int one_by_one, frame, frame_calls;
   unsigned long shrink;
   uint32_t works; /* a bit each, or 0 for all */
};

struct program {
   struct options options;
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
   struct peer_builder asker = peer_builder(peer, false);
   struct call query = *call;
   query.steps = &(struct step){STEP_QUERY, 0, call->count};
   query.step_count = 1;
   asker.base.record(&asker.base, &query);
   asker.base.run(&asker.base);

   uint64_t *sizes_B = builder_read_answers(&asker.base, &query), total_B = 0;
   for (uint32_t i = 0; i < call->count; i++)
      total_B += sizes_B[i];
   free(sizes_B);
   return total_B;
}

static void
count_rays(struct program *program, const struct workload *workload, const struct call *call,
           json_object *row)
{
   struct builder *builder = &program->builder.base;
   float corners[2][3];
   for (unsigned axis = 0; axis < 3; axis++)
      mesh_span(workload->mesh, axis, &corners[0][axis], &corners[1][axis]);

   /* A frame ends with a top level of its own. */
   if (workload->frame) {
      for (unsigned axis = 0; axis < 3; axis++)
         corners[1][axis] += instances_span(workload->mesh, workload->frame->instances);
   } else {
      call = builder_prepare_top(builder, call);
      builder->run(builder);
   }

   take_counts(program->log);
   json_set_count(
      row, "hits",
      trace_rays(program->builder.peer, call->structures[call->count - 1], corners[0], corners[1]));
   json_set_count(row, "rays", RAY_COUNT);
   json_set_count(row, counter_names[RAY_BLOCKS], take_counts(program->log).of[RAY_BLOCKS]);
}

static void
count_work(struct program *program, const struct workload *workload, enum work work)
{
   if (program->options.works && !(program->options.works & BITFIELD_BIT(work)))
      return;

   struct builder *builder = &program->builder.base;
   const struct call *call = builder_prepare(builder, workload, work);
   take_counts(program->log);
   builder->run(builder);
   const struct counts counts = take_counts(program->log);

   json_object *row = json_object_new_object();
   json_set_text(row, "input", workload->name);
   json_set_text(row, "work", work_names[work]);

   /* Around a build, anv may stall once less than around nothing. */
   for (unsigned i = 0; i < RAY_BLOCKS; i++)
      json_set_count(row, counter_names[i], MAX2(counts.of[i] - program->of_nothing.of[i], 0));
   json_set_count(row, "compacted_B", compacted_size_B(program->builder.peer, call));
   count_rays(program, workload, call, row);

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
   program.builder.base.flags = ALLOW_COMPACTION;

   peer_begin(peer, false);
   peer_end(peer);
   take_counts(program.log);
   peer_submit(peer);
   program.of_nothing = take_counts(program.log);
   return program;
}

static void
count_builders(struct program *program, const struct workload *workload)
{
   count_work(program, workload, WORK_SAH);
   count_work(program, workload, WORK_BEST);
   count_work(program, workload, WORK_FAST);
}

/* The first mesh is also updated, and cut into small structures. */
static void
count_mesh(struct program *program, const struct workload *whole, bool is_first)
{
   count_builders(program, whole);
   if (!is_first)
      return;

   const uint32_t triangles = whole->mesh->triangle_count;
   count_work(program, whole, WORK_UPDATE);
   count_builders(program, &(struct workload){"slices", whole->mesh, MIN2(triangles, SLICES),
                                              CLAMP(triangles / SLICES, 1, SLICE_TRIANGLES)});
}

static void
count_frames(struct program *program, const struct mesh *mesh)
{
   struct frame frame = frame_create(mesh, program->options.shrink);
   if (program->options.frame)
      count_builders(program, &(struct workload){"frame", mesh, .frame = &frame});
   if (program->options.frame_calls)
      count_builders(
         program, &(struct workload){"frame-calls", mesh, .frame = &frame, .has_call_each = true});
   frame_finish(&frame);
}

_Noreturn static void
usage(const char *program)
{
   fprintf(stderr,
           "Usage: %s [--one-by-one] [--work NAME]... MESH...\n"
           "       %s --frame|--frame-calls... [--shrink 1..%u] [--work NAME]... MESH...\n",
           program, program, FRAME_MAX_SHRINK);
   exit(EXIT_USAGE);
}

static struct options
read_options(int argc, char **argv)
{
   struct options options = {.shrink = 1};
   const struct option known[] = {
      {"one-by-one", no_argument, &options.one_by_one, true},
      {"frame", no_argument, &options.frame, true},
      {"frame-calls", no_argument, &options.frame_calls, true},
      {"shrink", required_argument, NULL, 's'},
      {"work", required_argument, NULL, 'w'},
      {0},
   };

   for (int found; (found = getopt_long(argc, argv, "", known, NULL)) != -1;) {
      enum work work = 0;
      char *end = "";
      if (found == 's')
         options.shrink = strtoul(optarg, &end, 10);
      while (found == 'w' && work < WORK_COUNT && strcmp(optarg, work_names[work]) != 0)
         work++;
      if (found == '?' || *end || work == WORK_COUNT)
         usage(argv[0]);
      options.works |= found == 'w' ? BITFIELD_BIT(work) : 0;
   }

   if (optind == argc || options.shrink < 1 || options.shrink > FRAME_MAX_SHRINK ||
       (options.one_by_one && (options.frame || options.frame_calls)))
      usage(argv[0]);
   return options;
}

int
main(int argc, char **argv)
{
   const struct options options = read_options(argc, argv);
   struct program program = start();
   program.options = options;
   if (options.one_by_one)
      program.builder.base.record = record_one_by_one;

   for (int i = optind; i < argc; i++) {
      struct mesh mesh = mesh_load(argv[i]);
      if (options.frame || options.frame_calls)
         count_frames(&program, &mesh);
      else
         count_mesh(&program, &(struct workload){basename(argv[i]), &mesh}, i == optind);
      mesh_finish(&mesh);
   }

   peer_close(program.builder.peer);
   fclose(program.log);
   return EXIT_SUCCESS;
}
