/* SPDX-License-Identifier: MIT */

/* Generated files list their kernels and their text in sections, which the
 * linker joins. A program thus knows all that it holds, from any library.
 */

#pragma once

#include "grl_driver.h"
#include "grl_source_lines.h"

/* Each has binaries of its own. */
enum grl_platform {
   GRL_PLATFORM_DG2,
   GRL_PLATFORM_MTL,
   GRL_PLATFORM_LNL,
   GRL_PLATFORM_BMG,
   GRL_PLATFORM_PTL,
   GRL_PLATFORM_COUNT,
};

/* GRL_PLATFORM_COUNT if it is none of them. */
enum grl_platform grl_get_platform(const struct intel_device_info *devinfo);

struct grl_source {
   uint32_t file;
   const char *name;
   const char *const *lines;
   unsigned line_count;
};

#define GRL_LISTED_IN(list) __attribute__((used, retain, section(list)))

#define GRL_REGISTER_KERNEL(binaries) \
   static const struct grl_kernel *binaries##_entry GRL_LISTED_IN("grl_kernels") = binaries

#define GRL_REGISTER_SOURCE(file, name, lines)                                                  \
   static const struct grl_source source = {file, name, lines, sizeof(lines) / sizeof(char *)}; \
   static const struct grl_source *source_entry GRL_LISTED_IN("grl_sources") = &source
