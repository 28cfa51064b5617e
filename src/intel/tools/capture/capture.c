/* SPDX-License-Identifier: MIT */

/* Finds, links and loads a capture's structures. */

#include "capture.h"

#include <stdio.h>

#include "base/fail.h"
#include "structure/as_file.h"
#include "structure/walkable.h"

static int
compare_id(const void *id, const void *captured)
{
   const uint64_t first = *(const uint64_t *)id, second = ((const struct captured *)captured)->id;
   return (first > second) - (first < second);
}

struct captured *
capture_find(const struct capture *capture, uint64_t id)
{
   return bsearch(&id, capture->structures, capture->count, sizeof(struct captured), compare_id);
}

struct captured *
capture_near(const struct capture *capture, uint64_t address, uint32_t event)
{
   struct captured *const *sorted = capture->by_address;
   uint32_t after = 0;

   for (uint32_t end = capture->count; after < end;) {
      const uint32_t middle = after + (end - after) / 2;
      const uint64_t other = sorted[middle]->event.address;
      if (other < address || (other == address && sorted[middle]->start < event))
         after = middle + 1;
      else
         end = middle;
   }

   if (after > 0 && sorted[after - 1]->event.address == address)
      return sorted[after - 1];
   return after < capture->count && sorted[after]->event.address == address ? sorted[after] : NULL;
}

struct captured *
capture_last_top(const struct capture *capture)
{
   for (uint32_t i = capture->count; i-- > 0;) {
      if (capture->structures[i].event.top_level)
         return &capture->structures[i];
   }
   return NULL;
}

struct captured *
capture_bottom(const struct capture *capture, const struct captured *top, uint64_t address)
{
   /* Of the time before the wanted submissions, a capture has only the outcome. */
   const uint32_t time = top->earlier ? capture->first_wanted : top->start;
   struct captured *bottom = capture_near(capture, address & GRL_ADDRESS_BITS, time);

   /* Vulkan lets a top level be deserialized before the structures that it points to. */
   if (top->event.kind == GRL_EVENT_DESERIALIZE) {
      if (bottom && bottom->end < time)
         bottom = capture_near(capture, address & GRL_ADDRESS_BITS, top->end);
   } else if (bottom && bottom->start >= time) {
      bottom = NULL;
   }
   return bottom && bottom->end >= time && !bottom->event.top_level ? bottom : NULL;
}

uint64_t
capture_new_mark(struct capture *capture)
{
   return ++capture->last_mark;
}

struct captured *
captured_origin(struct captured *captured)
{
   /* A copy's source is never another copy, unless that is all that was captured. */
   if (captured->event.kind > GRL_EVENT_UPDATE && captured->source)
      captured = captured->source;
   return captured->event.geometries ? captured : NULL;
}

bool
captured_load(const struct capture *capture, struct captured *captured)
{
   if (captured->verdict != VERDICT_UNREAD)
      return captured->verdict != VERDICT_DAMAGED;

   char name[32];
   snprintf(name, sizeof(name), "%u.as", captured->id);

   const char *cause = NULL;
   uint64_t size_B;
   struct as_file file = {0};
   char *content = capture_read_file(capture, name, CAPTURE_MAX_FILE_B, &size_B, &cause);
   if (content && !as_file_unwrap(content, size_B, &file))
      cause = file.validation.error;
   free(content);

   captured->structure = file.structure;
   captured->size_B = file.structure_B;
   captured->verdict = cause ? VERDICT_DAMAGED : VERDICT_UNCHECKED;
   if (cause) {
      snprintf(captured->validation.error, sizeof(captured->validation.error), "%s: %.300s", name,
               cause);
   }
   return !cause;
}

bool
captured_is_sound(const struct capture *capture, struct captured *captured)
{
   struct validation *validation = &captured->validation;

   if (captured_load(capture, captured) && captured->verdict == VERDICT_UNCHECKED) {
      if (validate_structure(captured->structure, captured->size_B, NULL, validation) &&
          captured->event.top_level != (validation->header.leaf_type == GRL_BLOCK_INSTANCE))
         strcpy(validation->error, "header: its leaf type is not for this level of structure");
      captured->verdict = *validation->error ? VERDICT_INVALID : VERDICT_VALID;
   }
   return captured->verdict == VERDICT_VALID;
}

bool
captured_is_walkable(const struct capture *capture, struct captured *captured)
{
   const bool sound = captured_is_sound(capture, captured);
   const struct grl_header *header = captured->structure;

   return sound || (captured->verdict == VERDICT_INVALID &&
                    tree_is_walkable(captured->structure, captured->size_B) &&
                    captured->event.top_level == (header->leaf_type == GRL_BLOCK_INSTANCE));
}

struct linker {
   struct capture *capture;
   const struct captured *top;
   captured_test *passes;
   uint64_t mark;
   struct util_dynarray ranges;
};

static void
link_instance(void *context, const struct tree_child *child, UNUSED unsigned depth)
{
   struct linker *linker = context;
   if (child->type != GRL_BLOCK_INSTANCE)
      return;

   struct captured *bottom =
      capture_bottom(linker->capture, linker->top, tree_instance(child->block).structure);
   if (!bottom || bottom->mark == linker->mark)
      return;

   bottom->mark = linker->mark;
   if (linker->passes(linker->capture, bottom)) {
      /* One byte long, so that an address within a structure finds nothing. */
      *APPEND(&linker->ranges, struct host_range) =
         (struct host_range){bottom->event.address, 1, bottom->structure};
   }
}

struct instanced
captured_scene(struct capture *capture, const struct captured *top, captured_test *passes)
{
   struct linker linker = {capture, top, passes, capture_new_mark(capture)};

   tree_walk(top->structure, link_instance, &linker);
   const struct host_memory memory =
      sorted_host_memory(util_dynarray_begin(&linker.ranges),
                         util_dynarray_num_elements(&linker.ranges, struct host_range));
   const struct instanced scene = instanced_link(top->structure, &memory);
   util_dynarray_fini(&linker.ranges);
   return scene;
}

char *
printable(const char *text)
{
   unsigned char *copy = allocated(strdup(text));

   for (unsigned char *c = copy; *c; c++) {
      /* Terminals also obey U+0080 to U+009F. */
      if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
         c[0] = c[1] = '?';
      if (*c < ' ' || *c == 0x7f)
         *c = '?';
   }
   return (char *)copy;
}
