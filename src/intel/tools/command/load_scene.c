/* SPDX-License-Identifier: MIT */

#include "load_scene.h"

#include <err.h>

#include "base/files.h"
#include "options.h"

const struct command_option format_option = {
   "format", "xe|cwbvh|woop", "the tree (default xe); woop may leak, so only trace takes it"};
const struct command_option mask_option = {"mask", "N",
                                           "of the rays, for a capture's instances (default 255)"};

static void
warn_of_aabbs(const struct instanced *instanced, const char *path)
{
   uint32_t count = 0;

   for (uint32_t i = 0; i < instanced->bottom_count; i++) {
      const struct grl_header *header = (const void *)instanced->bottoms[i].data;
      count += header->leaf_type == GRL_BLOCK_PROCEDURAL;
   }
   if (count) {
      warnx("%s: rays pass through %u structures of AABBs, whose shapes only the program's shaders "
            "know",
            path, count);
   }
}

static struct scene
load_capture(const struct arguments *arguments, const struct device *device,
             struct scene_options options, struct mesh *mesh)
{
   const uint8_t mask = option_number(arguments, &mask_option, 0, UINT8_MAX, UINT8_MAX);
   struct capture *capture = open_capture(device->subject);
   const struct captured *shown = shown_structure(arguments, capture, captured_is_walkable);
   struct scene scene;

   if (!shown->event.top_level) {
      const struct as_file file = {
         .structure = shown->structure,
         .structure_B = shown->size_B,
         .validation = {.header = *(const struct grl_header *)shown->structure,
                        .depth = GRL_MAX_DEPTH},
      };
      scene = scene_of_structure(device, &file, options, mesh);
   } else if (options.format != RENDER_FORMAT_XE) {
      fail_usage(arguments, "instances need --format xe: choose a bottom level with --build");
   } else {
      struct instanced instanced = shown_scene(capture, shown, captured_is_walkable);
      warn_of_aabbs(&instanced, capture->path);
      scene = scene_of_instances(device, &instanced, mask, mesh);
      instanced_finish(&instanced);
   }
   capture_close(capture);
   return scene;
}

struct scene
load_scene(const struct arguments *arguments, const struct device *device, struct mesh *mesh)
{
   const char *path = device->subject;
   const struct scene_options options = {
      .format = option_choice(arguments, &format_option),
      .flags = builder_flags(arguments),
   };
   if (is_capture(path))
      return load_capture(arguments, device, options, mesh);

   refuse_without_capture(arguments, &build_option);
   refuse_without_capture(arguments, &mask_option);
   if (!has_extension(path, ".as")) {
      *mesh = mesh_load(path);
      return scene_of_mesh(device, mesh, options.format, options.flags);
   }

   struct as_file file = as_file_load(path);
   const struct scene scene = scene_of_structure(device, &file, options, mesh);
   as_file_finish(&file);
   return scene;
}
