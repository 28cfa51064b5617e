/* SPDX-License-Identifier: MIT */

#include "survey_report.h"

#include <stdio.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "capture_options.h"
#include "report.h"

/* Of each list, in text. */
#define SHOWN 10

static double
share_of(const struct survey *survey, const struct standing *standing)
{
   return survey->top ? standing->blocks / survey->blocks : 0;
}

static json_object *
standing_json(const struct survey *survey, const struct standing *standing)
{
   const struct captured *captured = standing->captured;
   json_object *object = report_captured(captured, &captured->validation, standing->check.error);

   json_set_text(object, "checked", standing->check.against_inputs ? "inputs" : "structure");
   json_set_flag(object, "live", captured->end == STILL_LIVE);
   json_set_count(object, "reserved_bytes", captured->event.room_B);
   if (!captured->event.top_level)
      json_set_count(object, "instanced", standing->instances);
   json_set_real(object, "share", share_of(survey, standing));
   return object;
}

static json_object *
ranking_json(struct standing *const *standings, uint32_t count)
{
   json_object *ids = json_new_array();
   for (uint32_t i = 0; i < count; i++)
      json_object_array_add(ids, json_object_new_uint64(standings[i]->captured->id));
   return ids;
}

json_object *
survey_json(const struct survey *survey)
{
   json_object *report = json_new_object();
   json_object *structures = json_new_array(), *findings = json_new_array();
   const struct capture *capture = survey->capture;
   json_object *scene = survey->top ? json_new_object() : NULL;

   for (uint32_t i = 0; i < capture->count; i++)
      json_object_array_add(structures, standing_json(survey, &survey->standings[i]));
   util_dynarray_foreach(&survey->findings, struct finding, finding) {
      json_object *object = json_new_object();
      json_set_text(object, "kind", finding_names[finding->kind]);
      json_set_count(object, "id", finding->captured->id);
      json_set_text(object, "message", finding->message);
      json_object_array_add(findings, object);
   }
   if (scene) {
      json_set_count(scene, "id", survey->top->id);
      json_set_count(scene, "instances", survey->top->validation.header.instance_count);
      json_set_rounded(scene, "cost", survey->blocks);
   }

   json_set_text(report, "application", capture->application);
   json_set_text(report, "device", capture->device);
   json_set_flag(report, "valid", !survey->invalid && !survey->damaged);
   json_set_flag(report, "complete", !capture->cut_off && !capture->stop_reason);
   json_object_object_add(report, "scene", scene);
   json_object_object_add(report, "by_cost", ranking_json(survey->by_cost, survey->ranked));
   json_object_object_add(report, "by_bytes", ranking_json(survey->by_bytes, survey->ranked));
   json_object_object_add(report, "findings", findings);
   json_object_object_add(report, "structures", structures);
   return report;
}

static void
print_rest(uint32_t count)
{
   if (count > SHOWN)
      printf("  and %u more, which --json lists\n", count - SHOWN);
}

static void
print_faults(const struct survey *survey, enum validity validity, const char *heading)
{
   uint32_t count = 0;

   for (uint32_t i = 0; i < survey->capture->count; i++) {
      const struct standing *standing = &survey->standings[i];
      const struct captured *source = standing->captured->source;
      if (standing->check.validity != validity || count++ >= SHOWN)
         continue;

      if (count == 1)
         printf("\n%s\n", heading);
      printf("  %s, in submission %" PRIu64 ": ", structure_title(standing->captured),
             standing->captured->submission);
      if (validity == VALIDITY_INVALID && source &&
          standing_of(survey, source)->check.validity == validity)
         printf("comes from %s\n", structure_title(source));
      else
         puts(standing->check.error);
   }
   print_rest(count);
}

static void
print_ranking(const struct survey *survey, struct standing *const *standings, const char *heading)
{
   if (survey->ranked) {
      printf("\n%s\n  %6s %9s %10s %8s %11s  %s\n", heading, "share", "instances", "primitives",
             "cost", "bytes", "structure");
   }
   for (uint32_t i = 0; i < MIN2(survey->ranked, SHOWN); i++) {
      const struct captured *captured = standings[i]->captured;
      printf("  %5.1f%% %9u %10u %8.2f %11" PRIu64 "  %s\n", 100 * share_of(survey, standings[i]),
             standings[i]->instances, captured->validation.header.primitive_count,
             captured->validation.cost, captured->size_B, structure_title(captured));
   }
   print_rest(survey->ranked);
}

static void
print_findings(const struct survey *survey)
{
   if (survey->findings.size)
      puts("\nTo mend");

   for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
      uint32_t count = 0;
      util_dynarray_foreach(&survey->findings, struct finding, finding) {
         if (finding->kind == kind && count++ < SHOWN) {
            printf("  %s: %s: %s\n", finding_titles[kind], structure_title(finding->captured),
                   finding->message);
         }
      }
      print_rest(count);
   }
}

void
print_survey(const struct survey *survey)
{
   const struct capture *capture = survey->capture;
   char *application = printable(capture->application), *device = printable(capture->device);
   uint32_t live = 0;

   for (uint32_t i = 0; i < capture->count; i++)
      live += capture->structures[i].end == STILL_LIVE;
   printf("%s: %u structures, %u of them live, %s\n  from %s on %s\n", capture->path,
          capture->count, live, survey->invalid || survey->damaged ? "NOT ALL VALID" : "all valid",
          application, device);
   free(application);
   free(device);

   if (survey->top) {
      const struct standing *top = standing_of(survey, survey->top);
      printf(
         "  the scene is %s: %u instances, %.2f blocks a ray, %.1f%% of them in the top level\n",
         structure_title(survey->top), survey->top->validation.header.instance_count,
         survey->blocks, 100 * share_of(survey, top));
   }

   print_faults(survey, VALIDITY_INVALID, "Not valid");
   print_faults(survey, VALIDITY_DAMAGED, "Damaged");
   if (survey->top)
      print_ranking(survey, survey->by_cost, "By their share of the scene's cost");
   print_ranking(survey, survey->by_bytes, "By bytes");
   print_findings(survey);
}
