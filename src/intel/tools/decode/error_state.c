/* SPDX-License-Identifier: MIT */

#include "error_state.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "ascii85.h"
#include "base/fail.h"
#include "base/text.h"
#include "common/intel_gem.h"

/* Every dump names its device within this much. */
#define MAX_PREAMBLE_B (1 << 20)

/* The registers of one engine; a dump may list idle ones too. */
struct engine {
   char name[16];
   uint64_t active_head;
   uint32_t active_header;
};

struct reader {
   gzFile file;
   struct error_state *state;

   /* A line, or the next part of a long one. */
   char piece[16384];
   bool line_continues;

   struct engine engines[32];
   unsigned engine_count;

   /* Set by a buffer's heading until its data, if that is wanted. */
   bool data_follows;
   uint64_t data_address;
   size_t memory_B;

   bool in_media_gt;
};

static bool
next_piece(struct reader *reader)
{
   const uint64_t limit_B = reader->state->pci_id ? MAX_DUMP_TEXT_B : MAX_PREAMBLE_B;
   if ((uint64_t)gztell(reader->file) > limit_B) {
      reader->state->notes |= DUMP_TOO_LARGE;
      return false;
   }
   if (!gzgets(reader->file, reader->piece, sizeof(reader->piece)))
      return false;

   reader->line_continues = !strchr(reader->piece, '\n');
   return true;
}

static void
read_data(struct reader *reader, uint64_t address, const char *text, bool compressed)
{
   struct error_state *state = reader->state;
   if (util_dynarray_num_elements(&state->buffers, struct dump_buffer) == MAX_DUMP_ENTRIES) {
      state->notes |= DUMP_TOO_LARGE;
      return;
   }

   struct ascii85 decoder;
   ascii85_start(&decoder, compressed,
                 MIN2(MAX_DUMP_BUFFER_B, MAX_DUMP_MEMORY_B - reader->memory_B));
   ascii85_add(&decoder, text);
   while (reader->line_continues && next_piece(reader))
      ascii85_add(&decoder, reader->piece);
   ascii85_finish(&decoder);

   if (decoder.status == ASCII85_TOO_LARGE)
      state->notes |= DUMP_TOO_LARGE;
   else if (decoder.status == ASCII85_DAMAGED)
      state->notes |= DUMP_DAMAGED;

   reader->memory_B += decoder.bytes.size;
   *APPEND(&state->buffers, struct dump_buffer) = (struct dump_buffer){
      .address = intel_48b_address(address),
      .dwords = decoder.bytes.data,
      .dword_count = decoder.bytes.size / sizeof(uint32_t),
   };
}

/* What follows the prefix, or NULL. */
static const char *
after(const char *line, const char *prefix)
{
   return starts_with(line, prefix) ? line + strlen(prefix) : NULL;
}

/* A number in hexadecimal, whole or as two halves: "0x00000001 00002000". */
static uint64_t
parse_address(const char *text)
{
   char *end;
   uint64_t value = strtoull(text, &end, 16);
   if (*end == ' ' && isxdigit((unsigned char)end[1]))
      value = value << 32 | (uint32_t)strtoull(end, NULL, 16);
   return intel_48b_address(value);
}

/* A dump's text reaches a terminal, so it may hold no control characters. */
static void
copy_text(char *to, size_t size_B, const char *from, const char *terminators)
{
   size_t length = MIN2(strcspn(from, terminators), size_B - 1);
   while (length && isspace((unsigned char)from[length - 1]))
      length--;

   for (size_t i = 0; i < length; i++)
      to[i] = isprint((unsigned char)from[i]) ? from[i] : '?';
   to[length] = '\0';
}

/* "0xADDRESS 0xSIZE NAME" */
static void
parse_name(struct error_state *state, struct util_dynarray *names, const char *text)
{
   if (util_dynarray_num_elements(names, struct dump_name) == MAX_DUMP_ENTRIES) {
      state->notes |= DUMP_TOO_LARGE;
      return;
   }

   char *end;
   struct dump_name *name = APPEND(names, struct dump_name);
   name->address = intel_48b_address(strtoull(text, &end, 16));
   name->size_B = strtoull(end, &end, 16);
   copy_text(name->text, sizeof(name->text), end + strspn(end, " "), "\r\n");
}

