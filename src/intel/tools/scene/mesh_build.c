/* SPDX-License-Identifier: MIT */

#include "mesh_build.h"

#include "base/fail.h"
#include "base/files.h"

struct mesh_build *
mesh_build_create(const struct device *device, const struct mesh *mesh,
                  VkBuildAccelerationStructureFlagsKHR flags)
{
   struct mesh_build *build = ALLOCATE(struct mesh_build, 1);
   struct builder *builder = &build->builder.base;

   build->builder = own_builder(device);
   build->mesh = mesh;
   build->call = builder_create_call(builder, 1);
   builder_describe_mesh(builder, build->call, 0, mesh, flags);
   builder_allocate(builder, build->call);
   return build;
}

void
mesh_build_destroy(struct mesh_build *build)
{
   builder_release(&build->builder.base);
   free(build);
}

struct mesh_build *
build_mesh(const struct device *device, const struct mesh *mesh,
           VkBuildAccelerationStructureFlagsKHR flags)
{
   struct mesh_build *build = mesh_build_create(device, mesh, flags);
   struct builder *builder = &build->builder.base;

   builder_record_build(builder, build->call);
   builder->run(builder);
   build->validation = own_builder_require_valid(&build->builder, build->call);
   return build;
}

static void
deserialize(const struct device *device, const struct as_file *file, uint64_t address)
{
   struct runner_buffer data =
      device_buffer(device, "serialized structure", file->size_B, file->serialized);
   struct runner_batch *batch = device_batch(device);

   device_check_result(device,
                       grl_cmd_deserialize(runner_batch_commands(batch), data.address, address));
   device_run(device, batch);
   runner_buffer_destroy(device->runner, &data);
}

bool
mesh_build_update(struct mesh_build *build, const struct as_file *stored)
{
   struct builder *builder = &build->builder.base;

   deserialize(build->builder.device, stored, *build->call->structures);
   builder_record_update(builder, build->call);
   builder->run(builder);

   build->validation = own_builder_validate_one(&build->builder, build->call);
   return !*build->validation.error;
}

void
mesh_build_save(const struct mesh_build *build, const char *path)
{
   const struct device *device = build->builder.device;
   const uint64_t size_B = sizeof(struct grl_serialized_header) + build->validation.header.size_B;
   struct runner_buffer data = device_buffer(device, "serialized structure", size_B, NULL);
   struct runner_batch *batch = device_batch(device);
   struct as_file file;

   device_check_result(device,
                       grl_cmd_serialize(runner_batch_commands(batch), *build->call->structures,
                                         data.address, as_file_driver_uuid));
   device_run(device, batch);

   if (!as_file_parse(device_read(device, data.address, size_B), size_B, &file))
      fail("%s: the serialized structure is not valid: %s", device->subject, file.validation.error);
   write_file(path, file.serialized, file.size_B);

   as_file_finish(&file);
   runner_buffer_destroy(device->runner, &data);
}
