/* SPDX-License-Identifier: MIT */

#include "base/files.h"
#include "capture/folder.h"
#include "report.h"

static const struct command_option allow_update_option = {"allow-update", NULL,
                                                          "keep what 'grl update' needs"};
static const struct command_option error_state_option = {"error-state", "FILE",
                                                         "dump the batch as an i915 error state"};
static const struct command_option instances_option = {
   "instances", NULL, "a structure for each mesh, and a top level"};

static VkBuildAccelerationStructureFlagsKHR
build_flags(const struct arguments *arguments)
{
   const bool updatable = option_text(arguments, &allow_update_option);
   return builder_flags(arguments) | (updatable ? ALLOW_UPDATE : 0);
}

static void
build_instances(const struct arguments *arguments, const char *path, const char *output)
{
   if (option_text(arguments, &error_state_option))
      fail_usage(arguments, "--error-state is for one batch, and --instances runs several");

   struct device device = open_device(arguments, path);
   struct mesh_scene meshes = mesh_scene_load(path);
   if (output)
      check_output_folder(output, path);
   struct scene_build *build = build_scene(&device, &meshes, build_flags(arguments));

   if (output) {
      scene_build_save(build, capture_folder_begin(output));
      capture_folder_commit();
   }
   print_report(arguments, path, report_scene(build, &meshes));

   scene_build_destroy(build);
   mesh_scene_finish(&meshes);
   device_close(&device);
}

static void
build_one(const struct arguments *arguments, const char *path, const char *output)
{
   struct device device = open_device(arguments, path);

   if (output)
      check_writable(output, path);
   device.error_state = option_text(arguments, &error_state_option);
   if (device.error_state)
      check_writable(device.error_state, path);
   check_distinct_outputs(output, device.error_state);

   struct mesh mesh = mesh_load(path);
   struct mesh_build *build = build_mesh(&device, &mesh, build_flags(arguments));
   device.error_state = NULL;

   json_object *report = report_build(build);

   if (output)
      mesh_build_save(build, output);
   print_report(arguments, path, report);

   mesh_build_destroy(build);
   mesh_finish(&mesh);
   device_close(&device);
}

static void
run_build(const struct arguments *arguments)
{
   const char *path = arguments->operands[0], *output = option_text(arguments, &output_option);

   if (option_text(arguments, &instances_option))
      build_instances(arguments, path, output);
   else
      build_one(arguments, path, output);
}

const struct command build_command = {
   .name = "build",
   .operands = "MESH",
   .summary = "Build a mesh's structure, validate it and report on it",
   .details = "MESH is OBJ, PLY, STL, glTF or any other format that assimp reads. Each of its\n"
              "parts is a geometry. The output is a .as file, or with --instances a capture.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&output_option, &builder_option, &allow_update_option, &instances_option,
                      &error_state_option, &device_option, &seed_option, &json_option),
   .run = run_build,
};
