/* SPDX-License-Identifier: MIT */

/* Samples an image at an explicit level of detail. */

#pragma once

#include "image.h"

#define SAMPLER_STATE_B 16

/* The state is a SAMPLER_STATE. The coordinates are as many as the image has, then the layer.
 * The image's swizzle is not applied.
 */
union isl_color_value image_sample(struct eu_thread *thread, const struct image *image,
                                   const uint32_t *state, const float coordinates[3], float lod);
