/* SPDX-License-Identifier: MIT */

/* Decides what goes into a capture: follows the live structures, the wanted submissions and the
 * size limit.
 */

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/list.h"

#include "grl_manifest.h"

/* Lasts while its structure is live, or is the source of one that lasts. */
struct record {
   struct grl_entry entry;
   unsigned references;
   struct list_head link; /* among the held or the destroyed, or alone */
   bool destroyed;
};

struct grl_capture {
   struct grl_capture_options options;
   struct grl_manifest manifest;

   void *live;                 /* a tsearch() tree of records, by address */
   struct list_head held;      /* not yet written, oldest first */
   struct list_head destroyed; /* since the last submission */

   uint64_t submission, counted_from;
   uint32_t next_id;
   uint64_t size_B; /* held or written */
   bool triggered;  /* submissions are being counted */
   bool started;    /* the first wanted one has come, so records are written at once */
   bool ended;
   char ending[128];
};

static int
compare_records(const void *a, const void *b)
{
   const uint64_t first = ((const struct record *)a)->entry.event.address;
   const uint64_t second = ((const struct record *)b)->entry.event.address;
   return (first > second) - (first < second);
}

static struct record *
find_live(struct grl_capture *capture, uint64_t address)
{
   const struct record key = {.entry.event.address = address & GRL_ADDRESS_BITS};
   struct record **found = tfind(&key, &capture->live, compare_records);
   return found ? *found : NULL;
}

static struct record *
source_of(const struct record *record)
{
   return (struct record *)record->entry.source;
}

static uint64_t
data_size(const struct grl_entry *entry)
{
   return entry->structure->serialized_size_B + grl_event_inputs_size(&entry->event);
}

static void
free_data(struct grl_entry *entry)
{
   free(entry->structure);
   free(entry->inputs);
   free(entry->event.geometries);
   free(entry->name);
   entry->structure = NULL;
   entry->inputs = NULL;
   entry->event.geometries = NULL;
   entry->name = NULL;
}

static void
release(struct grl_capture *capture, struct record *record)
{
   while (record && --record->references == 0) {
      struct record *source = source_of(record);
      if (record->entry.structure)
         capture->size_B -= data_size(&record->entry);
      list_del(&record->link);
      free_data(&record->entry);
      free(record);
      record = source;
   }
}

static void
end_capture(struct grl_capture *capture, const char *reason)
{
   if (capture->ended)
      return;

   capture->ended = true;
   snprintf(capture->ending, sizeof(capture->ending), "%s", reason);
   if (capture->manifest.file && *reason)
      grl_manifest_add_stop(&capture->manifest, reason);
   grl_manifest_close(&capture->manifest);
}

static bool
check_written(struct grl_capture *capture, bool written)
{
   if (!written)
      end_capture(capture, errno == EEXIST ? "it already holds a capture" : strerror(errno));
   return written;
}

/* The folder is made late, so that a program without structures leaves it to one with them. */
static bool
can_write(struct grl_capture *capture, const struct grl_entry *entry)
{
   if (!capture->ended && !capture->manifest.file)
      check_written(capture, grl_manifest_open(&capture->manifest, &capture->options));
   if (!capture->ended && !grl_manifest_has_room(&capture->manifest, entry))
      end_capture(capture, "the manifest reached its size limit");
   return !capture->ended;
}

static void
write_record(struct grl_capture *capture, struct record *record)
{
   if (can_write(capture, &record->entry))
      check_written(capture, grl_manifest_add(&capture->manifest, &record->entry));
   free_data(&record->entry);
   list_delinit(&record->link);
}

static void
write_destructions(struct grl_capture *capture)
{
   list_for_each_entry_safe(struct record, record, &capture->destroyed, link) {
      const uint64_t address = record->entry.event.address;
      if (!find_live(capture, address) && can_write(capture, NULL)) {
         check_written(capture, grl_manifest_add_destruction(&capture->manifest, address,
                                                             capture->submission));
      }
      list_delinit(&record->link);
      release(capture, record);
   }
}

static void
start(struct grl_capture *capture)
{
   capture->started = true;
   list_for_each_entry_safe(struct record, record, &capture->held, link) {
      write_record(capture, record);
      if (record->destroyed) {
         record->references++;
         list_addtail(&record->link, &capture->destroyed);
      }
   }
}

struct grl_capture *
grl_capture_create(const struct grl_capture_options *options)
{
   struct grl_capture *capture = calloc(1, sizeof(*capture));
   if (capture) {
      capture->options = *options;
      capture->triggered = !options->trigger;
      list_inithead(&capture->held);
      list_inithead(&capture->destroyed);
   }
   return capture;
}

void
grl_capture_destroy(struct grl_capture *capture)
{
   end_capture(capture, "");
   write_destructions(capture);
   while (capture->live) {
      struct record *record = *(struct record **)capture->live;
      tdelete(record, &capture->live, compare_records);
      release(capture, record);
   }
   free(capture);
}

