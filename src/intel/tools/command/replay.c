/* SPDX-License-Identifier: MIT */

#include <stdio.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "capture/cut.h"
#include "capture_options.h"
#include "report.h"
#include "scene/replay.h"

static const struct command_option replayed_builder_option = {
   "builder", "best|sah|fast", "in place of what each build prefers"};
static const struct command_option cut_option = {"output", "FOLDER",
                                                 "cut that build out, as a small capture", 'o'};

struct replayer {
   const struct arguments *arguments;
   struct capture *capture;
   struct device device;
   json_object *builds; /* NULL for text */
   uint32_t count, invalid;
};

static void
print_outcome(const struct captured *captured, const struct validation *validation,
              const struct check *then)
{
   printf("%s: ", structure_title(captured));
   if (*validation->error)
      printf("NOT VALID: %s\n", validation->error);
   else
      printf("valid, cost %.4f, %" PRIu64 " bytes\n", validation->cost, validation->header.size_B);
   if (then->validity == VALIDITY_INVALID)
      printf("   as captured, it was not valid: %s\n", then->error);
   fflush(stdout);
}

static json_object *
outcome_json(const struct captured *captured, const struct validation *validation,
             const struct check *then, double ms)
{
   json_object *outcome = report_captured(captured, validation, validation->error);

   json_set_rounded(outcome, "ms", ms);
   json_set_flag(outcome, "valid_as_captured", then->validity == VALIDITY_VALID);
   return outcome;
}

static struct validation
run_again(struct replayer *replayer, struct captured *captured, double *ms)
{
   char *subject = format_text("%s: %s", replayer->capture->path, structure_title(captured));
   replayer->device.subject = subject;

   struct own_builder own = own_builder(&replayer->device);
   struct replay replay = replay_create(&own.base, replayer->capture);
   replay.takes_stored = true;
   replay.overrides_preference = option_text(replayer->arguments, &replayed_builder_option);
   replay.preference = chosen_builder(replayer->arguments, &replayed_builder_option);

   const struct call *call =
      replay_record(&replay, &captured, 1, captured->event.kind == GRL_EVENT_UPDATE);
   *ms = own.base.run(&own.base);
   const struct validation validation = own_builder_validate_one(&own, call);

   builder_release(&own.base);
   replayer->device.subject = replayer->capture->path;
   free(subject);
   return validation;
}

static void
replay_one(struct replayer *replayer, struct captured *captured)
{
   const struct check then = captured_check(replayer->capture, captured);
   struct validation validation = {0};
   double ms = 0;

   if (captured_has_whole_inputs(replayer->capture, captured, validation.error))
      validation = run_again(replayer, captured, &ms);

   replayer->count++;
   replayer->invalid += *validation.error != '\0';
   if (replayer->builds)
      json_object_array_add(replayer->builds, outcome_json(captured, &validation, &then, ms));
   else
      print_outcome(captured, &validation, &then);
}

static void
cut_out(const struct arguments *arguments, struct capture *capture, struct captured *chosen)
{
   const char *output = option_text(arguments, &cut_option);
   const uint64_t size_B = capture_cut_out(capture, chosen, output);

   if (option_text(arguments, &json_option)) {
      json_object *report = json_new_object();
      json_set_count(report, "id", chosen->id);
      json_set_count(report, "bytes", size_B);
      print_json(report);
   } else {
      printf("%s: %s, in %" PRIu64 " bytes\n", output, structure_title(chosen), size_B);
   }
}

static void
replay_all(const struct arguments *arguments, struct capture *capture, struct captured *chosen)
{
   if (chosen && !captured_origin(chosen))
      fail("%s: %s has no inputs to replay", capture->path, structure_title(chosen));

   struct replayer replayer = {arguments, capture, open_device(arguments, capture->path)};
   if (option_text(arguments, &json_option))
      replayer.builds = json_new_array();

   for (uint32_t i = 0; i < capture->count; i++) {
      struct captured *captured = &capture->structures[i];
      if (chosen ? captured == captured_origin(chosen) : captured->event.geometries != NULL)
         replay_one(&replayer, captured);
   }
   if (!replayer.count)
      fail("%s: has no builds to replay", capture->path);

   if (replayer.builds) {
      json_object *report = json_new_object();
      json_set_text(report, "device", runner_device_name(replayer.device.runner));
      json_set_flag(report, "valid", !replayer.invalid);
      json_object_object_add(report, "builds", replayer.builds);
      print_json(report);
   }
   device_close(&replayer.device);
   if (replayer.invalid)
      fail("%s: %u of %u builds are damaged or not valid", capture->path, replayer.invalid,
           replayer.count);
}

static void
run_replay(const struct arguments *arguments)
{
   const bool cuts = option_text(arguments, &cut_option);
   if (cuts && !option_text(arguments, &build_option))
      fail_usage(arguments, "--output needs --build");

   struct capture *capture = open_capture(arguments->operands[0]);
   struct captured *chosen = chosen_structure(arguments, capture);

   if (cuts)
      cut_out(arguments, capture, chosen);
   else
      replay_all(arguments, capture, chosen);
   capture_close(capture);
}

const struct command replay_command = {
   .name = "replay",
   .operands = "CAPTURE",
   .summary = "Run a capture's builds again, and validate them",
   .details = "Without --build, it runs them all. An update starts from its first build, and a\n"
              "copy stands for the build that it copied. With --output nothing is run.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&build_option, &replayed_builder_option, &cut_option, &device_option,
                      &seed_option, &json_option),
   .run = run_replay,
};
