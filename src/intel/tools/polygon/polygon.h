/* SPDX-License-Identifier: MIT */

/* Cuts a face into triangles. Each function writes count - 2 of them, and may write over the face's
 * corners. Every triangle is an ear of what the earlier ones left, with its tip in the middle.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define POLYGON_MAX_CONCAVE_CORNERS 4096

struct polygon {
   const float (*vertices)[3];
   const uint32_t *corners;
   uint32_t count;
};

/* A fan, unless that would fold over. False if it would, and the face has too many corners. */
bool polygon_cut(const struct polygon *polygon, uint32_t (*triangles)[3]);

/* Between the same corners as the earlier triangles, which were cut from the same face before it
 * moved. False if they were not.
 */
bool polygon_cut_like(const struct polygon *polygon, const float (*earlier_vertices)[3],
                      const uint32_t (*earlier)[3], uint32_t (*triangles)[3]);