void
grl_capture_begin_submission(struct grl_capture *capture)
{
   if (!capture->triggered && access(capture->options.trigger, F_OK) == 0) {
      unlink(capture->options.trigger);
      capture->triggered = true;
      capture->counted_from = capture->submission;
   }
   if (capture->triggered && !capture->started &&
       capture->submission - capture->counted_from >= capture->options.first_submission)
      start(capture);
   write_destructions(capture);
}

void
grl_capture_end_submission(struct grl_capture *capture)
{
   if (capture->started &&
       capture->submission - capture->counted_from >= capture->options.last_submission)
      end_capture(capture, "");
   capture->submission++;
}

/* A replay needs an update's first build, and what gave a copy its content. Skipping the steps
 * between keeps a structure that is updated every frame from holding on to every frame.
 */
static struct record *
find_source(struct grl_capture *capture, const struct grl_event *event)
{
   struct record *source = event->source ? find_live(capture, event->source) : NULL;

   while (source && source_of(source) &&
          (event->kind == GRL_EVENT_UPDATE || source->entry.event.kind != GRL_EVENT_UPDATE))
      source = source_of(source);
   return source;
}

/* The spare byte tells an empty copy from a failure. */
static void *
duplicate(const void *data, uint64_t size_B, bool *failed)
{
   void *copy = malloc(size_B + 1);
   *failed |= !copy;
   return copy ? memcpy(copy, data, size_B) : NULL;
}

static bool
fill_entry(struct grl_capture *capture, struct grl_entry *entry, const char *name,
           const struct grl_snapshot *snapshot)
{
   struct grl_event *event = &entry->event;
   bool failed = false;

   entry->structure = grl_serialize_snapshot(event, snapshot, capture->options.driver_uuid);
   entry->name = name ? duplicate(name, strlen(name) + 1, &failed) : NULL;
   if (event->geometries) {
      entry->inputs = duplicate(snapshot + 1, grl_event_inputs_size(event), &failed);
      event->geometries =
         duplicate(event->geometries, event->geometry_count * sizeof(*event->geometries), &failed);
   } else if (entry->structure) {
      const uint64_t *addresses = (const uint64_t *)(entry->structure + 1);
      struct grl_header header;
      memcpy(&header, addresses + entry->structure->instance_count, sizeof(header));
      event->top_level = header.leaf_type == GRL_BLOCK_INSTANCE;
   }
   return entry->structure && !failed;
}

static struct record *
create_record(struct grl_capture *capture, const struct grl_event *event, const char *name,
              const struct grl_snapshot *snapshot)
{
   struct record *record = calloc(1, sizeof(*record));
   if (!record)
      return NULL;

   record->references = 1;
   record->entry = (struct grl_entry){
      .event = *event,
      .id = capture->next_id++,
      .submission = capture->submission,
      .earlier = !capture->started,
   };
   record->entry.event.address &= GRL_ADDRESS_BITS;
   if (!fill_entry(capture, &record->entry, name, snapshot)) {
      free_data(&record->entry);
      free(record);
      return NULL;
   }

   struct record *source = find_source(capture, event);
   if (source) {
      source->references++;
      record->entry.source = &source->entry;
   }
   capture->size_B += data_size(&record->entry);
   list_addtail(&record->link, &capture->held);
   return record;
}

void
grl_capture_stop(struct grl_capture *capture, const char *reason)
{
   if (capture->started)
      can_write(capture, NULL);
   end_capture(capture, reason);
}

void
grl_capture_add(struct grl_capture *capture, const struct grl_event *event, const char *name,
                const struct grl_snapshot *snapshot)
{
   if (capture->ended)
      return;

   struct record *record = create_record(capture, event, name, snapshot);
   struct record **place = record ? tsearch(record, &capture->live, compare_records) : NULL;
   if (!place) {
      release(capture, record);
      grl_capture_stop(capture, strerror(ENOMEM));
      return;
   }
   if (*place != record) {
      release(capture, *place);
      *place = record;
   }

   if (capture->size_B > capture->options.max_size_B)
      grl_capture_stop(capture, "it reached its size limit");
   else if (capture->started)
      write_record(capture, record);
}

static struct record *
find_object(struct grl_capture *capture, uint64_t address, uint64_t object)
{
   struct record *record = capture->ended ? NULL : find_live(capture, address);
   return record && record->entry.event.object == object ? record : NULL;
}

void
grl_capture_rename(struct grl_capture *capture, uint64_t address, uint64_t object, const char *name)
{
   struct record *record = find_object(capture, address, object);

   if (record && !capture->started) {
      free(record->entry.name);
      record->entry.name = name ? strdup(name) : NULL;
   } else if (record && can_write(capture, NULL)) {
      check_written(capture, grl_manifest_add_name(&capture->manifest, record->entry.id, name));
   }
}

void
grl_capture_forget(struct grl_capture *capture, uint64_t address, uint64_t object)
{
   struct record *record = find_object(capture, address, object);
   if (!record)
      return;

   tdelete(record, &capture->live, compare_records);
   record->destroyed = true;
   if (capture->started)
      list_addtail(&record->link, &capture->destroyed);
   else
      release(capture, record);
}

const char *
grl_capture_ending(const struct grl_capture *capture)
{
   return capture->ended ? capture->ending : NULL;
}
