/* SPDX-License-Identifier: MIT */

/* From a manifest's events to a capture's structures, and the time that each of them lives. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "capture.h"

struct reader {
   struct capture *capture;
   uint32_t event;
};

static _Noreturn void
refuse_key(const struct reader *reader, const char *key, const char *why)
{
   fail("%s/" GRL_CAPTURE_MANIFEST ": event %u: \"%s\" %s", reader->capture->path, reader->event,
        key, why);
}

static json_object *
member(const struct reader *reader, json_object *object, const char *key, json_type type)
{
   json_object *value = json_object_object_get(object, key);
   if (!json_object_is_type(value, type))
      refuse_key(reader, key, value ? "has the wrong type" : "is missing");
   return value;
}

static uint64_t
number(const struct reader *reader, json_object *object, const char *key, uint64_t max)
{
   const int64_t value = json_object_get_int64(member(reader, object, key, json_type_int));
   if (value < 0 || (uint64_t)value > max)
      refuse_key(reader, key, "is out of range");
   return value;
}

static unsigned
choice(const struct reader *reader, json_object *object, const char *key, const char *const *names,
       unsigned count)
{
   const char *given = json_object_get_string(member(reader, object, key, json_type_string));
   for (unsigned i = 0; i < count; i++) {
      if (strcmp(given, names[i]) == 0)
         return i;
   }
   refuse_key(reader, key, "has an unknown value");
}

static bool
has_text(json_object *object, const char *key, const char *text)
{
   const char *given = json_get_text(object, key);
   return given && strcmp(given, text) == 0;
}

static char *
optional_text(json_object *object, const char *key)
{
   json_object *value = json_object_object_get(object, key);
   return allocated(
      strdup(json_object_is_type(value, json_type_string) ? json_object_get_string(value) : ""));
}

static uint64_t
read_address(const struct reader *reader, json_object *event)
{
   const char *text = json_object_get_string(member(reader, event, "address", json_type_string));
   char *end;
   const uint64_t address = strtoull(text, &end, 16);

   if (*end || address == 0 || address > GRL_ADDRESS_BITS || address % GRL_BLOCK_B)
      refuse_key(reader, "address", "is not one that a structure can have");
   return address;
}

static struct grl_event_geometry
read_geometry(const struct reader *reader, json_object *given, bool top_level)
{
   struct grl_event_geometry geometry = {
      .type = choice(reader, given, "type", grl_geometry_names, ARRAY_SIZE(grl_geometry_names)),
      .flags = number(reader, given, "flags", UINT32_MAX),
      .count = number(reader, given, "count", top_level ? GRL_MAX_INSTANCES : GRL_MAX_PRIMITIVES),
      .stride_B = number(reader, given, "stride", UINT32_MAX),
   };
   if (top_level != (geometry.type == VK_GEOMETRY_TYPE_INSTANCES_KHR))
      refuse_key(reader, "type", "is not for this level");

   if (geometry.type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
      geometry.vertex_format = number(reader, given, "format", INT32_MAX);
      geometry.index_B = number(reader, given, "index_bytes", sizeof(uint32_t));
      geometry.has_transform = json_get_flag(given, "transform");
      if (geometry.count && !grl_vertex_size(geometry.vertex_format))
         refuse_key(reader, "format", "is not a known vertex format");
   }
   return geometry;
}

static void
read_geometries(const struct reader *reader, json_object *given, struct grl_event *event)
{
   json_object *list = member(reader, given, "geometries", json_type_array);

   event->flags = number(reader, given, "flags", UINT32_MAX);
   event->geometry_count = json_object_array_length(list);
   event->geometries = ALLOCATE(struct grl_event_geometry, event->geometry_count);
   if (event->kind > GRL_EVENT_UPDATE || (event->top_level && event->geometry_count > 1))
      refuse_key(reader, "geometries", "are too many for this event");

   for (uint32_t i = 0; i < event->geometry_count; i++) {
      event->geometries[i] =
         read_geometry(reader, json_object_array_get_idx(list, i), event->top_level);
      if (event->geometries[i].type != event->geometries->type)
         refuse_key(reader, "geometries", "differ in their type");
   }
}

static void
read_structure(const struct reader *reader, json_object *event)
{
   static const char *const levels[] = {"bottom", "top"};
   struct capture *capture = reader->capture;
   struct captured captured = {
      .event.kind = choice(reader, event, "event", grl_event_names, GRL_EVENT_KINDS),
      .event.address = read_address(reader, event),
      .event.room_B = number(reader, event, "reserved_bytes", GRL_ADDRESS_BITS),
      .event.top_level = choice(reader, event, "level", levels, ARRAY_SIZE(levels)),
      .id = number(reader, event, "id", UINT32_MAX),
      .submission = number(reader, event, "submission", INT64_MAX),
      .earlier = json_get_flag(event, "earlier"),
      .name = optional_text(event, "name"),
      .start = reader->event,
      .end = STILL_LIVE,
   };
   if (capture->count && captured.id <= capture->structures[capture->count - 1].id)
      refuse_key(reader, "id", "is not above the one before");
   if (json_object_object_get(event, "geometries"))
      read_geometries(reader, event, &captured.event);

   /* Sources come first, so they never run in a circle. */
   if (json_object_object_get(event, "source"))
      captured.source = capture_find(capture, number(reader, event, "source", UINT32_MAX));
   if (captured.source && captured.source->event.top_level != captured.event.top_level)
      captured.source = NULL;
   if (captured.source && captured.event.kind == GRL_EVENT_COMPACT)
      captured.source->was_compacted = true;

   if (captured.earlier)
      capture->first_wanted = reader->event + 1;
   capture->structures[capture->count++] = captured;
}