static void
parse_model_line(struct error_state *state, const char *line)
{
   const char *text;

   if (after(line, "finished")) {
      state->stop = STOP_FINISHED;
   } else if (after(line, "waiting: ")) {
      state->stop = STOP_WAITING;
   } else if (after(line, "looping: ")) {
      state->stop = STOP_LOOPING;
   } else if ((text = after(line, "fault: "))) {
      state->stop = STOP_FAULT;
      copy_text(state->fault, sizeof(state->fault), text, "\r\n");
   } else if ((text = after(line, "walker: "))) {
      state->faulting_walker = parse_address(text);
   } else if ((text = after(line, "buffer: "))) {
      parse_name(state, &state->buffer_names, text);
   } else if ((text = after(line, "kernel: "))) {
      parse_name(state, &state->kernel_names, text);
   } else if ((text = after(line, "GPR"))) {
      char *end;
      const unsigned long index = strtoul(text, &end, 10);
      if (index < ARRAY_SIZE(state->gpr) && *end == ':')
         state->gpr[index] = strtoull(end + 1, NULL, 16);
   }
}

/* i915 has "rcs0 command stream:", with or without GuC's words before it, and
 * Xe has "rcs0 (physical), logical instance=0".
 */
static bool
parse_engine(struct reader *reader, const char *line)
{
   const char *end = strstr(line, " command stream:");
   if (!end)
      end = strstr(line, " (physical)");
   if (!end)
      return false;

   const char *name = end;
   while (name > line && name[-1] != ' ')
      name--;
   if (reader->engine_count < ARRAY_SIZE(reader->engines)) {
      struct engine *engine = &reader->engines[reader->engine_count++];
      copy_text(engine->name, sizeof(engine->name), name, " ");
   }
   return true;
}

static void
parse_register(struct engine *engine, const char *line)
{
   const char *text;

   if ((text = after(line, "ACTHD:")))
      engine->active_head = parse_address(text);
   else if ((text = after(line, "ACTHD_LDW:")))
      engine->active_head |= (uint32_t)parse_address(text);
   else if ((text = after(line, "ACTHD_UDW:")))
      engine->active_head |= intel_48b_address(parse_address(text) << 32);
   else if ((text = after(line, "IPEHR:")))
      engine->active_header = parse_address(text);
}

/* "rcs0 --- batch = 0x00000001 00010000". The first engine with a batch is the
 * one that hung. Its rings and contexts lie in another address space.
 */
static void
parse_heading(struct reader *reader, const char *line, const char *kind)
{
   struct error_state *state = reader->state;
   const char *batch = after(kind, "batch = "), *user = after(kind, "user = ");
   char engine[sizeof(state->engine)];
   copy_text(engine, sizeof(engine), line, " ");

   if (batch && !state->batch_address) {
      state->batch_address = parse_address(batch);
      memcpy(state->engine, engine, sizeof(engine));
   }

   reader->data_follows = (batch || user) && strcmp(engine, state->engine) == 0;
   if (reader->data_follows)
      reader->data_address = parse_address(batch ? batch : user);
}

/* Xe has "[1a0000].length: ...", then ".data: ..." or ".error: ...", or else "[0].error: ..." for
 * all. "[HWCTX].data: ..." is not memory.
 */
static void
parse_memory(struct reader *reader, const char *line)
{
   char *end;
   const uint64_t address = strtoull(line + 1, &end, 16);
   const char *data = after(end, "].data: ");

   if (data)
      read_data(reader, address, data, false);
   if (data || after(end, "].error: ")) {
      reader->state->memory_listed = true;
      reader->data_follows = false;
   } else if (after(end, "].length: ")) {
      reader->data_follows = true;
   }
}

/* "20.2.0", "12.55" or "6". */
static uint32_t
parse_version(const char *text)
{
   char *end;
   const uint32_t major = strtoul(text, &end, 10);
   return major * 100 + (*end == '.' ? strtoul(end + 1, NULL, 10) : 0);
}

static bool
parse_description(struct reader *reader, const char *line)
{
   struct error_state *state = reader->state;
   const char *text;

   if ((text = strstr(line, "PCI ID: ")))
      state->pci_id = strtoul(text + strlen("PCI ID: "), NULL, 16);
   else if ((text = after(line, "Reason: ")) && !*state->reason)
      copy_text(state->reason, sizeof(state->reason), text, "\r\n");
   else if ((text = after(line, "Type: ")))
      reader->in_media_gt = after(text, "media");
   else if ((text = after(line, "IP ver: ")) || (text = after(line, "graphics version: ")))
      state->ip_version = reader->in_media_gt ? state->ip_version : parse_version(text);
   return text;
}

