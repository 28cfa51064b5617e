/* SPDX-License-Identifier: MIT */

#include "own_builder.h"

#include "base/fail.h"

static struct own_builder *
as_own(struct builder *builder)
{
   return container_of(builder, struct own_builder, base);
}

static struct runner_buffer
create_buffer(struct own_builder *own, const char *name, uint64_t size_B, const void *data)
{
   return *APPEND(&own->buffers, struct runner_buffer) =
             device_buffer(own->device, name, size_B, data);
}

static uint64_t
upload(struct builder *builder, const void *data, uint64_t size_B)
{
   struct own_builder *own = as_own(builder);
   const uint64_t address = create_buffer(own, "input", size_B, data).address;
   *APPEND(&own->inputs, struct host_range) = (struct host_range){address, size_B, data};
   return address;
}

static VkAccelerationStructureBuildSizesInfoKHR
get_sizes(struct builder *builder, const VkAccelerationStructureBuildGeometryInfoKHR *info,
          const uint32_t *primitive_counts)
{
   struct grl_sizes sizes;
   device_check_result(as_own(builder)->device,
                       grl_get_build_sizes(info, primitive_counts, &sizes));
   return (VkAccelerationStructureBuildSizesInfoKHR){
      .accelerationStructureSize = sizes.structure_B,
      .buildScratchSize = sizes.build_scratch_B,
      .updateScratchSize = sizes.update_scratch_B,
   };
}

static void
spoil(struct own_builder *own, struct runner_buffer buffer)
{
   device_check(own->device, runner_fill(own->device->runner, buffer.address, 0xff, buffer.size_B));
}

static uint64_t
allocate_scratch(struct builder *builder, uint64_t size_B)
{
   struct own_builder *own = as_own(builder);
   own->scratch = create_buffer(own, "scratch", size_B, NULL);
   return own->scratch.address;
}

static bool
is_top_level(const struct call *call, uint32_t index)
{
   return call->infos[index].type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
}

static struct runner_buffer
room_of(const struct call *call, uint32_t index)
{
   return (struct runner_buffer){call->structures[index],
                                 call->sizes[index].accelerationStructureSize};
}

static void
create_structures(struct builder *builder, struct call *call, uint64_t size_B)
{
   struct own_builder *own = as_own(builder);

   own->structures = create_buffer(own, "structure", size_B, NULL);
   spoil(own, own->structures);
   for (uint32_t i = 0; i < call->count; i++) {
      call->structures[i] += own->structures.address;
      if (!is_top_level(call, i))
         *APPEND(&own->bottoms, struct runner_buffer) = room_of(call, i);
   }
}

static void
destroy_batch(struct own_builder *own)
{
   if (own->batch)
      runner_batch_destroy(own->batch);
   own->batch = NULL;
}

struct grl_build
own_builder_build(const struct call *call, uint32_t index)
{
   const bool update = call->infos[index].mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
   return (struct grl_build){
      .info = &call->infos[index],
      .destination = call->structures[index],
      .source = update ? call->structures[index] : 0,
      .ranges = call->ranges[index],
   };
}

static void
record_step(struct own_builder *own, const struct call *call, const struct step *step,
            const struct grl_build *builds, struct runner_batch *batch)
{
   struct grl_batch *commands = runner_batch_commands(batch);
   const uint64_t *structures = &call->structures[step->first];
   enum grl_result result = GRL_SUCCESS;
   struct grl_deferred *deferred = NULL; /* as in anv */

   switch (step->kind) {
   case STEP_BUILD:
      result = grl_cmd_build(commands, &builds[step->first], step->count);
      break;
   case STEP_BUILD_EACH:
      for (uint32_t i = 0; i < step->count && result == GRL_SUCCESS; i++)
         result = grl_defer_builds(&deferred, &builds[step->first + i], 1);
      break;
   case STEP_COMPACT:
      for (uint32_t i = 0; i < step->count && result == GRL_SUCCESS; i++)
         result =
            grl_defer_copy(&deferred, (struct grl_copy){step->sources->structures[i], structures[i],
                                                        room_of(call, step->first + i).size_B});
      break;
   case STEP_BARRIER:
      runner_batch_barrier(batch);
      break;
   case STEP_QUERY:
      result = grl_cmd_query_many(commands, GRL_QUERY_COMPACTED_SIZE, structures, step->count,
                                  own->answers.address, sizeof(uint64_t));
      break;
   }
   device_check_result(own->device, result);
   device_check_result(own->device, grl_cmd_build_deferred(commands, &deferred));
}

void
own_builder_record_into(struct own_builder *own, const struct call *call,
                        struct runner_batch *batch)
{
   struct grl_build *builds = ALLOCATE(struct grl_build, call->count);
   for (uint32_t i = 0; i < call->count; i++)
      builds[i] = own_builder_build(call, i);
   for (uint32_t i = 0; i < call->step_count; i++)
      record_step(own, call, &call->steps[i], builds, batch);
   free(builds);
}

