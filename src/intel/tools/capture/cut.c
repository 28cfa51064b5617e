/* SPDX-License-Identifier: MIT */

#include "cut.h"

#include <stdio.h>

#include "base/fail.h"
#include "base/files.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "folder.h"
#include "inputs.h"

enum need {
   NEED_NOTHING,
   NEED_STRUCTURE,
   NEED_INPUTS_TOO,
};

struct cutter {
   struct capture *capture;
   enum need *needs; /* as the capture's structures */
   const char *folder;
   uint64_t size_B;
};

static void keep(struct cutter *cutter, struct captured *captured, enum need need);

static void
keep_bottoms(struct cutter *cutter, struct captured *top)
{
   struct captured_inputs inputs;
   uint32_t count;

   if (!captured_inputs_load(cutter->capture, top, &inputs))
      fail("%s/%s", cutter->capture->path, inputs.error);

   const VkAccelerationStructureInstanceKHR *instances = captured_instances(&inputs, &count);
   for (uint32_t i = 0; i < count; i++) {
      struct captured *bottom =
         capture_bottom(cutter->capture, top, instances[i].accelerationStructureReference);
      if (bottom) {
         keep(cutter, bottom,
              captured_is_sound(cutter->capture, bottom) ? NEED_STRUCTURE : NEED_INPUTS_TOO);
      }
   }
   captured_inputs_finish(&inputs);
}

static void
keep(struct cutter *cutter, struct captured *captured, enum need need)
{
   for (; captured; captured = need == NEED_INPUTS_TOO ? captured->source : NULL) {
      enum need *known = &cutter->needs[captured - cutter->capture->structures];
      if (*known >= need)
         return;

      *known = need;
      if (captured->event.top_level && captured->event.geometries)
         keep_bottoms(cutter, captured);
   }
}

static void
put_file(struct cutter *cutter, const char *name, const void *data, uint64_t size_B)
{
   char *path = format_text("%s/%s", cutter->folder, name);
   write_file(path, data, size_B);
   cutter->size_B += size_B;
   free(path);
}

static void
copy_file(struct cutter *cutter, uint32_t id, const char *extension)
{
   char name[32];
   snprintf(name, sizeof(name), "%u.%s", id, extension);

   const char *cause;
   uint64_t size_B;
   char *content = capture_read_file(cutter->capture, name, CAPTURE_MAX_FILE_B, &size_B, &cause);
   if (!content)
      fail("%s/%s: %s", cutter->capture->path, name, cause);
   put_file(cutter, name, content, size_B);
   free(content);
}

static void
copy_events(struct cutter *cutter, json_object *events, FILE *text)
{
   const char *separator = "";

   for (uint32_t i = 0; i < cutter->capture->count; i++) {
      const struct captured *captured = &cutter->capture->structures[i];
      json_object *event = json_object_array_get_idx(events, captured->start);
      if (cutter->needs[i] == NEED_NOTHING)
         continue;

      json_set_text(event, "name", captured->name);
      copy_file(cutter, captured->id, "as");
      if (cutter->needs[i] == NEED_STRUCTURE) {
         json_object_object_del(event, "geometries");
         json_object_object_del(event, "source");
      } else if (captured->event.geometries) {
         copy_file(cutter, captured->id, "inputs");
      }
      fprintf(text, "%s\n%s", separator, json_text(event));
      separator = ",";
   }
}

uint64_t
capture_cut_out(struct capture *capture, struct captured *wanted, const char *path)
{
   check_output_folder(path, capture->path);

   struct cutter cutter = {capture, ALLOCATE(enum need, capture->count)};
   json_object *manifest = capture_read_manifest(capture);
   char *content;
   size_t size_B;
   FILE *text = allocated(open_memstream(&content, &size_B));

   keep(&cutter, wanted, NEED_INPUTS_TOO);
   cutter.folder = capture_folder_begin(path);
   fprintf(text, GRL_CAPTURE_OPENING "%u, \"application\": %s", GRL_CAPTURE_VERSION,
           json_text(json_object_object_get(manifest, "application")));
   fprintf(text, ", \"device\": %s, \"events\": [",
           json_text(json_object_object_get(manifest, "device")));
   copy_events(&cutter, json_object_object_get(manifest, "events"), text);
   fputs("\n]}\n", text);
   if (fclose(text) != 0)
      fail("out of memory");

   put_file(&cutter, GRL_CAPTURE_MANIFEST, content, size_B);
   capture_folder_commit();
   free(content);
   free(cutter.needs);
   json_object_put(manifest);
   return cutter.size_B;
}
