/* SPDX-License-Identifier: MIT */

#include <stdio.h>

#include "base/fail.h"
#include "base/files.h"
#include "base/json_fields.h"
#include "capture/folder.h"
#include "capture_options.h"
#include "report.h"
#include "structure/gltf.h"

static const struct command_option boxes_option = {"boxes", "DEPTH",
                                                   "add the tree's boxes, down to this depth"};

static char *
mesh_name(const struct captured *captured)
{
   return allocated(strdup(*captured->name ? captured->name : structure_title(captured)));
}

static struct gltf_counts
export_scene(struct capture *capture, const struct captured *top, const char *output,
             unsigned depth)
{
   struct instanced scene = shown_scene(capture, top, captured_is_sound);
   char **names = ALLOCATE(char *, scene.bottom_count);

   for (uint32_t i = 0; i < scene.bottom_count; i++)
      names[i] = mesh_name(capture_bottom(capture, top, scene.bottoms[i].address));
   const struct gltf_counts counts =
      gltf_write_scene(output, &scene, (const char *const *)names, depth);

   for (uint32_t i = 0; i < scene.bottom_count; i++)
      free(names[i]);
   free(names);
   instanced_finish(&scene);
   return counts;
}

static struct gltf_counts
export_capture(const struct arguments *arguments, const char *output, unsigned depth)
{
   struct capture *capture = open_capture(arguments->operands[0]);
   const struct captured *shown = shown_structure(arguments, capture, captured_is_sound);
   char *name = mesh_name(shown);
   const struct gltf_counts counts =
      shown->event.top_level ? export_scene(capture, shown, output, depth)
                             : gltf_write_structure(output, shown->structure, name, depth);
   free(name);
   capture_close(capture);
   return counts;
}

static struct gltf_counts
export_file(const struct arguments *arguments, const char *output, unsigned depth)
{
   refuse_without_capture(arguments, &build_option);

   struct as_file file = as_file_load(arguments->operands[0]);
   const struct gltf_counts counts =
      gltf_write_structure(output, file.structure, "structure", depth);
   as_file_finish(&file);
   return counts;
}

static void
run_export(const struct arguments *arguments)
{
   const char *path = arguments->operands[0], *output = option_text(arguments, &output_option);
   const unsigned depth = option_number(arguments, &boxes_option, 0, UINT8_MAX, 0);

   if (has_extension(output, ".gltf"))
      fail_usage(arguments, "the output is binary glTF: name it .glb");
   check_output_file(output, path);

   const struct gltf_counts counts = is_capture(path) ? export_capture(arguments, output, depth)
                                                      : export_file(arguments, output, depth);
   if (option_text(arguments, &json_option)) {
      json_object *report = json_new_object();
      json_set_count(report, "meshes", counts.meshes);
      json_set_count(report, "instances", counts.instances);
      json_set_count(report, "triangles", counts.triangles);
      json_set_count(report, "boxes", counts.boxes);
      json_set_count(report, "bytes", counts.size_B);
      print_json(report);
   } else {
      printf("%s: %" PRIu64 " triangles in %" PRIu64 " meshes, %" PRIu64 " instances, %" PRIu64
             " boxes\n",
             output, counts.triangles, counts.meshes, counts.instances, counts.boxes);
   }
}

const struct command export_command = {
   .name = "export",
   .operands = "FILE.as|CAPTURE -o OUT.glb",
   .summary = "Write a structure's or a scene's triangles and boxes as glTF",
   .details = "A structure is a mesh, and an instance is a node. Leaves that are not triangles\n"
              "are drawn as boxes. In a scene, --boxes gives those of the top level.\n",
   .min_operands = 1,
   .max_operands = 1,
   .options = OPTIONS(&output_option, &boxes_option, &build_option, &json_option),
   .required = &output_option,
   .run = run_export,
};
