/* SPDX-License-Identifier: MIT */

/* docs/debugging.md lists the keys. json-c writes a NULL object as null. */

#include "base/fail.h"
#include "base/json_fields.h"
#include "launch.h"
#include "operands.h"
#include "verdict.h"

static const char *const kind_names[] = {
   [VERDICT_FINISHED] = "finished",
   [VERDICT_FAULT] = "fault",
   [VERDICT_NOT_IN_DUMP] = "not_in_dump",
   [VERDICT_WAIT] = "wait",
   [VERDICT_STALL] = "stall",
   [VERDICT_ENDLESS_LOOP] = "endless_loop",
   [VERDICT_LOOP] = "loop",
   [VERDICT_UNEXPLAINED] = "unexplained",
};

static void
add_text_if_known(json_object *object, const char *key, const char *text)
{
   json_object_object_add(object, key, text && *text ? json_object_new_string(text) : NULL);
}

static json_object *
place_json(const struct verdict *verdict, const struct entry *entry)
{
   if (!entry)
      return NULL;

   json_object *place = json_new_object();
   const struct grl_source_line source = find_source_line(verdict->sources, entry->mark);

   json_set_count(place, "address", entry->address);
   add_text_if_known(place, "command", instruction_name(&entry->instruction));
   if (entry->instruction.kind == INSTRUCTION_WALKER)
      add_text_if_known(place, "kernel", describe_launch(verdict->listing, entry).kernel);
   add_text_if_known(place, "file", source.file);
   json_object_object_add(place, "line", source.line ? json_object_new_uint64(source.line) : NULL);
   return place;
}

static json_object *
places_json(const struct verdict *verdict, const struct suspects *suspects)
{
   json_object *places = json_new_array();

   for (unsigned i = 0; i < suspects->count; i++)
      json_object_array_add(places, place_json(verdict, suspects->entries[i]));
   return places;
}

static void
add_wait(json_object *object, const struct verdict *verdict)
{
   const struct wait_verdict *wait = &verdict->wait;
   const struct dump_name *name = find_name(&verdict->listing->state->buffer_names, wait->address);

   json_set_count(object, "address", wait->address);
   add_text_if_known(object, "buffer", name ? name->text : NULL);
   add_text_if_known(object, "operator", wait_operator(&verdict->listing->active->instruction));
   json_set_count(object, "wanted", wait->wanted);
   json_object_object_add(object, "found",
                          wait->has_found ? json_object_new_uint64(wait->found) : NULL);
   json_object_object_add(object, "store", place_json(verdict, wait->store));
   json_object_object_add(object, "dispatch", place_json(verdict, wait->writer));
   json_object_object_add(object, "last_dispatch", place_json(verdict, wait->last_dispatch));
   json_object_object_add(object, "pointing_dispatch",
                          place_json(verdict, wait->pointing_dispatch));
}

static void
add_dump(json_object *object, const struct listing *listing)
{
   const struct error_state *state = listing->state;
   const bool too_large = (state->notes & DUMP_TOO_LARGE) || listing->too_long;

   json_set_count(object, "pci_id", state->pci_id);
   add_text_if_known(object, "engine", state->engine);
   json_set_count(object, "batch", state->batch_address);
   json_set_count(object, "head", state->active_head);
   add_text_if_known(object, "head_command",
                     state->active_header ? header_name(listing->set, state->active_header) : NULL);
   add_text_if_known(object, "reason", state->reason);
   json_set_count(object, "commands", listing->count);
   json_set_flag(object, "damaged", state->notes & DUMP_DAMAGED);
   json_set_flag(object, "too_large", too_large);
}

json_object *
verdict_json(const struct verdict *verdict)
{
   json_object *object = json_new_object();

   add_text_if_known(object, "verdict", kind_names[verdict->kind]);
   json_object_object_add(object, "streamer", place_json(verdict, verdict->listing->active));
   if (verdict->kind == VERDICT_WAIT) {
      add_wait(object, verdict);
   } else if (verdict->kind == VERDICT_STALL) {
      json_object_object_add(object, "dispatches", places_json(verdict, &verdict->unfinished));
   } else if (verdict->kind == VERDICT_FAULT) {
      add_text_if_known(object, "message", verdict->listing->state->fault);
      json_object_object_add(object, "dispatch", place_json(verdict, verdict->faulting_dispatch));
   }
   json_object_object_add(object, "loops", places_json(verdict, &verdict->loops));
   add_dump(object, verdict->listing);
   return object;
}
