/* SPDX-License-Identifier: MIT */

/* Captures of structures and their inputs, for a driver to offer. A snapshot is recorded after each
 * command that makes a structure. Once it has run, the driver adds it to a capture's folder.
 */

#pragma once

#include "grl.h"
#include "grl_capture_format.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GRL_CAPTURE_MANIFEST       "manifest.json"
#define GRL_CAPTURE_OPENING        "{\"format\": \"grl capture\", \"version\": "
#define GRL_CAPTURE_MAX_MANIFEST_B (64u << 20)

enum grl_event_kind {
   GRL_EVENT_BUILD,
   GRL_EVENT_UPDATE,
   GRL_EVENT_CLONE,
   GRL_EVENT_COMPACT,
   GRL_EVENT_DESERIALIZE,
   GRL_EVENT_KINDS,
};

/* As a manifest spells them. The second is by VkGeometryTypeKHR. */
extern const char *const grl_event_names[GRL_EVENT_KINDS];
extern const char *const grl_geometry_names[3];

/* Of the UTF-8 character that starts here, or 0 if none does. A manifest has only whole ones. */
unsigned grl_character_length(const unsigned char *text);

struct grl_event_geometry {
   VkGeometryTypeKHR type;
   VkGeometryFlagsKHR flags;
   uint32_t count; /* of records */
   uint32_t stride_B;

   VkFormat vertex_format;
   uint32_t index_B; /* 0 without indices */
   bool has_transform;
};

/* What the CPU knows of a command that makes a structure. */
struct grl_event {
   enum grl_event_kind kind;
   uint64_t address;
   uint64_t object; /* the driver's own for the structure, since several may share an address */
   uint64_t source; /* of an update or a copy */
   uint64_t room_B; /* the most that the structure can take */

   /* Of builds and updates. */
   bool top_level;
   VkBuildAccelerationStructureFlagsKHR flags;
   uint32_t geometry_count;
   struct grl_event_geometry *geometries;
};

/* Of a build that grl_cmd_build() took. False if out of memory. The caller frees the geometries. */
bool grl_describe_event(const struct grl_build *build, uint64_t room_B, struct grl_event *event);

/* What a build reads of a vertex; 0 for a format that it does not take. */
uint32_t grl_vertex_size(VkFormat format);

uint32_t grl_input_record_size(const struct grl_event_geometry *geometry);
uint64_t grl_event_inputs_size(const struct grl_event *event);

/* The event's inputs follow it, and then the structure. */
struct grl_snapshot {
   /* Written last. Snapshots that share a clock have rising times, from 1, in the order of running.
    */
   uint64_t time;
   uint64_t unused[7];
};

uint64_t grl_snapshot_size(const struct grl_event *event);

/* Waits for the event's command. The build is NULL unless the event has geometries, and the clock
 * is a uint64_t that starts as 0.
 */
enum grl_result grl_cmd_snapshot(struct grl_batch *batch, const struct grl_event *event,
                                 const struct grl_build *build, uint64_t snapshot, uint64_t clock);

/* A snapshot's structure in Vulkan's serialized form, however wrong it is. The caller frees it.
 * NULL if out of memory.
 */
struct grl_serialized_header *grl_serialize_snapshot(const struct grl_event *event,
                                                     const struct grl_snapshot *snapshot,
                                                     const uint8_t driver_uuid[GRL_UUID_B]);

/* One thread at a time may use a capture. Its strings must outlast it. */
struct grl_capture_options {
   const char *folder;
   const char *application, *device;

   /* Submissions are counted from 0: from the one that finds the trigger file, if there is one. */
   const char *trigger;
   uint64_t first_submission, last_submission;

   uint64_t max_size_B;
   uint8_t driver_uuid[GRL_UUID_B];
};

struct grl_capture *grl_capture_create(const struct grl_capture_options *options);
void grl_capture_destroy(struct grl_capture *capture);

/* Around the events of a submission that has run. Until the first wanted submission, a capture
 * holds in memory what made each live structure, and it starts by writing that.
 */
void grl_capture_begin_submission(struct grl_capture *capture);
void grl_capture_end_submission(struct grl_capture *capture);

/* The name may be NULL. */
void grl_capture_add(struct grl_capture *capture, const struct grl_event *event, const char *name,
                     const struct grl_snapshot *snapshot);

/* For a name that a structure gets after it was made. */
void grl_capture_rename(struct grl_capture *capture, uint64_t address, uint64_t object,
                        const char *name);

/* A destruction is written with the next submission, so that a program's exit leaves its scene
 * whole. */
void grl_capture_forget(struct grl_capture *capture, uint64_t address, uint64_t object);

/* For when an event cannot be saved. What was written stays whole. */
void grl_capture_stop(struct grl_capture *capture, const char *reason);

/* NULL while it goes on. Then "" if it reached its last submission, or else why it stopped. */
const char *grl_capture_ending(const struct grl_capture *capture);

#ifdef __cplusplus
}
#endif
