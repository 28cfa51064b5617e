/* SPDX-License-Identifier: MIT */

/* The inputs of a captured build, as stored. docs/captures.md describes them.
 *
 * Each geometry has a header and then a record for each primitive. A record holds all that the
 * build read for it, so that a capture never reads memory that the build did not.
 */

#pragma once

#include "grl_shared.h"

#define GRL_CAPTURE_VERSION 1

struct grl_input_header {
   uint32_t count; /* an indirect build may use fewer records than there are */
   uint32_t zeros[3];
   float transform[3][4]; /* zeros if there is none */
};
GRL_ASSERT_SIZE(grl_input_header, 64);

/* A triangle's record is three corners. Each has the vertex in the geometry's format, then zeros,
 * and its index as the last uint32_t. A corner is wide only if its vertex needs that.
 */
#define GRL_CORNER_B      16
#define GRL_WIDE_CORNER_B 32

/* Those of AABBs and instances are Vulkan's structures. */
#define GRL_AABB_RECORD_B     24
#define GRL_INSTANCE_RECORD_B 64
