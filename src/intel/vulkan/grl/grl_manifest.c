/* SPDX-License-Identifier: MIT */

#include "grl_manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING "\n]}\n"

#define MAX_NAME_B 1024

/* More than a geometry's text, and than an entry's own with its name escaped. */
#define GEOMETRY_TEXT_B 256
#define ENTRY_TEXT_B    (8 * MAX_NAME_B)

const char *const grl_event_names[GRL_EVENT_KINDS] = {"build", "update", "clone", "compact",
                                                      "deserialize"};
const char *const grl_geometry_names[3] = {"triangles", "aabbs", "instances"};

unsigned
grl_character_length(const unsigned char *text)
{
   static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
   if (*text < 0x80)
      return 1;

   /* The first byte starts with as many ones as the character has bytes. */
   const unsigned length = __builtin_clz(~((uint32_t)*text << 24));
   if (length < 2 || length > 4)
      return 0;

   uint32_t code = *text & 0x7f >> length;
   for (unsigned i = 1; i < length; i++) {
      if (text[i] >> 6 != 2)
         return 0;
      code = code << 6 | (text[i] & 0x3f);
   }
   const bool surrogate = code >= 0xd800 && code <= 0xdfff;
   return code >= least_of_length[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

static void
print_text(FILE *file, const char *key, const char *value)
{
   const unsigned char *text = (const unsigned char *)(value ? value : "");

   fprintf(file, ", \"%s\": \"", key);
   for (unsigned i = 0; text[i] && i < MAX_NAME_B;) {
      const unsigned length = grl_character_length(&text[i]);
      if (!length)
         fputs("\\ufffd", file);
      else if (text[i] < ' ' || text[i] == '"' || text[i] == '\\')
         fprintf(file, "\\u%04x", text[i]);
      else
         fwrite(&text[i], 1, length, file);
      i += length ? length : 1;
   }
   fputc('"', file);
}

static FILE *
create_file(int folder, const char *name, int flags)
{
   const int fd = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
   FILE *file = fd < 0 ? NULL : fdopen(fd, "wb");
   if (fd >= 0 && !file)
      close(fd);
   return file;
}

/* The next entry overwrites the ending. */
static bool
end_manifest(struct grl_manifest *manifest)
{
   fputs(ENDING, manifest->file);
   return fflush(manifest->file) == 0 && !ferror(manifest->file) &&
          fseek(manifest->file, -(long)strlen(ENDING), SEEK_CUR) == 0;
}

bool
grl_manifest_open(struct grl_manifest *manifest, const struct grl_capture_options *options)
{
   if (mkdir(options->folder, 0777) != 0 && errno != EEXIST)
      return false;
   manifest->folder = open(options->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
   if (manifest->folder < 0)
      return false;

   manifest->file = create_file(manifest->folder, GRL_CAPTURE_MANIFEST, O_EXCL);
   if (!manifest->file) {
      close(manifest->folder);
      return false;
   }

   fprintf(manifest->file, GRL_CAPTURE_OPENING "%u", GRL_CAPTURE_VERSION);
   print_text(manifest->file, "application", options->application);
   print_text(manifest->file, "device", options->device);
   fputs(", \"events\": [", manifest->file);
   return end_manifest(manifest);
}

static void
begin_entry(struct grl_manifest *manifest, const char *kind)
{
   fprintf(manifest->file, "%s\n{\"event\": \"%s\"", manifest->has_entries ? "," : "", kind);
   manifest->has_entries = true;
}

static bool
end_entry(struct grl_manifest *manifest)
{
   fputc('}', manifest->file);
   return end_manifest(manifest);
}

static void
print_place(FILE *file, uint64_t address, uint64_t submission)
{
   fprintf(file, ", \"submission\": %" PRIu64 ", \"address\": \"0x%" PRIx64 "\"", submission,
           address);
}

static bool
write_data(int folder, uint32_t id, const char *extension, const void *data, uint64_t size_B)
{
   char name[32];
   snprintf(name, sizeof(name), "%u.%s", id, extension);

   FILE *file = create_file(folder, name, O_TRUNC);
   if (!file)
      return false;
   const bool written = fwrite(data, 1, size_B, file) == size_B;
   if (fclose(file) == 0 && written)
      return true;

   const int cause = errno;
   unlinkat(folder, name, 0);
   errno = cause;
   return false;
}

static void
print_geometries(FILE *file, const struct grl_event *event)
{
   fprintf(file, ", \"flags\": %u, \"geometries\": [", event->flags);
   for (uint32_t i = 0; i < event->geometry_count; i++) {
      const struct grl_event_geometry *geometry = &event->geometries[i];

      fprintf(file, "%s{\"type\": \"%s\", \"flags\": %u, \"count\": %u, \"stride\": %u",
              i ? ", " : "", grl_geometry_names[geometry->type], geometry->flags, geometry->count,
              geometry->stride_B);
      if (geometry->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
         fprintf(file, ", \"format\": %u, \"index_bytes\": %u, \"transform\": %s",
                 geometry->vertex_format, geometry->index_B,
                 geometry->has_transform ? "true" : "false");
      }
      fputc('}', file);
   }
   fputc(']', file);
}

bool
grl_manifest_add(struct grl_manifest *manifest, const struct grl_entry *entry)
{
   const struct grl_event *event = &entry->event;
   FILE *file = manifest->file;

   /* Files come first, so that the manifest names only whole ones. */
   if (!write_data(manifest->folder, entry->id, "as", entry->structure,
                   entry->structure->serialized_size_B) ||
       (entry->inputs && !write_data(manifest->folder, entry->id, "inputs", entry->inputs,
                                     grl_event_inputs_size(event))))
      return false;

   begin_entry(manifest, grl_event_names[event->kind]);
   fprintf(file, ", \"id\": %u", entry->id);
   print_place(file, event->address, entry->submission);
   print_text(file, "name", entry->name);
   fprintf(file, ", \"level\": \"%s\", \"reserved_bytes\": %" PRIu64,
           event->top_level ? "top" : "bottom", event->room_B);
   if (entry->earlier)
      fputs(", \"earlier\": true", file);
   if (entry->source)
      fprintf(file, ", \"source\": %u", entry->source->id);
   if (entry->inputs)
      print_geometries(file, event);
   return end_entry(manifest);
}

bool
grl_manifest_add_destruction(struct grl_manifest *manifest, uint64_t address, uint64_t submission)
{
   begin_entry(manifest, "destroy");
   print_place(manifest->file, address, submission);
   return end_entry(manifest);
}

bool
grl_manifest_add_name(struct grl_manifest *manifest, uint32_t id, const char *name)
{
   begin_entry(manifest, "name");
   fprintf(manifest->file, ", \"id\": %u", id);
   print_text(manifest->file, "name", name);
   return end_entry(manifest);
}

bool
grl_manifest_add_stop(struct grl_manifest *manifest, const char *reason)
{
   begin_entry(manifest, "stop");
   print_text(manifest->file, "reason", reason);
   return end_entry(manifest);
}

bool
grl_manifest_has_room(const struct grl_manifest *manifest, const struct grl_entry *entry)
{
   const uint64_t geometries = entry ? entry->event.geometry_count : 0;
   return (uint64_t)ftell(manifest->file) + 2 * ENTRY_TEXT_B + geometries * GEOMETRY_TEXT_B <=
          GRL_CAPTURE_MAX_MANIFEST_B;
}

void
grl_manifest_close(struct grl_manifest *manifest)
{
   if (manifest->file) {
      fclose(manifest->file);
      close(manifest->folder);
   }
   manifest->file = NULL;
}
