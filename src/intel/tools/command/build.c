/* SPDX-License-Identifier: MIT */

#include "base/files.h"
#include "report.h"

static const struct command_option allow_update_option = {"allow-update", NULL,
                                                          "keep what 'grl update' needs"};
static const struct command_option error_state_option = {"error-state", "FILE",
                                                         "dump the batch as an i915 error state"};

static void
run_build(const struct arguments *arguments)
{
   const char *path = arguments->operands[0], *output = option_text(arguments, &output_option);
   struct device device = open_device(arguments, path);
   struct mesh mesh = mesh_load(path);

   if (output)
      check_writable(output, path);

   device.error_state = option_text(arguments, &error_state_option);
   if (device.error_state)
      check_writable(device.error_state, path);
   check_distinct_outputs(output, device.error_state);
   VkBuildAccelerationStructureFlagsKHR flags = builder_flags(arguments);
   if (option_text(arguments, &allow_update_option))
      flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
   struct mesh_build *build = build_mesh(&device, &mesh, flags);
   device.error_state = NULL;

   json_object *report = report_build(build);

   if (output)
      mesh_build_save(build, output);
   print_report(arguments, path, report);

   mesh_build_destroy(build);
   mesh_finish(&mesh);
   device_close(&device);
}

const struct command build_command = {
   .name = "build",
   .operands = "MESH",
   .summary = "Build a mesh's structure, validate it and report on it",
   .details = "MESH is OBJ, PLY, STL, glTF or any other format that assimp reads. Each of its\n"
              "parts is a geometry. The output is a .as file.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&output_option, &builder_option, &allow_update_option, &error_state_option,
                      &device_option, &seed_option, &json_option),
   .run = run_build,
};
