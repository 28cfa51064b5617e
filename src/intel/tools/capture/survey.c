/* SPDX-License-Identifier: MIT */

#include "survey.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/fail.h"
#include "base/vector.h"
#include "overlap.h"

#define STALE_COST_RATIO 1.5

/* Below these, nothing is worth a developer's time. */
#define FEW_TRIANGLES 64
#define FEW_BYTES     4096

/* Meshes of quads pair nearly all their triangles, and scanned ones three quarters. */
#define FEW_PAIRED 0.25

#define MUCH_UNUSED 0.2

const char *const finding_names[FINDING_KINDS] = {"dangling", "overlap", "stale_update", "unpaired",
                                                  "not_compacted"};
const char *const finding_titles[FINDING_KINDS] = {"dangling instances", "overlapping instances",
                                                   "stale update", "unpaired triangles",
                                                   "missing compaction"};

static void PRINTFLIKE(4, 5) add_finding(struct survey *survey, enum finding_kind kind,
                                         const struct captured *captured, const char *format, ...)
{
   struct finding *finding = APPEND(&survey->findings, struct finding);
   va_list args;

   *finding = (struct finding){kind, captured};
   va_start(args, format);
   vsnprintf(finding->message, sizeof(finding->message), format, args);
   va_end(args);
}

struct standing *
standing_of(const struct survey *survey, const struct captured *captured)
{
   return &survey->standings[captured - survey->capture->structures];
}

static bool
matters(const struct standing *standing)
{
   return standing->captured->end == STILL_LIVE || standing->instances;
}

/* Over all boxes of a tree: the areas of their faces across each axis, and their leaves. */
struct tree_sums {
   double faces[3];
   uint64_t single_triangles, paired_triangles;
};

static void
add_child(void *context, const struct tree_child *child, UNUSED unsigned depth)
{
   struct tree_sums *sums = context;
   const struct tree_box *box = &child->box;

   for (unsigned axis = 0; axis < 3; axis++) {
      const unsigned a = (axis + 1) % 3, b = (axis + 2) % 3;
      sums->faces[axis] += (box->upper[a] - box->lower[a]) * (box->upper[b] - box->lower[b]);
   }
   if (child->type == GRL_BLOCK_QUAD) {
      const unsigned count = tree_triangles(child->block, (struct tree_triangle[2]){0});
      *(count == 1 ? &sums->single_triangles : &sums->paired_triangles) += count;
   }
}

static struct tree_sums
sum_tree(const void *structure)
{
   struct tree_sums sums = {0};
   tree_walk(structure, add_child, &sums);
   return sums;
}

/* A ray meets a box as often as its area says, also after a transform has slanted it. */
static double
area_in_world(const struct tree_sums *sums, const float to_world[3][4])
{
   double area = 0;
   for (unsigned axis = 0; axis < 3; axis++) {
      const unsigned a = (axis + 1) % 3, b = (axis + 2) % 3;
      const struct vector u = {to_world[0][a], to_world[1][a], to_world[2][a]};
      const struct vector v = {to_world[0][b], to_world[1][b], to_world[2][b]};
      area += sums->faces[axis] * vector_length(vector_cross(u, v));
   }
   return area;
}

static struct captured *
bottom_of(const struct survey *survey, const struct instanced *scene, uint32_t bottom)
{
   return capture_bottom(survey->capture, survey->top, scene->bottoms[bottom].address);
}