static void
parse_line(struct reader *reader)
{
   struct error_state *state = reader->state;
   const char *line = reader->piece + strspn(reader->piece, " \t"), *text;

   if (*line == '~' || *line == ':') {
      if (reader->data_follows)
         read_data(reader, reader->data_address, line + 1, *line == ':');
      reader->data_follows = false;
   } else if (*line == '[') {
      parse_memory(reader, line);
   } else if ((text = after(line, "Model "))) {
      parse_model_line(state, text);
   } else if (parse_description(reader, line)) {
      return;
   } else if ((text = after(line, "batch_addr[0]: "))) {
      state->batch_address = parse_address(text);
   } else if (parse_engine(reader, line)) {
      reader->data_follows = false;
   } else if ((text = strstr(line, " --- "))) {
      parse_heading(reader, line, text + strlen(" --- "));
   } else if (reader->engine_count) {
      parse_register(&reader->engines[reader->engine_count - 1], line);
   }
}

static void
choose_engine(const struct reader *reader)
{
   struct error_state *state = reader->state;

   /* Xe lists only the engines of the queue that hung. */
   if (!*state->engine)
      memcpy(state->engine, reader->engines[0].name, sizeof(state->engine));

   for (unsigned i = 0; i < reader->engine_count && !state->active_head; i++) {
      if (strcmp(reader->engines[i].name, state->engine) == 0) {
         state->active_head = reader->engines[i].active_head;
         state->active_header = reader->engines[i].active_header;
      }
   }
}

/* Buffers and names both start with their address. */
static int
compare_addresses(const void *a, const void *b)
{
   const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
   return (left > right) - (left < right);
}

static void
sort(struct util_dynarray *entries, size_t entry_B)
{
   if (entries->size)
      qsort(entries->data, entries->size / entry_B, entry_B, compare_addresses);
}

static const void *
last_at_or_below(const struct util_dynarray *entries, size_t entry_B, uint64_t address)
{
   const char *data = entries->data;
   size_t low = 0, high = entries->size / entry_B;
   while (low < high) {
      const size_t middle = (low + high) / 2;
      if (compare_addresses(data + middle * entry_B, &address) <= 0)
         low = middle + 1;
      else
         high = middle;
   }
   return low ? data + (low - 1) * entry_B : NULL;
}

const char *
read_error_state(gzFile file, struct error_state *state)
{
   struct reader reader = {.file = file, .state = state};
   *state = (struct error_state){0};

   for (bool starts_line = true; next_piece(&reader); starts_line = !reader.line_continues) {
      if (starts_line)
         parse_line(&reader);
   }

   int error;
   gzerror(file, &error);
   if (error == Z_ERRNO)
      return strerror(errno);
   if (error != Z_OK || reader.data_follows)
      state->notes |= DUMP_DAMAGED;

   if (!state->pci_id)
      return "not an i915 error state or an Xe coredump: it has no 'PCI ID' line";

   choose_engine(&reader);
   sort(&state->buffers, sizeof(struct dump_buffer));
   sort(&state->buffer_names, sizeof(struct dump_name));
   sort(&state->kernel_names, sizeof(struct dump_name));
   return NULL;
}

void
free_error_state(struct error_state *state)
{
   util_dynarray_foreach(&state->buffers, struct dump_buffer, buffer)
      free(buffer->dwords);
   util_dynarray_fini(&state->buffers);
   util_dynarray_fini(&state->buffer_names);
   util_dynarray_fini(&state->kernel_names);
}

const struct dump_buffer *
find_buffer(const struct error_state *state, uint64_t address)
{
   const struct dump_buffer *buffer = last_at_or_below(&state->buffers, sizeof(*buffer), address);
   return buffer && (address - buffer->address) / 4 < buffer->dword_count ? buffer : NULL;
}

const void *
find_bytes(const struct error_state *state, uint64_t address, uint64_t size_B)
{
   const struct dump_buffer *buffer = find_buffer(state, address);
   if (!buffer || size_B > buffer->address + buffer->dword_count * 4ull - address)
      return NULL;
   return (const char *)buffer->dwords + (address - buffer->address);
}

const struct dump_name *
find_name(const struct util_dynarray *names, uint64_t address)
{
   const struct dump_name *name = last_at_or_below(names, sizeof(*name), address);
   return name && address - name->address < name->size_B ? name : NULL;
}
