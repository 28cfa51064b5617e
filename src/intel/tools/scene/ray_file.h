/* SPDX-License-Identifier: MIT */

#pragma once

#include "render.h"

#define RAY_FILE_MAX_RAYS (1u << 26)

struct ray_file {
   struct render_ray *rays; /* the caller frees them */
   uint32_t count;
};

/* A ray a line: ox oy oz dx dy dz [tmin tmax]. Fails with the line and the cause. */
struct ray_file ray_file_load(const char *path);
