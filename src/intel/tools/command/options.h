/* SPDX-License-Identifier: MIT */

/* The options that several commands take, and what they stand for. */

#pragma once

#include "command.h"
#include "scene/scene.h"

extern const struct command_option output_option, builder_option, device_option, seed_option,
   json_option;

#define DEVICES "model, opencl, opencl:NAME or model:dg2|mtl|lnl|bmg|ptl"

/* By --device and --seed. Messages name the subject. */
struct device open_device(const struct arguments *arguments, const char *subject);

/* Of a command whose --device has another default. */
struct device open_named_device(const struct arguments *arguments, const char *name,
                                const char *subject);

/* By --builder. */
VkBuildAccelerationStructureFlagsKHR builder_flags(const struct arguments *arguments);

/* By another option with the same choices. */
VkBuildAccelerationStructureFlagsKHR chosen_builder(const struct arguments *arguments,
                                                    const struct command_option *option);
