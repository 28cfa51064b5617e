/* SPDX-License-Identifier: MIT */

/* What a capture's structures cost its scene, and what its program could mend. */

#pragma once

#include "util/u_dynarray.h"

#include "inputs.h"

enum finding_kind {
   FINDING_DANGLING,
   FINDING_OVERLAP,
   FINDING_STALE_UPDATE,
   FINDING_UNPAIRED,
   FINDING_NOT_COMPACTED,
   FINDING_KINDS,
};

/* For programs, and for people. */
extern const char *const finding_names[FINDING_KINDS], *const finding_titles[FINDING_KINDS];

struct finding {
   enum finding_kind kind;
   const struct captured *captured;
   char message[200];
};

/* What the survey knows of one structure. */
struct standing {
   struct captured *captured;
   struct check check;
   uint32_t instances; /* that rays can hit */
   double blocks;      /* that a random ray through the scene fetches from it */
};

struct survey {
   struct capture *capture;
   struct standing *standings; /* as the capture's structures */
   uint32_t invalid, damaged;

   const struct captured *top; /* NULL if there is no scene, or it is unsound */
   double blocks;

   /* The sound bottom levels that are live or in the scene, the largest first. */
   struct standing **by_cost, **by_bytes;
   uint32_t ranked;

   struct util_dynarray findings; /* struct finding */
};

/* Checks every structure. The top level may be NULL. */
struct survey survey_create(struct capture *capture, struct captured *top);
void survey_finish(struct survey *survey);

struct standing *standing_of(const struct survey *survey, const struct captured *captured);

/* The update that gave a valid structure its content, if it is live or in the scene. */
struct captured *survey_update_of(const struct standing *standing);

/* Adds a finding if that costs far more than a rebuild: one that was measured, or at a cost of 0
 * its own first build.
 */
void survey_judge_update(struct survey *survey, const struct standing *standing,
                         double rebuilt_cost);
