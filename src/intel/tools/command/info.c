/* SPDX-License-Identifier: MIT */

#include "base/fail.h"
#include "capture_options.h"
#include "report.h"
#include "scene/replay.h"
#include "survey_report.h"

/* About a second of the model's time. Other updates are set against their first builds. */
#define MAX_REBUILT_ON_MODEL 80000

/* 0 if the rebuild is not valid. */
static double
rebuilt_cost(const struct device *device, struct capture *capture, struct captured *update)
{
   struct own_builder own = own_builder(device);
   struct replay replay = replay_create(&own.base, capture);
   replay.takes_stored = true;

   const struct call *call = replay_record(&replay, &update, 1, false);
   own.base.run(&own.base);
   const struct validation validation = own_builder_validate_one(&own, call);
   builder_release(&own.base);
   return *validation.error ? 0 : validation.cost;
}

static void
judge_update(struct survey *survey, const struct device *device, const struct standing *standing,
             uint64_t *allowance)
{
   struct captured *update = survey_update_of(standing);
   if (!update)
      return;

   /* A small build costs about as much as this many primitives. */
   const uint64_t price = MAX2(standing->captured->validation.header.primitive_count, 256);
   const bool rebuilds = price <= *allowance;
   *allowance -= rebuilds ? price : 0;
   survey_judge_update(survey, standing,
                       rebuilds ? rebuilt_cost(device, survey->capture, update) : 0);
}

static void
judge_updates(const struct arguments *arguments, struct survey *survey)
{
   struct device device = open_device(arguments, survey->capture->path);
   uint64_t allowance = runner_is_model(device.runner) ? MAX_REBUILT_ON_MODEL : UINT64_MAX;

   /* A builder that made a wrong tree may also fault, which would lose the report. */
   if (survey->invalid)
      allowance = 0;

   if (survey->top)
      judge_update(survey, &device, standing_of(survey, survey->top), &allowance);
   for (uint32_t i = 0; i < survey->ranked; i++)
      judge_update(survey, &device, survey->by_cost[i], &allowance);
   device_close(&device);
}

static void
survey_capture(const struct arguments *arguments, const char *path)
{
   struct capture *capture = open_capture(path);
   struct captured *top = chosen_structure(arguments, capture);
   if (top && !top->event.top_level)
      fail("%s: %s is no top level: see 'grl info %s/%u.as'", path, structure_title(top), path,
           top->id);

   struct survey survey = survey_create(capture, top ? top : capture_last_top(capture));
   judge_updates(arguments, &survey);
   if (option_text(arguments, &json_option))
      print_json(survey_json(&survey));
   else
      print_survey(&survey);

   for (uint32_t i = 0; i < capture->count; i++) {
      const struct standing *standing = &survey.standings[i];
      if (standing->check.validity != VALIDITY_VALID) {
         fail("%s: %s is %s: %s", path, structure_title(standing->captured),
              standing->check.validity == VALIDITY_DAMAGED ? "damaged" : "not valid",
              standing->check.error);
      }
   }
   survey_finish(&survey);
   capture_close(capture);
}

static void
run_info(const struct arguments *arguments)
{
   const char *path = arguments->operands[0];
   if (is_capture(path)) {
      survey_capture(arguments, path);
      return;
   }

   refuse_without_capture(arguments, &build_option);
   struct as_file file = as_file_load(path);
   print_report(arguments, path, report_structure(&file.validation));
   as_file_finish(&file);
}

const struct command info_command = {
   .name = "info",
   .operands = "FILE.as|CAPTURE",
   .summary = "Validate a structure or a capture, and report on it",
   .details = "A capture's structures are checked against their inputs, and ranked by their share\n"
              "of the scene's cost and by bytes. Updated ones are built anew, for comparison.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&build_option, &device_option, &json_option),
   .run = run_info,
};
