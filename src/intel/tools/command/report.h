/* SPDX-License-Identifier: MIT */

/* What the commands print of structures. */

#pragma once

#include "capture/capture.h"
#include "options.h"
#include "scene/scene_build.h"

json_object *report_structure(const struct validation *validation);

/* With the validation's figures, or else the error. */
json_object *report_captured(const struct captured *captured, const struct validation *validation,
                             const char *error);

/* The top level's figures, and the sums of the meshes'. */
json_object *report_scene(const struct scene_build *build, const struct mesh_scene *meshes);

/* Before the device runs anything else, which would replace the counters. */
json_object *report_build(const struct mesh_build *build);

/* As JSON under --json, or else as text. Frees the report. */
void print_report(const struct arguments *arguments, const char *path, json_object *report);
