/* SPDX-License-Identifier: MIT */

/* Renders a scene to a file, for 'grl render' and 'grl demo'. */

#pragma once

#include <json-c/json.h>

#include "picture/camera.h"
#include "scene.h"

struct picture {
   enum render_mode mode;
   bool colours_instances; /* in RENDER_MODE_AO */
   uint32_t width, height;
   uint32_t samples;
   uint32_t max_bounces;
   struct view view;
   uint64_t path_memory_B;

   /* NAN for a default that follows from the scene. */
   double sky, sun, ao_distance;
};

extern const struct picture default_picture;

/* Returns a report on it. */
json_object *draw_picture(struct scene *scene, const struct picture *picture, const char *path);
