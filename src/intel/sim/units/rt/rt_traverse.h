/* SPDX-License-Identifier: MIT */

/* The ray unit's walk through the two levels of a scene. */

#pragma once

#include "eu/message.h"
#include "rt_codec.h"

enum rt_control {
   RT_INITIAL = 0,
   RT_COMMIT = 2,   /* accepts the potential hit, then continues */
   RT_CONTINUE = 3, /* goes on after the potential hit */
};

/* A struct rt_stack, decoded. */
struct rt_state {
   struct rt_hit committed, potential;
   struct rt_ray ray[BRW_RT_MAX_BVH_LEVELS];
   struct rt_trail trail[BRW_RT_MAX_BVH_LEVELS];
};

/* Walks on, committing opaque triangles. Returns true at a candidate that a shader
 * must judge, which is then the potential hit, and false at the end of the walk.
 */
bool rt_traverse(struct eu_thread *thread, const struct rt_codec *codec,
                 const struct rt_globals *globals, struct rt_state *state, enum rt_control control);