static void
share_out_cost(struct survey *survey, const struct instanced *scene)
{
   const struct tree_box bounds = tree_bounds(scene->top);
   const double scene_area = tree_box_area(&bounds);
   const double per_area = isnormal(scene_area) ? 1 / scene_area : 0;

   struct tree_sums *sums = ALLOCATE(struct tree_sums, scene->bottom_count);
   for (uint32_t i = 0; i < scene->bottom_count; i++)
      sums[i] = sum_tree(scene->bottoms[i].data);

   const struct tree_sums top = sum_tree(scene->top);
   survey->blocks = 1 + (top.faces[0] + top.faces[1] + top.faces[2]) * per_area;
   standing_of(survey, survey->top)->blocks = survey->blocks;

   for (uint32_t i = 0; i < scene->instance_count; i++) {
      const struct placed_instance *instance = &scene->instances[i];
      if (instance->bottom == NO_BOTTOM)
         continue;

      /* The instance's own box stands for its structure's root. */
      const double blocks =
         per_area * (tree_box_area(&instance->box) +
                     area_in_world(&sums[instance->bottom], instance->leaf.to_world));
      struct standing *standing = standing_of(survey, bottom_of(survey, scene, instance->bottom));
      standing->instances++;
      standing->blocks += blocks;
      survey->blocks += blocks;
   }
   free(sums);
}

static void
find_in_scene(struct survey *survey, const struct instanced *scene)
{
   struct overlap *overlaps = find_overlaps(scene);

   for (uint32_t i = 0; i < scene->bottom_count; i++) {
      const struct captured *bottom = bottom_of(survey, scene, i);
      const uint32_t instances = standing_of(survey, bottom)->instances;

      if (bottom->destroyed && survey->top->end == STILL_LIVE) {
         add_finding(survey, FINDING_DANGLING, bottom,
                     "was destroyed, but %u instances of top level %u still point to it", instances,
                     survey->top->id);
      }
      if (overlaps[i].count) {
         add_finding(survey, FINDING_OVERLAP, bottom,
                     "%u of its %u instances share most of their box with another, as instance %u "
                     "does with %u: merge such structures, or split them by place",
                     overlaps[i].count, instances, overlaps[i].instance, overlaps[i].other);
      }
   }
   free(overlaps);
}

static void
find_in_bottom(struct survey *survey, struct captured *bottom)
{
   const struct tree_sums sums = sum_tree(bottom->structure);
   const uint64_t triangles = sums.single_triangles + sums.paired_triangles;

   if (triangles >= FEW_TRIANGLES && sums.paired_triangles < FEW_PAIRED * triangles) {
      add_finding(survey, FINDING_UNPAIRED, bottom,
                  "%.0f%% of its triangles have a leaf to themselves: %s",
                  100.0 * sums.single_triangles / triangles,
                  bottom->validation.header.flags & GRL_STRUCTURE_UNPAIRED
                     ? "ALLOW_DATA_ACCESS forbids pairs"
                     : "let neighbours share vertices, and follow each other in the input");
   }

   /* What is built anew in every frame is not worth compacting. */
   const struct grl_event *event = &bottom->event;
   const uint64_t unused_B = event->room_B - MIN2(bottom->size_B, event->room_B);
   if (event->kind == GRL_EVENT_BUILD && bottom->end == STILL_LIVE && !bottom->was_compacted &&
       unused_B >= FEW_BYTES && unused_B >= MUCH_UNUSED * event->room_B &&
       !(event->flags & VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR)) {
      add_finding(survey, FINDING_NOT_COMPACTED, bottom,
                  "compaction would free %" PRIu64 " of its %" PRIu64 " bytes%s", unused_B,
                  event->room_B,
                  event->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR
                     ? ""
                     : ", and needs ALLOW_COMPACTION");
   }
}

static int
compare_bytes(const void *a, const void *b)
{
   const struct captured *first = (*(struct standing *const *)a)->captured;
   const struct captured *second = (*(struct standing *const *)b)->captured;
   if (first->size_B != second->size_B)
      return first->size_B > second->size_B ? -1 : 1;
   return first->id < second->id ? -1 : 1;
}

static int
compare_costs(const void *a, const void *b)
{
   const double first = (*(struct standing *const *)a)->blocks;
   const double second = (*(struct standing *const *)b)->blocks;
   return first == second ? compare_bytes(a, b) : first > second ? -1 : 1;
}

