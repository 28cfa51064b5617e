/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "base/fail.h"
#include "base/files.h"
#include "base/json_fields.h"
#include "report.h"
#include "scene/draw.h"

#define DEFAULT_OUTPUT "grl-demo.png"

static void
run_demo(const struct arguments *arguments)
{
   if (access(BUNNY_PATH, R_OK) != 0)
      fail("%s: is missing: install the package glmark2-data", BUNNY_PATH);

   const char *output = option_text(arguments, &output_option);
   if (!output)
      output = DEFAULT_OUTPUT;
   check_writable(output, BUNNY_PATH);

   struct device device = open_device(arguments, BUNNY_PATH);
   struct mesh mesh = mesh_load(BUNNY_PATH);
   struct mesh_build *build = build_mesh(&device, &mesh, builder_flags(arguments));
   json_object *report = report_build(build);

   struct scene scene = scene_of_build(build);
   struct picture picture = default_picture;
   picture.mode = RENDER_MODE_PATH;
   picture.width = picture.height = 256;
   json_object_put(draw_picture(&scene, &picture, output));

   json_set_text(report, "picture", output);
   print_report(arguments, BUNNY_PATH, report);

   scene_finish(&scene);
   mesh_build_destroy(build);
   mesh_finish(&mesh);
   device_close(&device);
}

const struct command demo_command = {
   .name = "demo",
   .operands = "",
   .summary = "Build, validate and draw the Stanford bunny",
   .details = "The picture goes to " DEFAULT_OUTPUT " unless -o names a file.\n",
   .options = OPTIONS(&output_option, &builder_option, &device_option, &seed_option, &json_option),
   .run = run_demo,
};
