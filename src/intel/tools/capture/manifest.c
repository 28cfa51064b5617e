/* SPDX-License-Identifier: MIT */

/* From a manifest's text, which may be cut off or hostile, to JSON. */

#include <ctype.h>

#include "base/fail.h"
#include "base/text.h"
#include "capture.h"

#define MAX_NESTING 8

/* json-c takes about a kilobyte for each object, however short its text. */
#define MAX_OBJECTS (1u << 20)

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

   char *mended = format_text("%.*s]}", end ? (int)(end - text) : 0, text);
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
