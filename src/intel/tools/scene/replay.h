/* SPDX-License-Identifier: MIT */

/* Runs a capture's builds again, by our builder or by a Vulkan driver's. */

#pragma once

#include "builder.h"
#include "capture/inputs.h"

struct replay {
   struct builder *builder;
   struct capture *capture;

   /* If set, this takes the place of what each build prefers. */
   bool overrides_preference;
   VkBuildAccelerationStructureFlagsKHR preference;

   /* Whether the builder can use captured structures as they are, for a top level to point to. */
   bool takes_stored;
   bool hides_aabbs;

   uint64_t *addresses; /* as the capture's structures; 0 for those not yet on the device */
};

/* It lasts until the builder's release. */
struct replay replay_create(struct builder *builder, struct capture *capture);

/* Whether replay_record() takes it: it has inputs, or is a sound structure of triangles. */
bool replay_can_build(struct capture *capture, struct captured *captured);

/* Makes what they point to, and records one call that builds them all, from the inputs of their
 * origins. With as_updates, it builds each from its first inputs and records its update instead.
 */
struct call *replay_record(struct replay *replay, struct captured *const *list, uint32_t count,
                           bool as_updates);