static int
compare_findings(const void *a, const void *b, void *survey)
{
   const struct finding *first = a, *second = b;
   const struct standing *standings[] = {standing_of(survey, first->captured),
                                         standing_of(survey, second->captured)};
   return first->kind != second->kind ? (int)first->kind - (int)second->kind
                                      : compare_costs(&standings[0], &standings[1]);
}

static void
rank(struct survey *survey)
{
   const uint32_t count = survey->capture->count;

   survey->by_cost = ALLOCATE(struct standing *, count);
   survey->by_bytes = ALLOCATE(struct standing *, count);
   for (uint32_t i = 0; i < count; i++) {
      struct standing *standing = &survey->standings[i];
      if (!standing->captured->event.top_level && matters(standing) &&
          captured_is_sound(survey->capture, standing->captured))
         survey->by_cost[survey->ranked++] = standing;
   }

   memcpy(survey->by_bytes, survey->by_cost, survey->ranked * sizeof(*survey->by_cost));
   qsort(survey->by_cost, survey->ranked, sizeof(*survey->by_cost), compare_costs);
   qsort(survey->by_bytes, survey->ranked, sizeof(*survey->by_bytes), compare_bytes);
}

static void
check_all(struct survey *survey)
{
   for (uint32_t i = 0; i < survey->capture->count; i++) {
      struct captured *captured = &survey->capture->structures[i];
      const struct check check = captured_check(survey->capture, captured);

      survey->standings[i] = (struct standing){captured, check};
      survey->invalid += check.validity == VALIDITY_INVALID;
      survey->damaged += check.validity == VALIDITY_DAMAGED;

      /* A top level that was kept only as an update's source has outlived its structures. */
      if (check.dangling &&
          (!captured->earlier || captured->end >= survey->capture->first_wanted)) {
         add_finding(survey, FINDING_DANGLING, captured,
                     "%u of its instances point to no live structure, as instance %u does to "
                     "0x%" PRIx64,
                     check.dangling, check.first_dangling, check.dangling_address);
      }
   }
}

struct survey
survey_create(struct capture *capture, struct captured *top)
{
   struct survey survey = {capture, ALLOCATE(struct standing, capture->count)};

   check_all(&survey);
   if (top && captured_is_sound(capture, top)) {
      struct instanced scene = captured_scene(capture, top, captured_is_sound);
      survey.top = top;
      share_out_cost(&survey, &scene);
      find_in_scene(&survey, &scene);
      instanced_finish(&scene);
   }

   rank(&survey);
   if (survey.findings.size) {
      qsort_r(survey.findings.data, util_dynarray_num_elements(&survey.findings, struct finding),
              sizeof(struct finding), compare_findings, &survey);
   }
   for (uint32_t i = 0; i < survey.ranked; i++)
      find_in_bottom(&survey, survey.by_bytes[i]->captured);
   return survey;
}

void
survey_finish(struct survey *survey)
{
   free(survey->standings);
   free(survey->by_cost);
   free(survey->by_bytes);
   util_dynarray_fini(&survey->findings);
}

struct captured *
survey_update_of(const struct standing *standing)
{
   struct captured *origin = captured_origin(standing->captured);
   return standing->check.validity == VALIDITY_VALID && matters(standing) && origin &&
                origin->event.kind == GRL_EVENT_UPDATE
             ? origin
             : NULL;
}

void
survey_judge_update(struct survey *survey, const struct standing *standing, double rebuilt_cost)
{
   struct captured *first = survey_update_of(standing)->source;
   const double cost = standing->captured->validation.cost;
   double fresh_cost = rebuilt_cost;

   if (!fresh_cost && first && captured_is_sound(survey->capture, first))
      fresh_cost = first->validation.cost;
   if (fresh_cost && cost > STALE_COST_RATIO * fresh_cost) {
      add_finding(survey, FINDING_STALE_UPDATE, standing->captured,
                  "costs %.1f blocks a ray after its updates, and %.1f %s: rebuild it", cost,
                  fresh_cost, rebuilt_cost ? "if built anew" : "when it was built");
   }
}
