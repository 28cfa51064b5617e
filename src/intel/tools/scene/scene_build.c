/* SPDX-License-Identifier: MIT */

#include "scene_build.h"

#include <stdio.h>

#include "base/fail.h"
#include "grl_capture.h"
#include "structure/as_file.h"

static struct validation
run_call(struct own_builder *own, struct call *call)
{
   builder_allocate(&own->base, call);
   builder_record_build(&own->base, call);
   own->base.run(&own->base);
   return own_builder_require_valid(own, call);
}

struct scene_build *
build_scene(const struct device *device, const struct mesh_scene *meshes,
            VkBuildAccelerationStructureFlagsKHR flags)
{
   struct scene_build *build = ALLOCATE(struct scene_build, 1);
   struct builder *builder = &build->builder.base;

   build->builder = own_builder(device);
   build->bottoms = builder_create_call(builder, meshes->mesh_count);
   for (uint32_t i = 0; i < meshes->mesh_count; i++)
      builder_describe_mesh(builder, build->bottoms, i, &meshes->meshes[i], flags);
   run_call(&build->builder, build->bottoms);

   VkAccelerationStructureInstanceKHR *instances =
      builder_keep(builder, ALLOCATE(VkAccelerationStructureInstanceKHR, meshes->instance_count));
   for (uint32_t i = 0; i < meshes->instance_count; i++) {
      instances[i] = (VkAccelerationStructureInstanceKHR){
         .instanceCustomIndex = i,
         .mask = 0xff,
         .accelerationStructureReference = build->bottoms->structures[meshes->instances[i].mesh],
      };
      memcpy(&instances[i].transform, meshes->instances[i].transform, sizeof(instances->transform));
   }

   build->top = builder_create_call(builder, 1);
   builder_describe_instances(builder, build->top, 0, instances, meshes->instance_count, flags);
   build->validation = run_call(&build->builder, build->top);
   return build;
}

void
scene_build_destroy(struct scene_build *build)
{
   builder_release(&build->builder.base);
   free(build);
}

static void
save_build(const struct device *device, struct grl_capture *capture, const struct call *call,
           uint32_t index, const char *name, uint64_t clock)
{
   const struct grl_build build = own_builder_build(call, index);
   struct grl_event event;
   if (!grl_describe_event(&build, device_structure_size(device, build.destination), &event))
      fail("out of memory");

   struct runner_buffer buffer = device_buffer(device, "snapshot", grl_snapshot_size(&event), NULL);
   struct runner_batch *batch = device_batch(device);
   device_check_result(device, grl_cmd_snapshot(runner_batch_commands(batch), &event, &build,
                                                buffer.address, clock));
   device_run(device, batch);

   struct grl_snapshot *snapshot = device_read(device, buffer.address, buffer.size_B);
   grl_capture_add(capture, &event, name, snapshot);
   free(snapshot);
   free(event.geometries);
   runner_buffer_destroy(device->runner, &buffer);
}

void
scene_build_save(const struct scene_build *build, const char *folder)
{
   const struct device *device = build->builder.device;
   struct grl_capture_options options = {
      .folder = folder,
      .application = "grl",
      .device = runner_device_name(device->runner),
      .max_size_B = UINT64_MAX,
   };
   memcpy(options.driver_uuid, as_file_driver_uuid, GRL_UUID_B);

   struct grl_capture *capture = allocated(grl_capture_create(&options));
   struct runner_buffer clock = device_buffer(device, "clock", sizeof(uint64_t), &(uint64_t){0});

   grl_capture_begin_submission(capture);
   for (uint32_t i = 0; i < build->bottoms->count; i++) {
      char name[32];
      snprintf(name, sizeof(name), "mesh %u", i);
      save_build(device, capture, build->bottoms, i, name, clock.address);
   }
   save_build(device, capture, build->top, 0, "scene", clock.address);
   grl_capture_end_submission(capture);

   if (*grl_capture_ending(capture))
      fail("%s: cannot write its capture: %s", device->subject, grl_capture_ending(capture));
   grl_capture_destroy(capture);
   runner_buffer_destroy(device->runner, &clock);
}
