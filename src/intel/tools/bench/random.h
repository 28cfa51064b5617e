/* SPDX-License-Identifier: MIT */

/* Draws from the state of Mesa's xorshift128+, so that a seed gives the same work everywhere. */

#pragma once

#include <stdint.h>

#include "base/vector.h"

/* From 0 to under 1. */
float random_fraction(uint64_t state[2]);

/* In the unit cube, and on the unit sphere. */
struct vector random_point(uint64_t state[2]);
struct vector random_direction(uint64_t state[2]);
