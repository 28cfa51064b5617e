/* SPDX-License-Identifier: MIT */

/* What a dump says about the engine that hung: an i915 error state, the
 * model's or a kernel's, or an Xe device coredump.
 */

#pragma once

#include <zlib.h>

#include "instruction.h"
#include "util/u_dynarray.h"

/* What lies past a limit is left out, with a note. */
#define MAX_DUMP_TEXT_B   (2ull << 30)
#define MAX_DUMP_MEMORY_B (512u << 20)
#define MAX_DUMP_BUFFER_B (128u << 20)
#define MAX_DUMP_ENTRIES  65536 /* of each: buffers, and names */

struct dump_buffer {
   uint64_t address;
   uint32_t *dwords;
   uint32_t dword_count;
};

/* Only the model knows what buffers and kernels are called. */
struct dump_name {
   uint64_t address, size_B;
   char text[64];
};

enum dump_note {
   DUMP_DAMAGED = 1 << 0,
   DUMP_TOO_LARGE = 1 << 1,
};

enum stop {
   STOP_UNKNOWN,
   STOP_FINISHED,
   STOP_WAITING,
   STOP_LOOPING,
   STOP_FAULT,
};

/* Addresses are cut to 48 bits, and 0 where the dump gives none. */
struct error_state {
   uint32_t pci_id;
   uint32_t ip_version; /* of the graphics GT: 1255 for 12.55 */
   char reason[160];    /* Xe's */
   bool memory_listed;  /* Xe has said what it captured, though that may be nothing */
   char engine[16];
   uint64_t batch_address;
   uint64_t active_head;   /* ACTHD */
   uint32_t active_header; /* IPEHR */
   uint32_t notes;         /* enum dump_note */

   /* Each by rising address. */
   struct util_dynarray buffers;      /* struct dump_buffer */
   struct util_dynarray buffer_names; /* struct dump_name */
   struct util_dynarray kernel_names; /* struct dump_name */

   /* From the model only. */
   enum stop stop;
   char fault[1024];
   uint64_t faulting_walker;
   uint64_t gpr[GPR_COUNT];
};

/* Returns NULL, or why this is no dump. Free the state either way. */
const char *read_error_state(gzFile file, struct error_state *state);
void free_error_state(struct error_state *state);

const struct dump_buffer *find_buffer(const struct error_state *state, uint64_t address);

/* NULL unless all these bytes are in one buffer. */
const void *find_bytes(const struct error_state *state, uint64_t address, uint64_t size_B);

/* The entry whose range holds the address, or NULL. */
const struct dump_name *find_name(const struct util_dynarray *names, uint64_t address);
