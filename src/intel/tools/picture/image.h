/* SPDX-License-Identifier: MIT */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Rows from the top: linear radiance, or a heat map's counts. */
struct image {
   uint32_t width, height;
   float (*pixels)[3];
};

/* Light goes through the sRGB curve; a share, such as occlusion, does not. Fails
 * with the path and the cause.
 */
void image_save(const struct image *image, bool is_light, const char *path);

/* In false colours over their scale, whose top it returns. */
unsigned image_save_heat(const struct image *image, const char *path);
