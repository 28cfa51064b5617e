/* SPDX-License-Identifier: MIT */

/* Instances whose boxes are much the same, so that a ray through one must search the other too. */

#pragma once

#include "structure/instanced.h"

struct overlap {
   uint32_t count;           /* of a structure's instances that overlap another */
   uint32_t instance, other; /* the first such pair */
};

/* One for each bottom. The caller frees them. */
struct overlap *find_overlaps(const struct instanced *scene);
