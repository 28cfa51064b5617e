/* SPDX-License-Identifier: MIT */

#include <ctype.h>
#include <err.h>
#include <float.h>
#include <stdio.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "capture/folder.h"
#include "load_scene.h"
#include "options.h"
#include "scene/draw.h"

#define MAX_SIDE    8192
#define MAX_SAMPLES 65536
#define MAX_BOUNCES 1024

static const struct command_option mode_option = {"mode", "ao|path|heat|instances",
                                                  "what to draw (default ao)"};
static const struct command_option size_option = {"size", "WxH",
                                                  "of the picture, in pixels (default 512x512)"};
static const struct command_option samples_option = {"samples", "N", "for each pixel (default 4)"};
static const struct command_option eye_option = {"eye", "X,Y,Z", "where the camera is"};
static const struct command_option target_option = {"target", "X,Y,Z",
                                                    "what it looks at (default the mesh's centre)"};
static const struct command_option fov_option = {"fov", "DEGREES",
                                                 "its vertical field of view (default 35)"};
static const struct command_option sky_option = {"sky", "RADIANCE",
                                                 "a white sky (default blue, or none with lamps)"};
static const struct command_option sun_option = {"sun", "IRRADIANCE",
                                                 "a white sun (default warm, or none with lamps)"};
static const struct command_option ao_distance_option = {
   "ao-distance", "LENGTH", "of occluders (default 1/4 of the mesh's size)"};
static const struct command_option bounces_option = {"bounces", "N",
                                                     "at most, of a path (default 64)"};
static const struct command_option memory_option = {"memory", "MIB",
                                                    "for the paths in flight (default 256)"};

static void
read_size(const struct arguments *arguments, struct picture *picture)
{
   const char *given = option_text(arguments, &size_option);
   if (!given)
      return;

   char *end;
   const unsigned long long width = strtoull(given, &end, 10);
   const bool has_height = isdigit((unsigned char)*given) && tolower((unsigned char)*end) == 'x' &&
                           isdigit((unsigned char)end[1]);
   const unsigned long long height = has_height ? strtoull(end + 1, &end, 10) : 0;

   if (*end || MIN2(width, height) < 1 || MAX2(width, height) > MAX_SIDE)
      fail_usage(arguments, "--size takes WxH, each from 1 to %u, not '%s'", MAX_SIDE, given);
   picture->width = width;
   picture->height = height;
}

/* False if the option is absent. */
static bool
read_point(const struct arguments *arguments, const struct command_option *option,
           struct vector *point)
{
   double xyz[3];
   if (!option_reals(arguments, option, -FLT_MAX, FLT_MAX, xyz, 3))
      return false;

   *point = (struct vector){xyz[0], xyz[1], xyz[2]};
   return true;
}

static struct picture
read_picture(const struct arguments *arguments)
{
   struct picture picture = default_picture;

   /* The choices are those of enum render_mode, and then 'instances'. */
   const unsigned mode = option_choice(arguments, &mode_option);
   picture.colours_instances = mode > RENDER_MODE_HEAT;
   picture.mode = picture.colours_instances ? RENDER_MODE_AO : mode;
   read_size(arguments, &picture);
   picture.samples = option_number(arguments, &samples_option, 1, MAX_SAMPLES, picture.samples);
   picture.max_bounces =
      option_number(arguments, &bounces_option, 0, MAX_BOUNCES, picture.max_bounces);

   picture.view.has_eye = read_point(arguments, &eye_option, &picture.view.eye);
   picture.view.has_target = read_point(arguments, &target_option, &picture.view.target);
   option_reals(arguments, &fov_option, 0.01, 179, &picture.view.fov_degrees, 1);

   option_reals(arguments, &sky_option, 0, 1e4, &picture.sky, 1);
   option_reals(arguments, &sun_option, 0, 1e4, &picture.sun, 1);
   option_reals(arguments, &ao_distance_option, 0, FLT_MAX, &picture.ao_distance, 1);

   double memory_MiB;
   if (option_reals(arguments, &memory_option, 0.001, 1 << 20, &memory_MiB, 1))
      picture.path_memory_B = memory_MiB * (1 << 20);
   return picture;
}

static void
print_summary(json_object *report, const struct picture *picture, const char *path)
{
   printf("%s: %ux%u", path, picture->width, picture->height);
   if (picture->mode == RENDER_MODE_HEAT) {
      json_object *mean = json_object_array_get_idx(json_object_object_get(report, "mean"), 0);
      printf(", %.1f blocks a pixel, on a scale from 0 to %d", json_object_get_double(mean),
             json_object_get_int(json_object_object_get(report, "scale")));
   } else {
      printf(", %u sample%s a pixel", picture->samples, picture->samples == 1 ? "" : "s");
   }
   printf(", %.1f ms\n", json_get_real(report, "ms"));
   json_object_put(report);
}

static void
run_render(const struct arguments *arguments)
{
   const char *path = arguments->operands[0], *output = option_text(arguments, &output_option);
   const struct picture picture = read_picture(arguments);

   if (option_choice(arguments, &format_option) == RENDER_FORMAT_CWBVH_WOOP)
      fail_usage(arguments, "--format woop would let light leak: use xe or cwbvh");
   check_output_file(output, path);

   struct device device = open_device(arguments, path);
   struct mesh mesh;
   struct scene scene = load_scene(arguments, &device, &mesh);
   if (picture.mode == RENDER_MODE_PATH && mesh.missing_material)
      warnx("%s", mesh.missing_material);

   json_object *report = draw_picture(&scene, &picture, output);

   if (option_text(arguments, &json_option))
      print_json(report);
   else
      print_summary(report, &picture, output);

   scene_finish(&scene);
   mesh_finish(&mesh);
   device_close(&device);
}

const struct command render_command = {
   .name = "render",
   .operands = "MESH|FILE.as|CAPTURE -o OUT.png",
   .summary = "Draw a mesh, a structure or a captured scene",
   .details =
      "ao shows ambient occlusion, and instances adds a colour for each. path traces\n"
      "light through the mesh's materials. heat shows the 64-byte blocks that each pixel's\n"
      "ray fetches. Y is up. Without --eye, the camera shows the whole mesh.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&output_option, &builder_option, &format_option, &mode_option, &size_option,
                      &samples_option, &eye_option, &target_option, &fov_option, &sky_option,
                      &sun_option, &ao_distance_option, &bounces_option, &memory_option,
                      &build_option, &mask_option, &device_option, &seed_option, &json_option),
   .required = &output_option,
   .run = run_render,
};
