/* SPDX-License-Identifier: MIT */

/* What build, update, info and demo print. */

#pragma once

#include "options.h"

json_object *report_structure(const struct validation *validation);

/* Before the device runs anything else, which would replace the counters. */
json_object *report_build(const struct mesh_build *build);

/* As JSON under --json, or else as text. Frees the report. */
void print_report(const struct arguments *arguments, const char *path, json_object *report);
