/* SPDX-License-Identifier: MIT */

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/files.h"
#include "capture.h"

#define MAX_NESTING 8

/* json-c takes about a kilobyte for each object, however short its text. */
#define MAX_OBJECTS (1u << 20)

struct reader {
   struct capture *capture;
   uint32_t event;
};

char *
capture_read_file(const struct capture *capture, const char *name, uint64_t max_B, uint64_t *size_B,
                  const char **cause)
{
   /* A link could lead out of the folder, and a pipe might never open. */
   const int fd = openat(capture->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
   struct stat status;
   if (fd < 0 || fstat(fd, &status) != 0) {
      *cause = errno == ELOOP ? "is a symbolic link" : strerror(errno);
      return NULL;
   }
   if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > max_B) {
      *cause = S_ISREG(status.st_mode) ? "is too long" : "is not a file";
      close(fd);
      return NULL;
   }

   FILE *file = allocated(fdopen(fd, "rb"));
   char *content = allocated(malloc(status.st_size + 1));
   *size_B = fread(content, 1, status.st_size, file);
   content[*size_B] = '\0';
   fclose(file);
   return content;
}

/* So that a wrong byte in a name costs no more than that byte. */
static void
replace_wrong_bytes(unsigned char *text)
{
   for (; *text; text += grl_character_length(text)) {
      if (!grl_character_length(text))
         *text = '?';
   }
}

static json_object *
parse(const char *text, enum json_tokener_error *error, unsigned *line)
{
   json_tokener *tokener = allocated(json_tokener_new_ex(MAX_NESTING));

   /* Not strictly, since json-c 0.18 then refuses every character outside ASCII. */
   json_object *object = json_tokener_parse_ex(tokener, text, strlen(text));
   *error = json_tokener_get_error(tokener);
   if (object && text[json_tokener_get_parse_end(tokener)]) {
      json_object_put(object);
      object = NULL;
      *error = json_tokener_error_parse_unexpected;
   }
   *line = 1;
   for (size_t i = json_tokener_get_parse_end(tokener); i-- > 0;)
      *line += text[i] == '\n';
   json_tokener_free(tokener);
   return object;
}

/* An event takes a line, so what precedes the last line of a cut-off manifest is whole. */
static json_object *
parse_whole_lines(const char *text)
{
   const char *end = strrchr(text, '\n');
   while (end && end > text && (isspace((unsigned char)end[-1]) || end[-1] == ','))
      end--;

   char *mended;
   if (asprintf(&mended, "%.*s]}", end ? (int)(end - text) : 0, text) < 0)
      fail("out of memory");
   json_object *object = parse(mended, &(enum json_tokener_error){0}, &(unsigned){0});
   free(mended);
   return object;
}

static uint64_t
count_objects(const char *text)
{
   uint64_t count = 0;
   for (; (text = strpbrk(text, "{[")); text++)
      count++;
   return count;
}

json_object *
capture_read_manifest(struct capture *capture)
{
   const char *cause;
   uint64_t size_B;
   char *content =
      capture_read_file(capture, GRL_CAPTURE_MANIFEST, GRL_CAPTURE_MAX_MANIFEST_B, &size_B, &cause);
   if (!content)
      fail("%s: is a directory, but no capture: " GRL_CAPTURE_MANIFEST ": %s", capture->path,
           cause);

   replace_wrong_bytes((unsigned char *)content);
   const char *text = skip_byte_order_mark(content);
   if (count_objects(text) > MAX_OBJECTS)
      fail("%s/" GRL_CAPTURE_MANIFEST ": has more than %u objects", capture->path, MAX_OBJECTS);

   enum json_tokener_error error;
   unsigned line;
   json_object *manifest = parse(text, &error, &line);
   capture->cut_off = error == json_tokener_continue;
   if (capture->cut_off)
      manifest = parse_whole_lines(text);
   if (!json_object_is_type(manifest, json_type_object)) {
      fail("%s/" GRL_CAPTURE_MANIFEST ": %s, at line %u", capture->path,
           error == json_tokener_continue  ? "is cut off"
           : error == json_tokener_success ? "is not a JSON object"
                                           : json_tokener_error_desc(error),
           line);
   }
   free(content);
   return manifest;
}

static _Noreturn void
refuse(const struct reader *reader, const char *key, const char *why)
{
   fail("%s/" GRL_CAPTURE_MANIFEST ": event %u: \"%s\" %s", reader->capture->path, reader->event,
        key, why);
}

static json_object *
member(const struct reader *reader, json_object *object, const char *key, json_type type)
{
   json_object *value = json_object_object_get(object, key);
   if (!json_object_is_type(value, type))
      refuse(reader, key, value ? "has the wrong type" : "is missing");
   return value;
}

static uint64_t
number(const struct reader *reader, json_object *object, const char *key, uint64_t max)
{
   const int64_t value = json_object_get_int64(member(reader, object, key, json_type_int));
   if (value < 0 || (uint64_t)value > max)
      refuse(reader, key, "is out of range");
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
   refuse(reader, key, "has an unknown value");
}

static bool
has_text(json_object *object, const char *key, const char *text)
{
   const char *given = json_object_get_string(json_object_object_get(object, key));
   return given && strcmp(given, text) == 0;
}

static char *
optional_text(json_object *object, const char *key)
{
   json_object *value = json_object_object_get(object, key);
   return allocated(
      strdup(json_object_is_type(value, json_type_string) ? json_object_get_string(value) : ""));
}

static bool
optional_flag(json_object *object, const char *key)
{
   return json_object_get_boolean(json_object_object_get(object, key));
}

static uint64_t
read_address(const struct reader *reader, json_object *event)
{
   const char *text = json_object_get_string(member(reader, event, "address", json_type_string));
   char *end;
   const uint64_t address = strtoull(text, &end, 16);

   if (*end || address == 0 || address > GRL_ADDRESS_BITS || address % GRL_BLOCK_B)
      refuse(reader, "address", "is not one that a structure can have");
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
      refuse(reader, "type", "is not for this level");

   if (geometry.type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
      geometry.vertex_format = number(reader, given, "format", INT32_MAX);
      geometry.index_B = number(reader, given, "index_bytes", sizeof(uint32_t));
      geometry.has_transform = optional_flag(given, "transform");
      if (geometry.count && !grl_vertex_size(geometry.vertex_format))
         refuse(reader, "format", "is not a known vertex format");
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
      refuse(reader, "geometries", "are too many for this event");

   for (uint32_t i = 0; i < event->geometry_count; i++) {
      event->geometries[i] =
         read_geometry(reader, json_object_array_get_idx(list, i), event->top_level);
      if (event->geometries[i].type != event->geometries->type)
         refuse(reader, "geometries", "differ in their type");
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
      .earlier = optional_flag(event, "earlier"),
      .name = optional_text(event, "name"),
      .start = reader->event,
      .end = STILL_LIVE,
   };
   if (capture->count && captured.id <= capture->structures[capture->count - 1].id)
      refuse(reader, "id", "is not above the one before");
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

bool
is_capture(const char *path)
{
   struct stat status;
   return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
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
