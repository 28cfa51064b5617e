/* SPDX-License-Identifier: MIT */

#include <stdio.h>
#include <time.h>

#include "base/fail.h"
#include "grl.h"
#include "own_builder.h"
#include "validate/validate.h"

static struct own_builder *
as_own(struct builder *builder)
{
   return container_of(builder, struct own_builder, base);
}

static void
check(bool succeeded)
{
   if (!succeeded)
      fail("%s", runner_error());
}

static void
check_result(enum grl_result result)
{
   check(result != GRL_ERROR_OUT_OF_MEMORY);
   if (result != GRL_SUCCESS)
      fail("cannot build: %s", grl_result_string(result));
}

static struct runner_buffer
create_buffer(struct own_builder *own, const char *name, uint64_t size_B, const void *data)
{
   struct runner_buffer *buffer = APPEND(&own->buffers, struct runner_buffer);
   check(runner_buffer_create(own->runner, name, size_B, data, buffer));
   return *buffer;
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
get_sizes(UNUSED struct builder *builder, const struct call *call)
{
   struct grl_sizes sizes;
   check_result(grl_get_build_sizes(call->infos, &call->ranges->primitiveCount, &sizes));
   return (VkAccelerationStructureBuildSizesInfoKHR){
      .accelerationStructureSize = sizes.structure_B,
      .buildScratchSize = sizes.build_scratch_B,
      .updateScratchSize = sizes.update_scratch_B,
   };
}

static void
spoil(struct own_builder *own, struct runner_buffer buffer)
{
   check(runner_fill(own->runner, buffer.address, 0xff, buffer.size_B));
}

static uint64_t
allocate_scratch(struct builder *builder, uint64_t size_B)
{
   struct own_builder *own = as_own(builder);
   own->scratch = create_buffer(own, "scratch", size_B, NULL);
   return own->scratch.address;
}

static void
create_structures(struct builder *builder, struct call *call, uint64_t stride_B)
{
   struct own_builder *own = as_own(builder);
   own->structures = create_buffer(own, "structures", call->count * stride_B, NULL);
   for (uint32_t i = 0; i < call->count; i++)
      call->structures[i] = own->structures.address + i * stride_B;
   spoil(own, own->structures);
}

static double
cpu_ms(void)
{
   struct timespec time;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
   return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void
destroy_batch(struct own_builder *own)
{
   if (own->batch)
      runner_batch_destroy(own->batch);
   own->batch = NULL;
}

static void
record(struct builder *builder, const struct call *call)
{
   struct own_builder *own = as_own(builder);
   struct grl_build *builds = ALLOCATE(struct grl_build, call->count);
   for (uint32_t i = 0; i < call->count; i++) {
      builds[i] = (struct grl_build){
         .info = &call->infos[i],
         .destination = call->structures[i],
         .source = call->structures[i],
         .ranges = &call->ranges[i],
      };
   }

   destroy_batch(own);
   own->batch = runner_batch_create(own->runner, 0);
   check(own->batch);

   const double start_ms = cpu_ms();
   check_result(grl_cmd_build(runner_batch_commands(own->batch), builds, call->count));
   own->record_ms = cpu_ms() - start_ms;
   free(builds);
}

static double
run(struct builder *builder)
{
   struct own_builder *own = as_own(builder);
   check(runner_submit(own->batch, &own->result));
   return own->result.ms;
}

static void
release(struct builder *builder)
{
   struct own_builder *own = as_own(builder);
   destroy_batch(own);
   util_dynarray_foreach(&own->buffers, struct runner_buffer, buffer)
      runner_buffer_destroy(own->runner, buffer);
   util_dynarray_fini(&own->buffers);
   util_dynarray_fini(&own->inputs);
   free(own->first_structures);
   own->first_structures = NULL;
}

struct own_builder
own_builder(struct runner *runner)
{
   return (struct own_builder){
      .base = {upload, get_sizes, allocate_scratch, create_structures, record, run, release},
      .runner = runner,
   };
}

void
own_builder_rewind(struct own_builder *own)
{
   const uint64_t address = own->structures.address, size_B = own->structures.size_B;
   if (own->first_structures) {
      check(runner_write(own->runner, address, own->first_structures, size_B));
   } else {
      own->first_structures = ALLOCATE(uint8_t, size_B);
      check(runner_read(own->runner, address, own->first_structures, size_B));
   }
   spoil(own, own->scratch);
}

static struct grl_header
read_header(struct own_builder *own, uint64_t structure)
{
   struct grl_header header;
   check(runner_read(own->runner, structure, &header, sizeof(header)));
   return header;
}

uint64_t
own_builder_size_B(struct own_builder *own, const struct call *call)
{
   uint64_t size_B = 0;
   for (uint32_t i = 0; i < call->count; i++)
      size_B += read_header(own, call->structures[i]).size_B;
   return size_B;
}

static void
validate_build(struct own_builder *own, const struct call *call, uint32_t index,
               struct trees *trees)
{
   const uint64_t structure = call->structures[index];
   const uint64_t size_B = MIN2(read_header(own, structure).size_B, call->reserved_B / call->count);
   uint8_t *bytes = ALLOCATE(uint8_t, size_B);
   check(runner_read(own->runner, structure, bytes, size_B));

   const struct host_memory memory = {
      util_dynarray_begin(&own->inputs),
      util_dynarray_num_elements(&own->inputs, struct host_range),
   };
   const struct build_inputs inputs = {&call->infos[index], &call->ranges[index], &memory};
   struct validation validation;
   if (validate_structure(bytes, size_B, &inputs, &validation)) {
      trees->cost += validation.cost / call->count;
      trees->depth = MAX2(trees->depth, validation.depth);
      trees->size_B += size_B;
   } else {
      snprintf(trees->error, sizeof(trees->error), "build %u: %s", index, validation.error);
   }
   free(bytes);
}

struct trees
own_builder_validate(struct own_builder *own, const struct call *call)
{
   /* All instances are of one structure, whose header the validator reads. */
   struct grl_header bottom;
   const bool has_instances = call->geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
   if (has_instances) {
      const VkAccelerationStructureInstanceKHR *instance =
         (const void *)(util_dynarray_top(&own->inputs, struct host_range)).data;
      bottom = read_header(own, instance->accelerationStructureReference);
      *APPEND(&own->inputs, struct host_range) = (struct host_range){
         instance->accelerationStructureReference, sizeof(bottom), (const uint8_t *)&bottom};
   }

   struct trees trees = {0};
   for (uint32_t i = 0; i < call->count && !*trees.error; i++)
      validate_build(own, call, i, &trees);

   if (has_instances)
      (void)util_dynarray_pop(&own->inputs, struct host_range);
   return trees;
}
