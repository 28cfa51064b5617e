/* SPDX-License-Identifier: MIT */

#include "options.h"

const struct command_option output_option = {"output", "FILE", "the file to write", 'o'};
const struct command_option builder_option = {
   "builder", "best|sah|fast", "the best trees, good ones (default), or fast builds"};
const struct command_option device_option = {"device", "DEVICE", DEVICES " (default model)"};
const struct command_option seed_option = {"seed", "N", "the model's order of work-groups"};
const struct command_option json_option = {"json", NULL, "print JSON"};

struct device
open_named_device(const struct arguments *arguments, const char *name, const char *subject)
{
   const struct runner_options options = {
      .device = name,
      .seed = option_number(arguments, &seed_option, 0, UINT64_MAX, 0),
   };
   if (!runner_is_device(name))
      fail_usage(arguments, "--device takes " DEVICES ", not '%s'", name);
   return device_open(&options, subject);
}

struct device
open_device(const struct arguments *arguments, const char *subject)
{
   const char *name = option_text(arguments, &device_option);
   return open_named_device(arguments, name ? name : "model", subject);
}

VkBuildAccelerationStructureFlagsKHR
chosen_builder(const struct arguments *arguments, const struct command_option *option)
{
   static const VkBuildAccelerationStructureFlagsKHR flags[] = {PREFER_FAST_TRACE, 0,
                                                                PREFER_FAST_BUILD};
   return option_text(arguments, option) ? flags[option_choice(arguments, option)] : 0;
}

VkBuildAccelerationStructureFlagsKHR
builder_flags(const struct arguments *arguments)
{
   return chosen_builder(arguments, &builder_option);
}
