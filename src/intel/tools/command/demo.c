/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "fail.h"
#include "report.h"

static void
run_demo(const struct arguments *arguments)
{
   if (access(BUNNY_PATH, R_OK) != 0)
      fail("%s: is missing: install the package glmark2-data", BUNNY_PATH);

   struct device device = device_open(arguments, BUNNY_PATH);
   struct mesh mesh = mesh_load(BUNNY_PATH);
   struct mesh_build *build = build_mesh(&device, &mesh, build_flags(arguments));

   print_report(arguments, BUNNY_PATH, report_build(build));

   mesh_build_destroy(build);
   mesh_finish(&mesh);
   device_close(&device);
}

const struct command demo_command = {
   .name = "demo",
   .operands = "",
   .summary = "Build and validate the Stanford bunny",
   .options = TAKES(BUILDER) | DEVICE_OPTIONS | TAKES(JSON),
   .run = run_demo,
};