static void
record(struct builder *builder, const struct call *call)
{
   struct own_builder *own = as_own(builder);
   const struct step *query = call_query(call);

   own->answers = query ? create_buffer(own, "answers", query->count * sizeof(uint64_t), NULL)
                        : (struct runner_buffer){0};
   spoil(own, own->answers);

   destroy_batch(own);
   own->batch = device_batch(own->device);
   own_builder_record_into(own, call, own->batch);
}

static void
read_answers(struct builder *builder, uint64_t *sizes_B, uint32_t count)
{
   struct own_builder *own = as_own(builder);
   device_check(own->device, runner_read(own->device->runner, own->answers.address, sizes_B,
                                         count * sizeof(*sizes_B)));
}

static double
run(struct builder *builder)
{
   struct own_builder *own = as_own(builder);
   own->result = device_submit(own->device, own->batch);
   return own->result.ms;
}

static void
release(struct builder *builder)
{
   struct own_builder *own = as_own(builder);

   /* The runner finds its newest buffers soonest. */
   destroy_batch(own);
   util_dynarray_foreach_reverse(&own->buffers, struct runner_buffer, buffer)
      runner_buffer_destroy(own->device->runner, buffer);
   util_dynarray_fini(&own->buffers);
   util_dynarray_fini(&own->inputs);
   util_dynarray_fini(&own->bottoms);
   free(own->first_structures);
   own->first_structures = NULL;
}

struct own_builder
own_builder(const struct device *device)
{
   return (struct own_builder){
      .base = {upload, get_sizes, allocate_scratch, create_structures, record, run, read_answers,
               release},
      .device = device,
   };
}

struct runner_buffer
own_builder_take_structures(struct own_builder *own)
{
   util_dynarray_foreach(&own->buffers, struct runner_buffer, buffer) {
      if (buffer->address == own->structures.address)
         *buffer = (struct runner_buffer){0};
   }
   return own->structures;
}

void
own_builder_rewind(struct own_builder *own)
{
   const uint64_t address = own->structures.address, size_B = own->structures.size_B;
   if (own->first_structures) {
      device_check(own->device,
                   runner_write(own->device->runner, address, own->first_structures, size_B));
   } else {
      own->first_structures = device_read(own->device, address, size_B);
   }
   spoil(own, own->scratch);
   spoil(own, own->answers);
}

/* A failed build's header may say anything. */
static void
copy_structure(struct own_builder *own, struct runner_buffer room, struct own_memory *memory)
{
   const uint64_t stated_B = device_structure_size(own->device, room.address);
   const uint64_t size_B = CLAMP(stated_B, GRL_ROOT_OFFSET_B, room.size_B);
   void *copy = *APPEND(&memory->copies, void *) = device_read(own->device, room.address, size_B);
   *APPEND(&memory->ranges, struct host_range) = (struct host_range){room.address, size_B, copy};
}

struct own_memory
own_builder_read_memory(struct own_builder *own, const struct call *call)
{
   struct own_memory memory = {0};
   bool has_top_level = false;

   for (uint32_t i = 0; i < call->count; i++) {
      copy_structure(own, room_of(call, i), &memory);
      has_top_level |= is_top_level(call, i);
   }
   if (has_top_level) {
      util_dynarray_foreach(&own->bottoms, struct runner_buffer, room)
         copy_structure(own, *room, &memory);
   }
   util_dynarray_foreach(&own->inputs, struct host_range, input)
      *APPEND(&memory.ranges, struct host_range) = *input;

   memory.base = host_memory_of(&memory.ranges);
   return memory;
}

void
own_memory_finish(struct own_memory *memory)
{
   util_dynarray_foreach(&memory->copies, void *, copy)
      free(*copy);
   util_dynarray_fini(&memory->copies);
   util_dynarray_fini(&memory->ranges);
}

bool
own_builder_validate(const struct own_memory *memory, const struct call *call, uint32_t index,
                     struct validation *validation)
{
   const struct host_range structure = host_memory_at(&memory->base, call->structures[index]);
   const struct build_inputs inputs = {&call->infos[index], call->ranges[index], &memory->base};
   return validate_structure(structure.data, structure.size_B, &inputs, validation);
}

struct validation
own_builder_validate_one(struct own_builder *own, const struct call *call)
{
   struct own_memory memory = own_builder_read_memory(own, call);
   struct validation validation;

   own_builder_validate(&memory, call, 0, &validation);
   own_memory_finish(&memory);
   return validation;
}

struct validation
own_builder_require_valid(struct own_builder *own, const struct call *call)
{
   struct own_memory memory = own_builder_read_memory(own, call);
   struct validation validation = {0};

   for (uint32_t i = 0; i < call->count; i++) {
      if (!own_builder_validate(&memory, call, i, &validation))
         fail("%s: the build is not valid: %s", own->device->subject, validation.error);
   }
   own_memory_finish(&memory);
   return validation;
}
