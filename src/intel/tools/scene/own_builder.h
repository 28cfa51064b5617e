/* SPDX-License-Identifier: MIT */

/* Our builder on a device, and the validation of what it builds. */

#pragma once

#include "builder.h"
#include "device.h"
#include "validate/validate.h"

struct own_builder {
   struct builder base;
   const struct device *device;

   struct runner_batch *batch;
   struct runner_result result;

   struct util_dynarray buffers;
   struct util_dynarray inputs;  /* struct host_range */
   struct util_dynarray bottoms; /* struct runner_buffer: the room of each BLAS */

   /* Of the call that was prepared last; all are among the buffers. */
   struct runner_buffer structures, scratch, answers;
   uint8_t *first_structures; /* their bytes before its first run */
};

struct own_builder own_builder(const struct device *device);

/* As grl_cmd_build() takes it. */
struct grl_build own_builder_build(const struct call *call, uint32_t index);

/* Records the builder's last call once more, into the caller's batch. */
void own_builder_record_into(struct own_builder *own, const struct call *call,
                             struct runner_batch *batch);

/* All inputs, and copies of a call's structures and of any that they may instance. */
struct own_memory {
   struct host_memory base;
   struct util_dynarray ranges, copies;
};

struct own_memory own_builder_read_memory(struct own_builder *own, const struct call *call);
void own_memory_finish(struct own_memory *memory);

/* Checks one structure of a call that has run against its inputs. */
bool own_builder_validate(const struct own_memory *memory, const struct call *call, uint32_t index,
                          struct validation *validation);

/* Of a call with one build. It has an error unless that is valid. */
struct validation own_builder_validate_one(struct own_builder *own, const struct call *call);

/* Checks them all, and fails unless they are valid. Returns the last one's validation. */
struct validation own_builder_require_valid(struct own_builder *own, const struct call *call);

/* The caller then destroys the buffer of the last call's structures, which outlasts the release. */
struct runner_buffer own_builder_take_structures(struct own_builder *own);

/* Called before every run, it puts back the structures that the first run found and spoils the
 * scratch and answers, so that a step left undone is not hidden by what the last run left there.
 */
void own_builder_rewind(struct own_builder *own);
