/* SPDX-License-Identifier: MIT */

#include "base/fail.h"
#include "base/files.h"
#include "report.h"
#include "structure/structure_mesh.h"

static VkBuildAccelerationStructureFlagsKHR
stored_flags(const char *path, const struct grl_header *header)
{
   if (header->leaf_type != GRL_BLOCK_QUAD)
      fail("%s: holds no triangles, so no mesh can update it", path);
   if (!(header->flags & GRL_STRUCTURE_UPDATABLE))
      fail("%s: was built without --allow-update", path);

   return ALLOW_UPDATE | (header->flags & GRL_STRUCTURE_UNPAIRED ? ALLOW_DATA_ACCESS : 0);
}

/* The kernels trust an update's inputs to have the build's counts. */
static void
check_counts(const struct mesh_build *update, const struct as_file *stored, const char *path)
{
   const struct grl_header *header = &stored->validation.header;
   const struct build_inputs counts = {update->call->infos, *update->call->ranges};
   const char *mesh_path = update->builder.device->subject;
   struct validation validation;

   if (update->mesh->triangle_count != header->primitive_count) {
      fail("%s: does not match %s: it has %u triangles, not %u", mesh_path, path,
           update->mesh->triangle_count, header->primitive_count);
   }
   if (!validate_structure(stored->structure, header->size_B, &counts, &validation))
      fail("%s: does not match %s: its parts differ (%s)", mesh_path, path, validation.error);
   if (header->size_B > update->call->reserved_B)
      fail("%s: is larger than any build of its triangles", path);
}

static void
run_update(const struct arguments *arguments)
{
   const char *path = arguments->operands[0], *mesh_path = arguments->operands[1];
   const char *output = option_text(arguments, &output_option);
   check_writable(output, mesh_path);

   struct device device = open_device(arguments, mesh_path);
   struct as_file stored = as_file_load(path);
   const VkBuildAccelerationStructureFlagsKHR flags = stored_flags(path, &stored.validation.header);
   struct mesh earlier = structure_mesh(&stored, path, UINT32_MAX);
   struct mesh mesh = mesh_load_like(mesh_path, &earlier);
   struct mesh_build *update = mesh_build_create(&device, &mesh, flags);

   check_counts(update, &stored, path);

   if (!mesh_build_update(update, &stored)) {
      if (update->validation.differs_in_input) {
         fail("%s: does not match %s: two triangles shared vertices there, "
              "but not at the same corners here (%s)",
              mesh_path, path, update->validation.error);
      }
      fail("%s: the update is not valid: %s", path, update->validation.error);
   }

   json_object *report = report_build(update);
   mesh_build_save(update, output);
   print_report(arguments, output, report);

   mesh_build_destroy(update);
   mesh_finish(&mesh);
   mesh_finish(&earlier);
   as_file_finish(&stored);
   device_close(&device);
}

const struct command update_command = {
   .name = "update",
   .operands = "IN.as MESH -o OUT.as",
   .summary = "Refit a structure to a mesh whose vertices have moved",
   .details = "IN.as was built with --allow-update, from a mesh with the same parts and\n"
              "triangles as MESH. OUT.as may be IN.as.\n",
   .min_operands = 2,
   .max_operands = 2,
   .options = OPTIONS(&output_option, &device_option, &seed_option, &json_option),
   .required = &output_option,
   .run = run_update,
};
