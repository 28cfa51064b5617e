/* SPDX-License-Identifier: MIT */

/* The scene that 'grl trace' and 'grl render' are given. */

#pragma once

#include "capture_options.h"
#include "scene/scene.h"

extern const struct command_option format_option, mask_option;

/* Of a mesh file, a .as file or a capture. It sets the mesh. */
struct scene load_scene(const struct arguments *arguments, const struct device *device,
                        struct mesh *mesh);
