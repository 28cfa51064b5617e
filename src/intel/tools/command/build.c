/* SPDX-License-Identifier: MIT */

#include "base/files.h"
#include "report.h"

static void
run_build(const struct arguments *arguments)
{
   const char *path = arguments->operands[0], *output = arguments->options[OPTION_OUTPUT];
   struct device device = device_open(arguments, path);
   struct mesh mesh = mesh_load(path);

   if (output)
      check_writable(output, path);

   device.error_state = arguments->options[OPTION_ERROR_STATE];
   if (device.error_state)
      check_writable(device.error_state, path);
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

const struct command build_command = {
   .name = "build",
   .operands = "MESH",
   .summary = "Build a mesh's structure, validate it and report on it",
   .details = "MESH is OBJ, PLY, STL, glTF or any other format that assimp reads. Each of its\n"
              "parts is a geometry. The output is a .as file.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = TAKES(OUTPUT) | TAKES(BUILDER) | TAKES(ALLOW_UPDATE) | TAKES(ERROR_STATE) |
              DEVICE_OPTIONS | TAKES(JSON),
   .run = run_build,
};
