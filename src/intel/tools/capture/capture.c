/* SPDX-License-Identifier: MIT */

/* Finds, links and loads a capture's structures. */

#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "structure/as_file.h"
#include "structure/walkable.h"

bool
is_capture(const char *path)
{
   struct stat status;
   return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *
capture_read_file(const struct capture *capture, const char *name, uint64_t max_B, uint64_t *size_B,
                  const char **cause)
{
   /* A link could lead out of the folder, and a pipe might never open. */
   const int fd = openat(capture->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
   struct stat status;
   if (fd < 0 || fstat(fd, &status) != 0) {
      *cause = errno == ELOOP ? "is a symbolic link" : strerror(errno);
      if (fd >= 0)
         close(fd);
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
   if (captured->validity != VALIDITY_UNREAD)
      return captured->validity != VALIDITY_DAMAGED;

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
   captured->validity = cause ? VALIDITY_DAMAGED : VALIDITY_UNCHECKED;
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

   if (captured_load(capture, captured) && captured->validity == VALIDITY_UNCHECKED) {
      if (validate_structure(captured->structure, captured->size_B, NULL, validation) &&
          captured->event.top_level != (validation->header.leaf_type == GRL_BLOCK_INSTANCE))
         strcpy(validation->error, "header: its leaf type is not for this level of structure");
      captured->validity = *validation->error ? VALIDITY_INVALID : VALIDITY_VALID;
   }
   return captured->validity == VALIDITY_VALID;
}

bool
captured_is_walkable(const struct capture *capture, struct captured *captured)
{
   const bool sound = captured_is_sound(capture, captured);
   const struct grl_header *header = captured->structure;

   return sound || (captured->validity == VALIDITY_INVALID &&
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
   const struct host_memory memory = host_memory_of(&linker.ranges);
   const struct instanced scene = instanced_link(top->structure, &memory);
   util_dynarray_fini(&linker.ranges);
   return scene;
}
