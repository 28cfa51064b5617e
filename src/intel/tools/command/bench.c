/* SPDX-License-Identifier: MIT */

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "util/bitscan.h"

#include "base/fail.h"
#include "base/json_fields.h"
#include "bench/bench.h"
#include "bench/inputs.h"
#include "bench/rays.h"
#include "capture_options.h"
#include "options.h"
#include "scene/device.h"

#define DEFAULT_RUNS 15
#define MAX_RUNS     100000

static const struct command_option inputs_option = {"inputs", "NAME,...",
                                                    "which of the inputs above to time"};
static const struct command_option work_option = {
   "work", "NAME,...", "of best, sah, fast, update, fast-update, captured and rays"};
static const struct command_option timed_builder_option = {
   "builder", "best|sah|fast", "time only its builds, and rays through its trees (default best)"};
static const struct command_option runs_option = {"runs", "N",
                                                  "how many to take the median of (default 15)"};
static const struct command_option shrink_option = {"shrink", "N",
                                                    "divide the frame's counts and sizes by N"};
static const struct command_option validate_option = {"validate", "last|all|none",
                                                      "which runs' trees (default last)"};
static const struct command_option no_vulkan_option = {"no-vulkan", NULL,
                                                       "time our builders alone"};
static const struct command_option profile_option = {"profile", NULL,
                                                     "also show each kernel's share"};
static const struct command_option timed_device_option = {"device", "DEVICE",
                                                          DEVICES " (default opencl)"};

/* In a set of works, after those of the builders. */
#define RAYS_BIT BITFIELD_BIT(WORK_COUNT)

struct session {
   struct bench bench;
   uint32_t works;
   json_object *report, *rows; /* NULL for a table */
   json_object *ray_rows;
   unsigned invalid_rows;
};

static void
run_workload(struct session *session, const struct workload *workload)
{
   u_foreach_bit(work, session->works & ~RAYS_BIT) {
      if (!work_primitives(workload, work))
         continue;

      const struct bench_row row = bench_measure(&session->bench, workload, work);
      session->invalid_rows += *row.trees.error != '\0';
      if (session->report)
         json_object_array_add(session->rows, bench_row_json(&session->bench, &row));
      else
         bench_print_row(&session->bench, &row);
   }

   const bool is_one_tree =
      workload->capture ? workload->top != NULL : !workload->slice_count && !workload->frame;
   if (session->works & RAYS_BIT && is_one_tree && work_primitives(workload, WORK_SAH))
      bench_rays(&session->bench, workload, session->ray_rows);
}

/* A mesh, or else a capture. */
struct operand {
   struct mesh mesh;
   struct capture *capture;
   struct captured *top;
};

static struct operand
load_operand(const struct arguments *arguments, const char *path)
{
   if (!is_capture(path))
      return (struct operand){mesh_load(path)};

   struct capture *capture = open_capture(path);
   struct captured *top = chosen_structure(arguments, capture);
   if (top && !top->event.top_level)
      fail("%s: %s is no top level: cut it out with 'grl replay'", path, structure_title(top));
   return (struct operand){.capture = capture, .top = top ? top : capture_last_top(capture)};
}

static void
run_operand(struct session *session, const char *path, struct operand *operand)
{
   if (!operand->capture) {
      run_workload(session, &(struct workload){basename(path), &operand->mesh});
      mesh_finish(&operand->mesh);
      return;
   }

   char *real = realpath(path, NULL), name[NAME_MAX + sizeof("/bottom")];
   const char *folder = basename(real ? real : path);

   snprintf(name, sizeof(name), "%s/bottom", folder);
   run_workload(session, &(struct workload){name, .capture = operand->capture});

   snprintf(name, sizeof(name), "%s/top", folder);
   if (operand->top)
      run_workload(session,
                   &(struct workload){name, .capture = operand->capture, .top = operand->top});
   capture_close(operand->capture);
   free(real);
}

static void
run_recording(struct session *session, struct inputs *inputs)
{
   static const struct {
      enum input input;
      const char *key;
   } recordings[] = {
      {INPUT_SLICES, "recording_ms"},
      {INPUT_FRAME, "frame_recording_ms"},
      {INPUT_FRAME_CALLS, "frame_calls_recording_ms"},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(recordings); i++) {
      const struct workload workload = input_workload(inputs, recordings[i].input);
      const double ms = bench_recording_ms(&session->bench, &workload);
      if (session->report)
         json_set_real(session->report, recordings[i].key, ms);
      else
         printf("%sRecording %s takes %.3f ms of CPU.\n", i ? "" : "\n", workload.name, ms);
   }
}

static void
run_inputs(struct session *session, uint32_t chosen, uint32_t shrink)
{
   struct inputs inputs = inputs_create(shrink);
   u_foreach_bit(input, chosen) {
      if (input == INPUT_RECORDING) {
         run_recording(session, &inputs);
      } else {
         const struct workload workload = input_workload(&inputs, input);
         run_workload(session, &workload);
      }
   }
   inputs_finish(&inputs);
}

