/* SPDX-License-Identifier: MIT */

/* Tries a ray against every primitive of every instance, in double precision. */

#pragma once

#include "structure.h"

struct ray {
   float origin[3], direction[3];
};

struct hit {
   float t;
   int32_t instance; /* -1 for a miss */
   int32_t custom_index, geometry, primitive;
};

/* A ray towards a primitive of a top-level structure: in turn, each instance
 * and primitive. Rounding cannot change what it hits first.
 */
struct ray choose_ray(const struct structure *top, uint32_t turn, struct hit *expected);