static void
read_name(const struct reader *reader, json_object *event)
{
   struct captured *named = capture_find(reader->capture, number(reader, event, "id", UINT32_MAX));
   if (named) {
      free(named->name);
      named->name = optional_text(event, "name");
   }
}

static int
compare_places(const void *a, const void *b)
{
   const struct captured *first = *(struct captured *const *)a,
                         *second = *(struct captured *const *)b;
   if (first->event.address != second->event.address)
      return first->event.address < second->event.address ? -1 : 1;
   return first->start < second->start ? -1 : 1;
}

static void
find_ends(struct reader *reader, json_object *events)
{
   struct capture *capture = reader->capture;
   struct captured **sorted = capture->by_address = ALLOCATE(struct captured *, capture->count);

   for (uint32_t i = 0; i < capture->count; i++)
      sorted[i] = &capture->structures[i];
   qsort(sorted, capture->count, sizeof(*sorted), compare_places);
   for (uint32_t i = 1; i < capture->count; i++) {
      if (sorted[i - 1]->event.address == sorted[i]->event.address)
         sorted[i - 1]->end = sorted[i]->start;
   }

   for (reader->event = 0; reader->event < json_object_array_length(events); reader->event++) {
      json_object *event = json_object_array_get_idx(events, reader->event);
      struct captured *gone = has_text(event, "event", "destroy")
                                 ? capture_near(capture, read_address(reader, event), reader->event)
                                 : NULL;
      if (gone && gone->start < reader->event && reader->event < gone->end) {
         gone->end = reader->event;
         gone->destroyed = true;
         gone->end_submission = number(reader, event, "submission", INT64_MAX);
      }
   }
}

/* A program that destroys its last top level and builds nothing more is only leaving. What it
 * destroys from then on counts as live.
 */
static void
undo_teardown(struct capture *capture)
{
   const struct captured *top = capture_last_top(capture);
   if (top && !top->destroyed)
      return;

   const uint64_t from_submission = top ? top->end_submission : 0;
   for (uint32_t i = 0; i < capture->count; i++) {
      struct captured *captured = &capture->structures[i];
      if (captured->destroyed && captured->end_submission >= from_submission &&
          captured->end > capture->structures[capture->count - 1].start) {
         captured->destroyed = false;
         captured->end = STILL_LIVE;
      }
   }
}

static void
read_events(struct capture *capture, json_object *events)
{
   struct reader reader = {capture};

   capture->structures = ALLOCATE(struct captured, json_object_array_length(events));
   for (; reader.event < json_object_array_length(events); reader.event++) {
      json_object *event = json_object_array_get_idx(events, reader.event);
      if (has_text(event, "event", "stop")) {
         free(capture->stop_reason);
         capture->stop_reason = optional_text(event, "reason");
      } else if (has_text(event, "event", "name")) {
         read_name(&reader, event);
      } else if (!has_text(event, "event", "destroy")) {
         read_structure(&reader, event);
      }
   }
   find_ends(&reader, events);
   undo_teardown(capture);
}

struct capture *
capture_open(const char *path)
{
   struct capture *capture = ALLOCATE(struct capture, 1);

   capture->path = path;
   capture->folder = open(path, O_RDONLY | O_DIRECTORY);
   if (capture->folder < 0)
      fail("%s: %s", path, strerror(errno));

   json_object *manifest = capture_read_manifest(capture);
   json_object *version = json_object_object_get(manifest, "version");
   json_object *events = json_object_object_get(manifest, "events");
   if (!has_text(manifest, "format", "grl capture") || !json_object_is_type(version, json_type_int))
      fail("%s/" GRL_CAPTURE_MANIFEST ": is not a capture's manifest", path);
   if (json_object_get_int64(version) != GRL_CAPTURE_VERSION) {
      fail("%s: has format version %" PRId64 ", and this grl reads version %u", path,
           json_object_get_int64(version), GRL_CAPTURE_VERSION);
   }
   if (!json_object_is_type(events, json_type_array))
      fail("%s/" GRL_CAPTURE_MANIFEST ": has no list of events", path);

   capture->application = optional_text(manifest, "application");
   capture->device = optional_text(manifest, "device");
   read_events(capture, events);
   json_object_put(manifest);
   return capture;
}

void
capture_close(struct capture *capture)
{
   for (uint32_t i = 0; i < capture->count; i++) {
      free(capture->structures[i].event.geometries);
      free(capture->structures[i].name);
      free(capture->structures[i].structure);
   }
   free(capture->structures);
   free(capture->by_address);
   free(capture->application);
   free(capture->device);
   free(capture->stop_reason);
   close(capture->folder);
   free(capture);
}
