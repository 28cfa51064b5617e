/* SPDX-License-Identifier: MIT */

/* Reads a capture, which may be anyone's. docs/captures.md describes the folder. */

#pragma once

#include <json-c/json.h>

#include "grl_capture.h"
#include "structure/instanced.h"
#include "validate/validate.h"

#define CAPTURE_MAX_FILE_B (16ull << 30)

#define STILL_LIVE UINT32_MAX

enum validity {
   VALIDITY_UNREAD,
   VALIDITY_UNCHECKED, /* read, but not yet validated */
   VALIDITY_DAMAGED,   /* its file is missing or is no serialized structure */
   VALIDITY_INVALID,
   VALIDITY_VALID,
};

/* The structure that one event made. */
struct captured {
   struct grl_event event; /* its geometries are NULL if no inputs were kept */
   uint32_t id;
   uint64_t submission;
   bool earlier;            /* it ran before the wanted submissions */
   char *name;              /* UTF-8, which may hold control characters */
   struct captured *source; /* an update's first build, or what a copy came from; may be NULL */

   /* Among the manifest's events: its own, and the one that replaced or destroyed it. */
   uint32_t start, end;
   bool destroyed, was_compacted;
   uint64_t end_submission; /* the first after it was destroyed */

   /* Of the structure alone. Unless it is valid, validation.error says why. */
   enum validity validity;
   struct validation validation;
   void *structure;
   uint64_t size_B;

   uint64_t mark; /* see capture_new_mark() */
};

struct capture {
   const char *path;
   int folder;
   char *application, *device;
   char *stop_reason; /* NULL unless the driver stopped early */
   bool cut_off;      /* the manifest ends before its end */

   struct captured *structures; /* in the order of running, which is that of their ids */
   struct captured **by_address;
   uint32_t count;
   uint32_t first_wanted; /* the first event after the earlier ones */
   uint64_t last_mark;
};

bool is_capture(const char *path);

/* Reads the manifest, and fails with the cause unless some of it is whole. */
struct capture *capture_open(const char *path);
void capture_close(struct capture *capture);

/* As parsed. The caller puts it. */
json_object *capture_read_manifest(struct capture *capture);

/* A regular file of the folder itself, with a NUL after it. Without one, sets the cause. */
char *capture_read_file(const struct capture *capture, const char *name, uint64_t max_B,
                        uint64_t *size_B, const char **cause);

/* NULL if there is none. */
struct captured *capture_find(const struct capture *capture, uint64_t id);

/* The structure at the address before that event, or else the first one there after it. */
struct captured *capture_near(const struct capture *capture, uint64_t address, uint32_t event);

/* The last top-level structure, or NULL. */
struct captured *capture_last_top(const struct capture *capture);

/* What an instance of a top-level structure points to. NULL if it dangles. */
struct captured *capture_bottom(const struct capture *capture, const struct captured *top,
                                uint64_t address);

/* Unlike every structure's mark so far, for listing each of them once. */
uint64_t capture_new_mark(struct capture *capture);

/* The build or update that gave a structure its content, if its inputs were kept. */
struct captured *captured_origin(struct captured *captured);

/* Reads a structure on first use. False if it is damaged. */
bool captured_load(const struct capture *capture, struct captured *captured);

/* Whether it passes the validator alone. */
bool captured_is_sound(const struct capture *capture, struct captured *captured);

/* Whether rays can be traced through it, however wrong its boxes are. */
bool captured_is_walkable(const struct capture *capture, struct captured *captured);

/* One of those two. */
typedef bool captured_test(const struct capture *capture, struct captured *captured);

/* Of a top-level structure that passes the test. Instances of those that fail it have no bottom. */
struct instanced captured_scene(struct capture *capture, const struct captured *top,
                                captured_test *passes);
