/* SPDX-License-Identifier: MIT */

/* What a ray should hit, from a test's own geometries. An AABB stands for the
 * triangle between three of its corners.
 */

#pragma once

#include "structure.h"
#include "structure/host_trace.h"

enum reference {
   BRUTE_FORCE, /* in double precision, so for any scene */
   EMBREE,
};

/* Traces the stored structure with rays that are aimed at its primitives. */
void compare_hits(const struct structure *structure, enum reference reference, unsigned rays);

/* The stored structure's closest hit. */
struct host_hit trace(const struct structure *structure, const struct host_ray *ray);

/* Of unbounded length, and for every mask. */
struct host_ray ray_from(double x, double y, double z, double dx, double dy, double dz);

/* On average, by random lines through the unit cube that stop at no hit. */
double blocks_fetched(const struct structure *structure);

/* On average, by closest-hit rays from all sides at the middle of the cube from -reach to reach.
 * They are the same rays every time.
 */
double blocks_of_aimed_rays(const struct structure *structure, double reach, uint8_t mask);

/* That a short ray at the middle of a triangle meets it, whatever else it meets. */
void expect_reachable(const struct structure *structure, uint32_t geometry, uint32_t primitive);
