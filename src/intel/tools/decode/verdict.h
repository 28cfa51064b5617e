/* SPDX-License-Identifier: MIT */

/* Why the streamer stands where it does, and which commands are to blame. */

#pragma once

#include <json-c/json.h>

#include "listing.h"
#include "sources.h"

/* Of each kind of suspect. */
#define MAX_SUSPECTS 8

enum verdict_kind {
   VERDICT_FINISHED,
   VERDICT_FAULT,
   VERDICT_NOT_IN_DUMP,
   VERDICT_WAIT,
   VERDICT_STALL,
   VERDICT_ENDLESS_LOOP,
   VERDICT_LOOP, /* which may be endless */
   VERDICT_UNEXPLAINED,
};

/* An entry is NULL where the batch has no such command. */
struct wait_verdict {
   uint64_t address;
   uint32_t wanted, found;
   bool has_found;

   const struct entry *store; /* the streamer's own, to the dword */
   bool stored_before_wait;

   /* The dispatch whose post-sync goes to the dword, or else the other two. */
   const struct entry *writer;
   const struct entry *last_dispatch, *pointing_dispatch;
};

struct suspects {
   const struct entry *entries[MAX_SUSPECTS];
   unsigned count;
};

struct verdict {
   const struct listing *listing;
   const struct sources *sources;
   enum verdict_kind kind;

   struct wait_verdict wait;
   const struct entry *faulting_dispatch; /* NULL if the streamer itself faulted */
   struct suspects unfinished;            /* dispatches since the last stall, latest first */
   struct suspects loops;                 /* their closing jumps, innermost first */
};

struct verdict reach_verdict(const struct listing *listing, const struct sources *sources);

void print_verdict(FILE *out, const struct verdict *verdict);
json_object *verdict_json(const struct verdict *verdict);
