/* SPDX-License-Identifier: MIT */

/* The ray unit's walk through the two levels of a scene. */

#pragma once

#include "eu/message.h"
#include "rt_layout.h"

enum rt_control {
   RT_INITIAL = 0,
   RT_COMMIT = 2,   /* accepts the potential hit, then continues */
   RT_CONTINUE = 3, /* goes on after the potential hit */
};

/* Walks on, committing opaque triangles. Returns true at a candidate that a shader
 * must judge, which is then the potential hit, and false at the end of the walk.
 */
bool rt_traverse(struct eu_thread *thread, const struct rt_globals *globals, struct rt_stack *stack,
                 enum rt_control control);

/* The address of a hit's struct rt_hit_group. */
uint64_t rt_hit_group_address(const struct rt_hit *hit);