static void
open_devices(struct bench *bench, const struct arguments *arguments)
{
   const char *name = option_text(arguments, &timed_device_option);
   bench->device = open_named_device(arguments, name ? name : "opencl", "bench");

   struct opencl_device *opencl = runner_opencl(bench->device.runner);
   const char *error =
      opencl && bench->profile ? opencl_measure_bandwidth(opencl, &bench->bytes_per_ms) : NULL;
   if (error)
      fail("%s", error);
   if (!opencl && bench->profile && !sim_enable_profile(runner_gpu(bench->device.runner)))
      fail("out of memory");

   bench->why_no_peer = "--no-vulkan was given";
   if (!option_text(arguments, &no_vulkan_option))
      bench->peer = peer_open(runner_device_name(bench->device.runner), &bench->why_no_peer);
}

static void
choose_builder(struct session *session, const struct arguments *arguments)
{
   static const enum work builders[] = {WORK_BEST, WORK_SAH, WORK_FAST};

   session->bench.traced = builders[option_choice(arguments, &timed_builder_option)];
   if (option_text(arguments, &timed_builder_option))
      session->works &= RAYS_BIT | BITFIELD_BIT(session->bench.traced);
}

static void
run(const struct arguments *arguments)
{
   const char *works[WORK_COUNT + 1] = {[WORK_COUNT] = "rays"};
   memcpy(works, work_names, sizeof(work_names));

   struct session session = {
      .bench.runs = option_number(arguments, &runs_option, 1, MAX_RUNS, DEFAULT_RUNS),
      .bench.validation = option_choice(arguments, &validate_option),
      .bench.profile = option_text(arguments, &profile_option),
      .works = option_set(arguments, &work_option, works, ARRAY_SIZE(works),
                          BITFIELD_MASK(ARRAY_SIZE(works))),
      .ray_rows = json_new_array(),
   };
   choose_builder(&session, arguments);
   const uint32_t inputs = option_set(arguments, &inputs_option, input_names, INPUT_COUNT,
                                      arguments->operand_count ? 0 : BITFIELD_MASK(INPUT_COUNT));
   const uint32_t shrink = option_number(arguments, &shrink_option, 1, FRAME_MAX_SHRINK, 1);

   /* A bad file fails before anything is timed. */
   struct operand *operands = ALLOCATE(struct operand, arguments->operand_count);
   for (unsigned i = 0; i < arguments->operand_count; i++)
      operands[i] = load_operand(arguments, arguments->operands[i]);

   open_devices(&session.bench, arguments);
   if (option_text(arguments, &json_option)) {
      session.report = bench_heading_json(&session.bench);
      session.rows = json_new_array();
      json_object_object_add(session.report, "rows", session.rows);
      json_object_object_add(session.report, "ray_rows", json_object_get(session.ray_rows));
   } else {
      bench_print_heading(&session.bench, session.works != RAYS_BIT);
   }

   for (unsigned i = 0; i < arguments->operand_count; i++)
      run_operand(&session, arguments->operands[i], &operands[i]);
   free(operands);
   if (inputs)
      run_inputs(&session, inputs, shrink);

   if (session.report)
      print_json(session.report);
   else if (json_object_array_length(session.ray_rows))
      bench_print_rays(session.ray_rows);
   json_object_put(session.ray_rows);
   if (session.bench.peer)
      peer_close(session.bench.peer);
   device_close(&session.bench.device);
   if (session.invalid_rows)
      fail("a tree is invalid in %u of the rows", session.invalid_rows);
}

const struct command bench_command = {
   .name = "bench",
   .operands = "[MESH|CAPTURE...]",
   .summary = "Time our builders against the machine's Vulkan driver",
   .details = "A capture gives rows for its live bottom levels, in one call, and for its top\n"
              "level. Without either, all of these inputs are timed:\n"
              "  piece-100, piece-1000, piece-10000\n"
              "               so many triangles of the bunny\n"
              "  bunny        69,666 triangles\n"
              "  subdivided   the bunny, subdivided twice\n"
              "  grid         that, on a 3x3 grid\n"
              "  slices       1000 structures of 1000 triangles, in one call\n"
              "  tlas-1000, tlas-20000, tlas\n"
              "               so many instances, and 100,000\n"
              "  frame        a game's updates, builds, copies, queries and top level\n"
              "  frame-calls  that, with a call for each update and build\n"
              "  recording    the CPU time to record the slices and the frames\n",
   .max_operands = UINT32_MAX,
   .options = OPTIONS(&inputs_option, &work_option, &timed_builder_option, &build_option,
                      &runs_option, &shrink_option, &validate_option, &no_vulkan_option,
                      &profile_option, &timed_device_option, &json_option),
   .run = run,
};
