/* SPDX-License-Identifier: MIT */

/* A picture's rays are stored tile by tile. This is C and GLSL. */

#define TILE_WIDTH  8
#define TILE_HEIGHT 4
