/* SPDX-License-Identifier: MIT */

/* Typed surfaces: buffers of texels, and linear, Tile4 and Tile64 images. */

#pragma once

#include "eu/message.h"
#include "units/surface.h"
#include "isl/isl.h"

enum image_tiling {
   IMAGE_LINEAR = 0,
   IMAGE_TILE_64 = 1,
   IMAGE_TILE_X = 2,
   IMAGE_TILE_4 = 3,
};

/* A RENDER_SURFACE_STATE. */
struct image {
   enum surface_type type;
   enum isl_format format;
   struct isl_swizzle swizzle;
   uint32_t size[3]; /* along each coordinate; the last that the type has picks the layer */
   uint32_t levels, first_level;
   uint32_t alignment[2]; /* of levels: in bytes, and in rows */
   uint32_t tail_level;   /* with Tile64, the first of the levels that share one tile */

   uint64_t address;
   enum image_tiling tiling;
   uint32_t texel_B;
   uint32_t pitch_B;     /* between rows, or between a buffer's texels */
   uint32_t layer_pitch; /* in rows; in texels for SURFACE_1D */
   uint32_t first[3];    /* where the view starts */
};

/* Its size and place are those of the surface's largest level: see image_level(). */
struct image image_of_state(struct eu_thread *thread, const uint32_t *state);

/* One level, counted from the view's first. Past the last, it has no texels. */
struct image image_level(struct eu_thread *thread, const struct image *image, uint32_t level);

/* For the data port, which takes the state's count of levels for the one to use. */
struct image image_for_storage(struct eu_thread *thread, const uint32_t *state);

/* False if the coordinates lie outside the image. */
bool image_locate(const struct image *image, const uint32_t coordinates[3], uint64_t *address);

/* Outside the image, a read gives zeros and a write does nothing. */
union isl_color_value image_read(struct eu_thread *thread, const struct image *image,
                                 const uint32_t coordinates[3]);
void image_write(struct eu_thread *thread, const struct image *image, const uint32_t coordinates[3],
                 const union isl_color_value *color);
