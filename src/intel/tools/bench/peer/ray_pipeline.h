/* SPDX-License-Identifier: MIT */

/* Closest hits through the peer's ray-tracing pipeline. */

#pragma once

#include "peer.h"

struct ray_pipeline {
   VkPipelineLayout layout;
   VkPipeline pipeline;
   VkStridedDeviceAddressRegionKHR generation, miss, hit; /* until peer_release() */
};

struct ray_pipeline ray_pipeline_create(struct peer *peer);
void ray_pipeline_destroy(struct peer *peer, struct ray_pipeline *pipeline);

/* Addresses: of a TLAS, of struct render_ray, and of struct render_hit. */
struct ray_pipeline_arguments {
   uint64_t structure;
   uint64_t rays;
   uint64_t hits;
};

/* A timed command buffer for a square picture of whole tiles. */
void ray_pipeline_record(struct peer *peer, const struct ray_pipeline *pipeline,
                         const struct ray_pipeline_arguments *arguments, uint32_t side);
