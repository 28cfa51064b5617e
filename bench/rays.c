/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/fail.h"
#include "rays.comp.h"
#include "rays.h"

/* As in rays.comp. */
#define GROUP_SIZE 64

struct job {
   uint64_t structure;
   uint64_t distances;
   float lower[3];
   float upper[3];
};

uint32_t
trace_rays(struct peer *peer, uint64_t top_structure, const float lower[3], const float upper[3])
{
   if (!peer->has_ray_queries)
      fail("%s has no ray queries", peer->name);

   const struct peer_buffer distances = peer_host_buffer(peer, RAY_COUNT * sizeof(float));
   struct job job = {top_structure, distances.address};
   memcpy(job.lower, lower, sizeof(job.lower));
   memcpy(job.upper, upper, sizeof(job.upper));

   peer_dispatch(peer, rays_spirv, sizeof(rays_spirv), &job, sizeof(job), RAY_COUNT / GROUP_SIZE);

   uint32_t hits = 0;
   for (unsigned i = 0; i < RAY_COUNT; i++)
      hits += ((const float *)distances.map)[i] >= 0;
   return hits;
}
