/* SPDX-License-Identifier: MIT */

/* Writes a capture's folder. After every entry its manifest is whole JSON, with an entry a line. */

#pragma once

#include <stdio.h>

#include "grl_capture.h"

struct grl_manifest {
   int folder;
   FILE *file; /* NULL until it is opened */
   bool has_entries;
};

/* An event that has run. */
struct grl_entry {
   struct grl_event event;
   uint32_t id;
   uint64_t submission;
   bool earlier; /* than the first wanted submission */
   char *name;
   struct grl_entry *source;

   struct grl_serialized_header *structure;
   void *inputs;
};

/* Each returns false with the cause in errno. Opening never replaces a capture. */
bool grl_manifest_open(struct grl_manifest *manifest, const struct grl_capture_options *options);
bool grl_manifest_add(struct grl_manifest *manifest, const struct grl_entry *entry);
bool grl_manifest_add_destruction(struct grl_manifest *manifest, uint64_t address,
                                  uint64_t submission);
bool grl_manifest_add_name(struct grl_manifest *manifest, uint32_t id, const char *name);
bool grl_manifest_add_stop(struct grl_manifest *manifest, const char *reason);

/* Whether an entry and then a stop fit GRL_CAPTURE_MAX_MANIFEST_B. NULL stands for a name or a
 * destruction.
 */
bool grl_manifest_has_room(const struct grl_manifest *manifest, const struct grl_entry *entry);

void grl_manifest_close(struct grl_manifest *manifest);
