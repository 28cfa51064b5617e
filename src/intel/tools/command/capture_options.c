/* SPDX-License-Identifier: MIT */

#include "capture_options.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/fail.h"
#include "base/text.h"

const struct command_option build_option = {
   "build", "N", "one structure of a capture, as 'grl info' numbers them"};

struct capture *
open_capture(const char *path)
{
   struct capture *capture = capture_open(path);

   if (capture->cut_off)
      warnx("%s: its manifest is cut off: only the events before the cut are read", path);
   if (capture->stop_reason) {
      char *reason = printable(capture->stop_reason);
      warnx("%s: the driver stopped it early: %s", path, reason);
      free(reason);
   }
   return capture;
}

struct captured *
chosen_structure(const struct arguments *arguments, struct capture *capture)
{
   if (!option_text(arguments, &build_option))
      return NULL;

   const uint64_t id = option_number(arguments, &build_option, 0, UINT32_MAX, 0);
   struct captured *captured = capture_find(capture, id);
   if (!captured)
      fail("%s: has no build %" PRIu64, capture->path, id);
   return captured;
}

const char *
structure_title(const struct captured *captured)
{
   static char title[128];
   char *name = printable(captured->name);

   /* Not within a character. */
   int length = MIN2(strlen(name), 80);
   while (length > 0 && (name[length] & 0xc0) == 0x80)
      length--;

   snprintf(title, sizeof(title), *name ? "%s %u \"%.*s\"" : "%s %u",
            grl_event_names[captured->event.kind], captured->id, length, name);
   free(name);
   return title;
}

static void
warn_if_wrong(const struct capture *capture, struct captured *captured)
{
   if (!captured_is_sound(capture, captured))
      warnx("%s: %s is not valid, and is taken as it is", capture->path, structure_title(captured));
}

struct captured *
shown_structure(const struct arguments *arguments, struct capture *capture, captured_test *passes)
{
   struct captured *captured = chosen_structure(arguments, capture);

   if (!captured)
      captured = capture_last_top(capture);
   if (!captured)
      fail("%s: has no top-level structure: choose another with --build", capture->path);
   if (!passes(capture, captured)) {
      fail("%s: %s is not valid: %s", capture->path, structure_title(captured),
           captured->validation.error);
   }
   warn_if_wrong(capture, captured);
   return captured;
}

struct instanced
shown_scene(struct capture *capture, const struct captured *top, captured_test *passes)
{
   const struct instanced scene = captured_scene(capture, top, passes);
   uint32_t left_out = 0;

   for (uint32_t i = 0; i < scene.bottom_count; i++)
      warn_if_wrong(capture, capture_bottom(capture, top, scene.bottoms[i].address));
   for (uint32_t i = 0; i < scene.instance_count; i++)
      left_out += scene.instances[i].leaf.mask && scene.instances[i].bottom == NO_BOTTOM;
   if (left_out) {
      warnx("%s: %u instances are left out, whose structures are missing or not valid: see "
            "'grl info'",
            capture->path, left_out);
   }
   return scene;
}

void
refuse_without_capture(const struct arguments *arguments, const struct command_option *option)
{
   if (option_text(arguments, option))
      fail_usage(arguments, "--%s is for a capture", option->name);
}
